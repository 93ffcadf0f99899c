/*
 * When to trace and when to visit. It touches nothing but its own structure.
 *
 * Tracing is paid for from an allowance that starts full and refills with the overhead budget, so
 * short runs are traced whole. The stretches of a long one have random lengths and gaps, and so
 * cannot fall in step with the program's own period.
 */
#ifndef ROOFPROBE_SCHEDULE_H
#define ROOFPROBE_SCHEDULE_H

#include "preload/host/common.h"

#include <stdint.h>

/* What tracing adds to a direct launch on an H100: 2 us in a tight loop, 5 in a training job. */
#define TRACED_LAUNCH_COST_NS 3000.0

struct schedule {
    double spent_ns; /* Of the allowance. */
    double run_ns;
    double rested_ns;     /* Since tracing last stopped. */
    uint64_t work;        /* Launches and copies traced so far. */
    uint64_t stretch;     /* The least of them that a stretch traces. */
    uint64_t stretch_end; /* The work at which this one has had enough. */
    uint64_t random;
    unsigned visits;
};

void schedule_advance(struct schedule *schedule, double elapsed_ns, uint64_t work,
                      double overhead_percent);
void schedule_begin_stretch(struct schedule *schedule);

/* A longer one, since it stands for all the time until the next visit. */
void schedule_begin_last_stretch(struct schedule *schedule);

/* The debt of a long visit would keep a parked CUPTI from tracing for minutes. */
void schedule_forgive(struct schedule *schedule);

bool schedule_is_spent(const struct schedule *schedule);
bool schedule_has_had_enough(const struct schedule *schedule);

/* To keep the times current: while parked, and while away. */
bool schedule_wants_stretch(const struct schedule *schedule);
bool schedule_wants_visit(const struct schedule *schedule);

/* For a kernel that has not been measured, which may not come again soon. */
bool schedule_allows_stretch(const struct schedule *schedule);

/* False once CUPTI has been needed so often, or for so long, that it had better stay. */
bool schedule_allows_leaving(const struct schedule *schedule);

#endif
