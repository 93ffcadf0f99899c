/* The clocks that a kernel ran at in one run, and how much of its time follows them. */
#ifndef ROOFPROBE_COMPARE_PACE_H
#define ROOFPROBE_COMPARE_PACE_H

#include "report/model/kernel.h"

/* A clock that is not known is NaN. */
struct pace {
    double sampled_hz;   /* The SM clock during the sampled launch. */
    double sustained_hz; /* The same for the timed launches, if they took the sample's cycles. */
    double dram_hz;
    double least_sm_share; /* Of the time. The counters give only bounds. */
    double most_sm_share;
};

/* One of the sample's clocks. */
double pace_clock_hz(const struct kernel *row, enum counter counter);

/* The launch is a typical one of the row. Only a row that keeps the SMs busy has a sustained clock.
 */
struct pace pace_of_row(const struct kernel *row, double launch_ns);

/* Means by time, each over the parts that have the figure. Start from a zeroed structure. */
struct pace_sum {
    struct pace weighted;
    struct pace weights_ns;
};

void pace_add(struct pace_sum *sum, const struct pace *part, double time_ns);
struct pace pace_mean(const struct pace_sum *sum);

#endif
