/* Carries out the policy for the launches that need a decision, or that find the gate closed. */
#include "preload/visit/internal.h"

static void close_window(struct visit *visit)
{
    if (visit->window.spares_timers) {
        window_close(visit); /* No pass ends, so that is no cost of sampling. */
    } else if (window_is_open(visit)) {
        hold_begin(visit, NULL, false);
        window_close(visit);
        hold_end(visit, visit->window.place.device, BUDGET_RANKED);
    }
}

void visit_let_pass(struct visit *visit)
{
    close_window(visit);
    gate_open();
}

static struct decision decide(struct visit *visit, struct sample *sample)
{
    const struct row_facts row = table_row_facts(sample->row, NULL);
    struct circumstances now =
        survey_circumstances(visit, sample, row.launches == 0 && !row.row->family->excluded);
    const struct candidate candidate = survey_candidate(&visit->ranking, &row);

    window_describe(visit, &now, sample->place, &row);
    struct decision decision = policy_decide(&candidate, &now);
    survey_note(&visit->ranking, &row, decision);
    sample->row = row.row;
    sample->budget =
        candidate.wanted || decision.action == ACTION_DISCARD || decision.action == ACTION_BYPASS
            ? BUDGET_RANKED
            : BUDGET_EAGER;
    if (survey_demands_trace(&visit->ranking, &row) && !watch_is_timing(visit->watch))
        visit_demand_trace(visit);
    return decision;
}

/* The next ranking brings the row back, so a GPU that is never idle is not asked at every launch.
 */
static void decline(const struct sample *sample, enum reason reason)
{
    if (!sample->row)
        return;
    const struct row_facts row = table_row_facts(sample->row, NULL);
    row.row->reason = reason;
    row.row->needs_decision = row.launches < 4 * (uint64_t)WATCHED_LAUNCHES;
}

/* CUPTI comes once the GPU has finished, when no thread has cause to be inside the driver. */
static bool take_context(struct visit *visit, CUcontext context)
{
    bool must_come = !visit->tracer.is_attached;

    if ((must_come && clock_now_ns() < visit->retry_at_ns) || !idle_take(visit, context))
        return false;
    if (must_come)
        visit_come(visit);
    return visit->tracer.is_attached && tracer_can_stop(visit);
}

static bool prepare(struct visit *visit, const struct sample *sample, struct decision decision)
{
    if (decision.action != ACTION_BYPASS && !take_context(visit, sample->place.context)) {
        enum reason reason = counters_unavailable(&visit->counters);
        decline(sample, reason ? reason : REASON_NEVER_IDLE);
        return false;
    }
    if (decision.action == ACTION_UNROLL)
        return true;
    /* The graph runs untraced, after which it would fault if CUPTI left. */
    if (sample->graph)
        visit_park(visit, PARK_UNTRACED_GRAPH);
    if (!hold_begin(visit, sample->row ? row_kernel(sample->row) : NULL,
                    decision.action == ACTION_BYPASS))
        counters_postpone(&visit->counters, REASON_NEVER_IDLE, GATE_PATIENCE_NS);
    else if (window_admit(visit, sample, decision))
        return true;
    hold_end(visit, sample->place.device, sample->budget);
    if (counters_unavailable(&visit->counters))
        decline(sample, counters_unavailable(&visit->counters));
    return false;
}

static void note_place(struct visit *visit, struct place place)
{
    idle_note_place(&visit->idle, place);
    if (visit->context_has_ended)
        visit_park(visit, PARK_CONTEXTS);
    /* A context that was made unseen may not be the only one. */
    if (!visit->contexts && visit->state == VISIT_AWAY) {
        visit_miss_code(visit);
        visit->keeps_subscription = true;
        visit_stay(visit, PARK_CONTEXTS);
    }
}

void visit_begin_launch(struct visit *visit, struct sample *sample)
{
    struct decision decision = {.action = ACTION_LAUNCH};
    bool is_known = sample->row || sample->graph;
    CUcontext pushed;

    if (is_known)
        note_place(visit, sample->place);
    visit_step(visit, true);
    hooks_remove_before_waiter(visit, sample);
    if (is_known && driver.context_push(sample->place.context) == CUDA_SUCCESS) {
        sample->budget = BUDGET_RANKED;
        if (sample->graph)
            decision = graph_decide(visit, sample);
        while (sample->row && (decision = decide(visit, sample)).action == ACTION_RANK)
            visit_rank(visit, sample->place.context);
        if (decision.action == ACTION_LAUNCH)
            lines_consider(visit, sample);
        if (decision.action != ACTION_LAUNCH && !prepare(visit, sample, decision))
            decision.action = ACTION_LAUNCH;
        if (decision.action == ACTION_LAUNCH || decision.action == ACTION_UNROLL)
            driver.context_pop(&pushed);
    }
    bool spares = sample->row && sample->row->has_many_blocks && sample->timers;
    if ((sample->action = decision.action) == ACTION_LAUNCH &&
        !(spares && window_spare_timers(visit)))
        visit_let_pass(visit);
}

void visit_end_sample(struct visit *visit, const struct sample *sample, CUresult result)
{
    CUcontext pushed;

    window_launched(visit, sample, result == CUDA_SUCCESS);
    hold_end(visit, sample->place.device, sample->budget);
    driver.context_pop(&pushed);
    if (!window_is_open(visit))
        gate_open();
}

/* The driver orders the launches of one graph even across streams; it knows nothing of this one. */
void visit_end_unroll(struct visit *visit, CUcontext context)
{
    idle_take(visit, context);
    visit_let_pass(visit);
}
