/*
 * Decides when launches are traced. Tracing is paid for from an allowance that starts full and
 * refills with the overhead budget, so short runs are timed whole, and long ones in bursts whose
 * lengths and gaps are random and so cannot fall in step with the program's own period.
 *
 * All of it needs the gate's lock, except the last two functions, which need the table's.
 */
#ifndef ROOFPROBE_BURSTS_H
#define ROOFPROBE_BURSTS_H

#include "preload/table/table.h"

enum suspension {
    SUSPENDED_BY_PAUSE = 1 << 0, /* Set at first. */
    SUSPENDED_BY_GUEST = 1 << 1,
    SUSPENDED_BY_FAILURE = 1 << 2,
    SUSPENDED_BY_EXIT = 1 << 3,
};

void bursts_suspend(enum suspension cause, bool suspended);
void bursts_tick(uint64_t now_ns);

/* For a kernel with no time yet, which may not be launched again soon. */
void bursts_demand(void);

/* For when the times so far no longer stand for the launches to come. */
void bursts_renew(void);

/* Forgets the periods so far, and refills the allowance. */
void bursts_restart(void);

/* One of a device's sums over the whole run. */
double bursts_scaled(const struct timeline *timeline, enum device_sum sum);

/* An estimate of what the launches between the bursts have paid for CUPTI's presence. */
uint64_t bursts_untraced_cost_ns(void);

#endif
