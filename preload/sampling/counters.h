/*
 * Gets and gives back the GPU's counters, which one context holds at a time, and knows why they
 * cannot be had. All of it needs the gate's lock.
 */
#ifndef ROOFPROBE_SAMPLING_COUNTERS_H
#define ROOFPROBE_SAMPLING_COUNTERS_H

#include "preload/cupti/session.h"
#include "preload/table/rows.h"

extern struct session session;

enum purpose {
    FOR_PASS,
    FOR_CROWDED_PASS, /* Enough rows are waiting to pay for a change to a selective session. */
    FOR_REPLAY,
    FOR_WHOLE_GRAPH
};

/* REASON_NONE, or why not to try now. */
enum reason counters_unavailable(void);

/* Never again in this process. */
void counters_give_up(enum reason reason);

/*
 * Makes the session fit the purpose and starts it. With the context current and idle.
 * uncommon_tensor: a replay should read every tensor type.
 */
bool counters_start(struct place place, enum purpose purpose, unsigned pass, bool uncommon_tensor);

/* Before a launch that is to be a range. False: the session is closed, and its ranges lost. */
bool counters_enter_range(unsigned pass);

/* Stops the session. False, and the session closed, unless between least and most ranges came. */
bool counters_stop(unsigned pass, size_t least, size_t most);

/* The counters of some passes for one range, indexed like the plan. */
bool counters_read(struct device *device, size_t range, uint64_t passes, double *values);

void counters_release(void);

/* They are held, or are about to be tried again. */
bool counters_are_in_use(uint64_t now_ns);

/* Whether this rank should release them for the others; afterwards it stays away for a while. */
bool counters_turn_is_over(uint64_t now_ns);
void counters_pass_turn(void);

/* The time of the first start, which the budgets do not pay for. */
uint64_t counters_setup_ns(void);

/* Warns if they were busy to the end. */
void counters_finish(void);

#endif
