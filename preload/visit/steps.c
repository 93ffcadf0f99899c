/* What is done as time passes: the worker sees that it is due, and a launch carries it out. */
#include "preload/visit/internal.h"

#define STEP_NS (100 * MILLISECONDS)
#define RANKING_NS (200 * MILLISECONDS)

static bool is_undisturbed(const struct visit *visit)
{
    return !visit->watch->hazards.captures && !visit->client.is_tracing;
}

void visit_rank(struct visit *visit, CUcontext early_context)
{
    visit->early_rankings += early_context != NULL;
    if (early_context && !idle_take(visit, early_context))
        return;
    if (early_context) {
        buffers_flush(&visit->tracer, false);
        watch_collect(visit->watch);
    }
    uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct ranking_input input = {.now_ns = clock_now_ns(),
                                  .is_early = early_context,
                                  .shares_gpu = visit->counters.lock.is_shared,
                                  .gave_counters_back = visit->counters.setup_ns &&
                                                        !visit->counters.session.context &&
                                                        config.mode != MODE_DETAIL,
                                  .is_between_visits = visit->state != VISIT_VISITING};
    bool wants_any = false;

    if (!(input.rows = table_all_rows(&input.count)))
        return;
    input.is_steady = ranking_is_steady(&tallies, input.now_ns);
    ranking_update(&visit->ranking, input);
    tallies.shapes_change = visit->ranking.shapes_change;
    for (const struct row_facts *facts = input.rows; facts < input.rows + input.count; facts++) {
        if (facts->is_stale)
            table_mark_stale(facts->row);
        if (ranking_wants(&visit->ranking, facts->row) &&
            ranking_needed(&visit->ranking, facts->row))
            facts->row->needs_decision = wants_any = true;
    }
    free(input.rows);
    visit->rankings += wants_any;
    if (early_context)
        return;
    /* The wall clock also counts other threads' turns, and a sandbox's CPU clock jumps by 10 ms. */
    uint64_t wall_ns = clock_now_ns() - input.now_ns;
    cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    /* With very many rows, it takes at most a hundredth of the time. */
    visit->next_ranking_ns = input.now_ns + 100 * (cpu_ns < wall_ns ? cpu_ns : wall_ns);
    visit->is_ranking_due = false;
}

/* Also as soon as the program turns steady, since a short one has few steps left by then. */
static void plan_ranking(struct visit *visit, uint64_t now_ns)
{
    table_collect();
    bool is_steady = ranking_is_steady(&tallies, now_ns);
    bool is_due =
        now_ns >= visit->next_ranking_ns + (is_steady && !visit->was_steady ? 0 : RANKING_NS);

    visit->was_steady = is_steady && (is_due || visit->was_steady);
    visit->is_ranking_due |= is_due;
}

/* Neither a program's start nor a time under counters says what it will copy later on. */
static bool is_time_to_leave(struct visit *visit, uint64_t now_ns)
{
    bool must_end = schedule_must_end_visit(&visit->schedule);

    if (atomic_exchange(&visit->expects_code, false) && !visit->park_cause)
        schedule_extend(&visit->schedule, false);
    if (counters_are_in_use(&visit->counters, now_ns) && !must_end)
        return visit->is_in_last_stretch = false;
    if (visit->schedule.visits > 1 || schedule_is_spent(&visit->schedule))
        visit_begin_last_stretch(visit);
    return visit->is_in_last_stretch && schedule_has_had_enough(&visit->schedule);
}

void visit_step(struct visit *visit, bool is_launch)
{
    uint64_t now_ns = clock_now_ns();
    CUcontext counting = counters_context(&visit->counters);

    if (!visit->due_since_ns)
        return;
    visit->due_since_ns = 0;
    visit->last_step_ns = now_ns;
    client_step(visit, now_ns);
    if (!is_undisturbed(visit))
        return;
    visit_resume_tracing(visit);
    if (is_launch || !counting || idle_wait(visit, counting, MILLISECONDS))
        window_step(visit, now_ns);
    hooks_remove(visit);
    buffers_flush(&visit->tracer, false);
    if (visit->is_ranking_due)
        visit_rank(visit, NULL);
    if (!is_launch || visit->suspensions || now_ns < visit->retry_at_ns || config.time_all)
        return;
    visit_advance(visit, now_ns);
    enum visit_state before = visit->state;
    if (before != VISIT_VISITING && schedule_wants_visit(&visit->schedule)) {
        visit_come(visit);
    } else if (before == VISIT_VISITING) {
        if (!schedule_allows_leaving(&visit->schedule))
            visit_park(visit, PARK_OFTEN_NEEDED);
        if (is_time_to_leave(visit, now_ns))
            visit_leave(visit);
    }
    if (visit->state != before && config.mode != MODE_TIME)
        visit_rank(visit, NULL);
}

void visit_tick(struct visit *visit, uint64_t now_ns)
{
    bool is_visiting = visit->state == VISIT_VISITING && !visit->suspensions;
    bool is_in_use = is_visiting || counters_context(&visit->counters) ||
                     visit->client.is_tracing || hooks_are_left_over(visit);

    visit_advance(visit, now_ns);
    if (visit->suspensions & SUSPENDED_BY_FAILURE)
        message_degraded(REASON_CUPTI_FAILED, "it would not trace");
    message_degraded(visit->failure, NULL);
    watch_collect(visit->watch);
    if (is_undisturbed(visit))
        plan_ranking(visit, now_ns);
    if (visit->is_ranking_due && !is_visiting)
        visit_rank(visit, NULL);
    bool is_change_near =
        !config.time_all && now_ns >= visit->retry_at_ns && !visit->suspensions &&
        (is_visiting
             ? schedule_is_spent(&visit->schedule) && !counters_are_in_use(&visit->counters, now_ns)
             : visit_has_cupti(visit) && schedule_wants_visit(&visit->schedule));
    if (!is_change_near && !(is_in_use && (visit->is_ranking_due || buffers_are_filling() ||
                                           now_ns >= visit->last_step_ns + STEP_NS)))
        return;
    gate_close(0);
    visit->due_since_ns = visit->due_since_ns ? visit->due_since_ns : now_ns;
    if (is_in_use && now_ns > visit->due_since_ns + STEP_NS && gate_hold(MILLISECONDS)) {
        visit_step(visit, false);
        if (!window_is_open(visit))
            gate_open();
        gate_release();
    }
}
