#include "preload/cupti/plans.h"

#include "preload/cupti/profilers.h"
#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/process.h"
#include "preload/interpose/route.h"
#include "preload/table/table.h"

#include <dlfcn.h>
#include <unistd.h>

#define POLL_NS (200 * MICROSECONDS)
#define PATIENCE_NS (2 * SECONDS)

enum helper_stage {
    HELPER_NONE,
    HELPER_PROBING,    /* It has touched nothing, and can still be dismissed. */
    HELPER_SETTING_UP, /* CUPTI loads its libraries and makes its static objects. */
    HELPER_PLANNING,
    HELPER_DONE,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct plan *plans[PROFILE_MAX_DEVICES];

static _Atomic(enum helper_stage) stage;
static atomic_int helper_process;
static pthread_t helper;
static THREAD_LOCAL bool has_helper;
static uint32_t early_ordinal;

static CUptiResult make(uint32_t ordinal, void (*under_way)(void))
{
    CUPTI_PARAMETERS(CUpti_Profiler_Initialize_Params, initialize);
    CUPTI_PARAMETERS(CUpti_Device_GetChipName_Params, chip, .deviceIndex = ordinal);
    struct plan *plan = malloc(sizeof *plan);
    CUptiResult result = plan ? cupti.ProfilerInitialize(initialize) : CUPTI_ERROR_OUT_OF_MEMORY;

    TRY(cupti.DeviceGetChipName(chip));
    if (TRY(plan_build(plan, chip->pChipName, config.mode == MODE_DETAIL, under_way)) ==
        CUPTI_SUCCESS)
        plans[ordinal] = plan;
    else
        free(plan);
    return result;
}

static CUptiResult find(uint32_t ordinal, const struct plan **plan, void (*under_way)(void))
{
    if (ordinal >= PROFILE_MAX_DEVICES)
        return CUPTI_ERROR_INVALID_DEVICE;
    pthread_mutex_lock(&lock);
    CUptiResult result = plans[ordinal] ? CUPTI_SUCCESS : make(ordinal, under_way);
    *plan = plans[ordinal];
    pthread_mutex_unlock(&lock);
    return result;
}

CUptiResult plans_find(uint32_t ordinal, const struct plan **plan)
{
    plans_wait();
    return find(ordinal, plan, NULL);
}

static bool advance(enum helper_stage from, enum helper_stage to)
{
    return atomic_compare_exchange_strong(&stage, &from, to);
}

/* Handlers run in reverse order, so this one comes before the destructors of CUPTI's objects. */
static void let_program_go_on(void)
{
    if (atexit(plans_wait) == 0 && pthread_atfork(plans_wait, NULL, NULL) == 0)
        stage = HELPER_PLANNING;
}

/* A failure is met again, and reported, when the plan is needed. */
static void *make_early(void *unused)
{
    const struct plan *plan;

    recorder_depth = 1;
    /*
     * CUPTI needs the loader's lock, and so does this. A constructor under dlopen() holds it while
     * it makes its context, and must not wait for this thread.
     */
    (void)dlopen(NULL, RTLD_LAZY);
    if (!advance(HELPER_PROBING, HELPER_SETTING_UP))
        return unused;
    find(early_ordinal, &plan, let_program_go_on);
    stage = HELPER_DONE;
    return unused;
}

void plans_begin_early(CUdevice device)
{
    static atomic_flag tried = ATOMIC_FLAG_INIT;

    if (config.mode == MODE_TIME || !tracer_is_attached() || !cupti.has_counters ||
        atomic_flag_test_and_set(&tried))
        return;
    early_ordinal = (uint32_t)device;
    stage = HELPER_PROBING;
    has_helper = process_start_helper(&helper, make_early);
    helper_process = getpid();
}

void plans_end_early(void)
{
    if (!has_helper)
        return;
    uint64_t began_ns = clock_now_ns();
    has_helper = false;
    if (advance(HELPER_PROBING, HELPER_NONE))
        pthread_detach(helper);
    while (stage == HELPER_SETTING_UP)
        clock_sleep(POLL_NS);
    if (stage == HELPER_DONE)
        plans_wait();
    table_lock();
    table.run.setup_ns += clock_now_ns() - began_ns;
    table_unlock();
}

/* It takes no lock, since a signal handler may call exit() on a thread that is waiting here. */
void plans_wait(void)
{
    uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;

    if (helper_process != getpid())
        return;
    while ((stage == HELPER_SETTING_UP || stage == HELPER_PLANNING) && clock_now_ns() < deadline_ns)
        clock_sleep(POLL_NS);
    if (advance(HELPER_DONE, HELPER_NONE))
        pthread_join(helper, NULL);
}
