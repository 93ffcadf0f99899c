#include "preload/sampling/budget.h"

#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/process.h"
#include "preload/table/table.h"

/*
 * A Python program is most likely a framework, whose first kernels only fill in weights and whose
 * important ones recur; surely so if it has loaded a model. A compiled one may well launch each
 * kernel once.
 */
#define MODEL_COPIES 64
#define PYTHON_EAGER_SECONDS 0.3
#define COMPILED_EAGER_SECONDS 4.0
#define RANKED_SECONDS 10.0
#define DETAIL_FACTOR 30

/* The parts of the overhead budget that refill them. */
static const double shares[BUDGET_COUNT] = {[BUDGET_EAGER] = 0.05, [BUDGET_RANKED] = 0.4};

static double full_ns[BUDGET_COUNT];
static double left_ns[BUDGET_COUNT];
static uint64_t refilled_ns;

static bool has_loaded_model(void)
{
    double copies = 0;

    tracer_flush(false);
    table_lock();
    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++)
        copies += table.devices[i] ? table.devices[i]->timeline.whole[SUM_COPIES] : 0;
    table_unlock();
    return copies >= MODEL_COPIES;
}

static double eager_seconds(void)
{
    if (!process_is_python())
        return COMPILED_EAGER_SECONDS;
    return config.mode != MODE_DETAIL && has_loaded_model() ? 0 : PYTHON_EAGER_SECONDS;
}

static void fill(void)
{
    double factor = (double)SECONDS * (config.mode == MODE_DETAIL ? DETAIL_FACTOR : 1);

    full_ns[BUDGET_EAGER] = factor * eager_seconds();
    if (config.replay_budget_seconds >= 0)
        full_ns[BUDGET_EAGER] = config.replay_budget_seconds * (double)SECONDS;
    full_ns[BUDGET_RANKED] = factor * RANKED_SECONDS;
    for (enum budget budget = 0; budget < BUDGET_COUNT; budget++)
        left_ns[budget] = full_ns[budget];
}

static void refill(void)
{
    uint64_t now_ns = clock_now_ns();

    if (!refilled_ns)
        fill();
    for (enum budget budget = 0; budget < BUDGET_COUNT; budget++) {
        left_ns[budget] +=
            (double)(now_ns - refilled_ns) * config.overhead_percent / 100 * shares[budget];
        if (left_ns[budget] > full_ns[budget])
            left_ns[budget] = full_ns[budget];
    }
    refilled_ns = now_ns;
}

bool budget_left(enum budget budget)
{
    refill();
    return left_ns[budget] > 0;
}

void budget_spend(enum budget budget, uint64_t spent_ns)
{
    refill();
    left_ns[budget] -= (double)spent_ns;
}
