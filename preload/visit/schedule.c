#include "preload/visit/schedule.h"

#include "preload/host/clock.h"

#define ALLOWANCE_NS (20000 * TRACED_LAUNCH_COST_NS)
#define MOST_SPENT_NS (3 * ALLOWANCE_NS)
#define LONGEST_VISIT_NS (50 * ALLOWANCE_NS)
#define MEAN_STRETCH 1500
/* The part of the overhead budget that goes to tracing. */
#define BUDGET_SHARE 0.4

/* CUPTI leaks up to 265 KiB in a visit, so those that nothing asks for get rarer as a run ages. */
#define AGEING 1.25
#define HEAD_START_NS (20.0 * SECONDS)

enum {
    MOST_UNASKED_VISITS = 80,
    MOST_VISITS = 112,
    LAST_STRETCH_FACTOR = 4,
};

void schedule_advance(struct schedule *schedule, double elapsed_ns, uint64_t work,
                      double overhead_percent)
{
    double spent_ns = schedule->spent_ns + (double)(work - schedule->work) * TRACED_LAUNCH_COST_NS -
                      elapsed_ns * overhead_percent / 100 * BUDGET_SHARE;

    schedule->spent_ns = spent_ns > 0 ? spent_ns : 0;
    schedule->work = work;
    schedule->run_ns += elapsed_ns;
    schedule->rested_ns += elapsed_ns;
}

void schedule_begin_stretch(struct schedule *schedule)
{
    schedule->random ^= (uint64_t)schedule->run_ns;
    schedule->stretch = (uint64_t)(MEAN_STRETCH * (0.5 + random_fraction(&schedule->random)));
    if (schedule->stretch_end < schedule->work + schedule->stretch)
        schedule->stretch_end = schedule->work + schedule->stretch;
}

void schedule_begin_last_stretch(struct schedule *schedule)
{
    schedule_begin_stretch(schedule);
    schedule->stretch_end = schedule->work + LAST_STRETCH_FACTOR * schedule->stretch;
}

void schedule_forgive(struct schedule *schedule)
{
    if (schedule->spent_ns > 2 * ALLOWANCE_NS)
        schedule->spent_ns = 2 * ALLOWANCE_NS;
}

bool schedule_is_spent(const struct schedule *schedule)
{
    return schedule->spent_ns > ALLOWANCE_NS;
}

bool schedule_has_had_enough(const struct schedule *schedule)
{
    return schedule_is_spent(schedule) && schedule->work >= schedule->stretch_end;
}

bool schedule_wants_stretch(const struct schedule *schedule)
{
    return schedule->spent_ns + (double)schedule->stretch * TRACED_LAUNCH_COST_NS <= ALLOWANCE_NS;
}

bool schedule_wants_visit(const struct schedule *schedule)
{
    double age_then_ns = schedule->run_ns - schedule->rested_ns;

    return schedule_wants_stretch(schedule) && schedule->visits < MOST_UNASKED_VISITS &&
           schedule->run_ns >= AGEING * (age_then_ns + HEAD_START_NS);
}

bool schedule_allows_stretch(const struct schedule *schedule)
{
    return schedule->spent_ns <= MOST_SPENT_NS;
}

bool schedule_allows_leaving(const struct schedule *schedule)
{
    return schedule->visits < MOST_VISITS && schedule->spent_ns < LONGEST_VISIT_NS;
}
