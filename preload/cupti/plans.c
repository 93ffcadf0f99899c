#include "preload/cupti/plans.h"

#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/process.h"
#include "preload/interpose/route.h"
#include "preload/table/table.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct plan *plans[PROFILE_MAX_DEVICES];

static THREAD_LOCAL bool has_helper;
static pthread_t helper;
static uint32_t early_ordinal;

static CUptiResult make(uint32_t ordinal)
{
    CUPTI_PARAMETERS(CUpti_Profiler_Initialize_Params, initialize);
    CUPTI_PARAMETERS(CUpti_Device_GetChipName_Params, chip, .deviceIndex = ordinal);
    struct plan *plan = malloc(sizeof *plan);
    CUptiResult result = plan ? cupti.ProfilerInitialize(initialize) : CUPTI_ERROR_OUT_OF_MEMORY;

    if (result == CUPTI_SUCCESS && (result = cupti.DeviceGetChipName(chip)) == CUPTI_SUCCESS &&
        (result = plan_build(plan, chip->pChipName, config.mode == MODE_DETAIL)) == CUPTI_SUCCESS)
        plans[ordinal] = plan;
    else
        free(plan);
    return result;
}

CUptiResult plans_find(uint32_t ordinal, const struct plan **plan)
{
    if (ordinal >= PROFILE_MAX_DEVICES)
        return CUPTI_ERROR_INVALID_DEVICE;
    pthread_mutex_lock(&lock);
    CUptiResult result = plans[ordinal] ? CUPTI_SUCCESS : make(ordinal);
    *plan = plans[ordinal];
    pthread_mutex_unlock(&lock);
    return result;
}

/* A failure is met again, and reported, when the plan is needed. */
static void *make_early(void *unused)
{
    const struct plan *plan;

    recorder_depth = 1;
    plans_find(early_ordinal, &plan);
    return unused;
}

void plans_begin_early(CUdevice device)
{
    static atomic_flag tried = ATOMIC_FLAG_INIT;

    if (config.mode == MODE_TIME || !tracer_is_attached() || !cupti.has_counters ||
        atomic_flag_test_and_set(&tried))
        return;
    early_ordinal = (uint32_t)device;
    has_helper = process_start_helper(&helper, make_early);
}

void plans_end_early(void)
{
    if (!has_helper)
        return;
    uint64_t began_ns = clock_now_ns();
    pthread_join(helper, NULL);
    has_helper = false;
    table_lock();
    table.run.setup_ns += clock_now_ns() - began_ns;
    table_unlock();
}
