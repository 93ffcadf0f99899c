/* Which share of the launches is timed by events. Pure functions. */
#ifndef ROOFPROBE_SHARE_H
#define ROOFPROBE_SHARE_H

#include <stdint.h>

enum {
    /* The first launch may be the only one, and is often too cold to stand for the others. */
    FIRST_TIMINGS = 2
};

/* Of a row or a graph. */
struct share_facts {
    uint64_t launches;
    double duration_ns; /* Of one launch. */
    double cost_ns;     /* Of timing one. */
    double overhead_percent;
};

/* The chance that a launch after the first timings is timed. */
double share_to_time(struct share_facts facts);

/* A launch is timed if a uniform 32-bit draw is at least this. */
uint32_t share_threshold(double share);

#endif
