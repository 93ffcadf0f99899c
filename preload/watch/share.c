#include "preload/watch/share.h"

/* What timing may add to a row's launches, as multiples of ROOFPROBE_OVERHEAD. */
#define STEADY_BUDGET 0.25
#define EARLY_BUDGET 1.0

/* While the early budget allows, a row is timed about 0.7 times this often as its count doubles. */
#define EARLY_TIMINGS 6.0

double share_to_time(struct share_facts facts)
{
    double affordable = facts.overhead_percent / 100 * facts.duration_ns / facts.cost_ns;
    double share = EARLY_TIMINGS / ((double)facts.launches + 1);

    if (share > EARLY_BUDGET * affordable)
        share = EARLY_BUDGET * affordable;
    if (share < STEADY_BUDGET * affordable)
        share = STEADY_BUDGET * affordable;
    return share < 1 ? share : 1;
}

uint32_t share_threshold(double share)
{
    uint32_t threshold = (uint32_t)((1 - share) * UINT32_MAX);

    /* 0 is kept for a row or graph whose share has not been worked out. */
    return threshold ? threshold : 1;
}
