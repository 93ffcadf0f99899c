/*
 * CUPTI slows every launch for as long as it is attached, so it only visits:
 *
 *     away -> visiting -> away
 *             visiting -> parked    where leaving is not known to be safe
 *     any  -> gone                  without a usable CUPTI, or beside a second one
 *
 * A visit traces from its start to its end. It begins and ends on a thread of the program, while
 * the others are held outside the driver. Parked, CUPTI stays and only tracing goes on and off.
 *
 * All of it needs the gate's lock, unless it says otherwise.
 */
#ifndef ROOFPROBE_VISIT_H
#define ROOFPROBE_VISIT_H

#include "preload/host/driver.h"
#include "preload/shared/profile_format.h"

enum visit_state {
    VISIT_GONE,
    VISIT_AWAY,
    VISIT_VISITING,
    VISIT_PARKED,
};

enum suspension {
    SUSPENDED_BY_PAUSE = 1 << 0,
    SUSPENDED_BY_GUEST = 1 << 1,
    SUSPENDED_BY_FAILURE = 1 << 2,
    SUSPENDED_BY_EXIT = 1 << 3,
};

/* Needs no lock. */
enum visit_state visit_state(void);

/* Finds CUPTI, once CUDA has started. */
void visit_prepare(void);

/* The first visit begins with the first context. This takes the lock itself. */
void visit_note_context(void);
void visit_note_context_end(void);

/* Before a call that may load code, which only a visit sees. This takes the lock itself. */
void visit_for_code(void);

/* The worker decides what is due, and closes the gate; the next launch carries it out. */
void visit_tick(uint64_t now_ns);
void visit_step(CUcontext context);

/* Whether its tracing has cost far more than the allowance. */
bool visit_is_overdue(void);

/* On a thread of the program, for a kernel that has no traced time yet. */
void visit_demand_trace(void);

/* Likewise for a sample: idle_take_context(), after which CUPTI comes. False if either fails. */
bool visit_take_context(CUcontext context);

/* For when the times so far no longer stand for the launches to come. */
void visit_renew(void);

/* CUPTI stays once it is there; with visit_stay() it also comes now. */
void visit_park(enum park_cause cause);
void visit_stay(enum park_cause cause);

/* Stops tracing, or allows it again. Only the exit leaves a visit unparked. */
void visit_suspend(enum suspension cause, bool suspended);

/* Forgets the periods so far, and refills the allowance. */
void visit_restart(void);

/* Leaves the driver to another CUPTI, for good. */
void visit_yield(void);

#endif
