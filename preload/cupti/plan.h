/*
 * Which counters a chip has, and in which pass each is read. Every counter fits one pass, so any
 * launch can serve any pass. The order is memory, FLOP, detail, then tensor with BF16 first.
 */
#ifndef ROOFPROBE_PLAN_H
#define ROOFPROBE_PLAN_H

#include "preload/cupti/host_api.h"
#include "preload/shared/counters.h"

enum {
    PLAN_ABSENT = -1,
    PLAN_MAX_PASSES = 64,
    PLAN_MAX_PEAKS = PEAK_COUNT + PROFILE_MAX_COUNTERS,
};

struct plan {
    char chip[16];
    CUpti_Profiler_Host_Object *host; /* For evaluating what was read. */

    size_t count;
    const char *names[PROFILE_MAX_COUNTERS];
    uint8_t pass_of[PROFILE_MAX_COUNTERS]; /* Ascending. */
    int index_of[COUNTER_COUNT];           /* PLAN_ABSENT where the chip lacks the counter. */
    size_t first_tensor;                   /* The tensor counters are the last. */
    bool lacks_some_tensor;                /* One that the chip has needs several passes. */

    unsigned pass_count;
    unsigned common_pass_count; /* Up to and with the first tensor type. */
    uint64_t memory_passes;
    uint64_t flop_passes;
    uint64_t detail_passes;
    uint64_t tensor_passes;

    /* Those of the table, NULL where the chip lacks one; then one for each tensor counter. */
    const char *peaks[PLAN_MAX_PEAKS];
    size_t peak_count;
};

/*
 * The plan lives as long as the process.
 */
CUptiResult plan_build(struct plan *plan, const char *chip, bool detail);

/* The counters of the passes before this one. */
size_t plan_counters_before(const struct plan *plan, unsigned pass);

static inline uint64_t pass_bit(unsigned pass)
{
    return UINT64_C(1) << pass;
}

static inline uint64_t plan_common_passes(const struct plan *plan)
{
    return pass_bit(plan->common_pass_count) - 1;
}

#endif
