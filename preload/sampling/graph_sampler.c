#include "preload/sampling/graph_sampler.h"

#include "preload/host/clock.h"
#include "preload/sampling/gate.h"
#include "preload/sampling/idle.h"
#include "preload/sampling/ranking.h"
#include "preload/sampling/survey.h"
#include "preload/sampling/unroll.h"
#include "preload/sampling/window.h"
#include "preload/visit/visit.h"

#define TRIAL_PATIENCE_NS (300 * MILLISECONDS)

/* What the policy says of a graph's kernels, taken together. */
struct verdict {
    bool wants_counters;
    bool wants_ranking;
    bool untimed;
    bool untrusted;  /* One of them may wait for another. */
    bool distrusted; /* One of them must never run alone. */
};

static struct row *active_row(const struct graph_node *node)
{
    return node->row && !node->disabled ? row_current(node->row) : NULL;
}

static bool needs_attention(struct graph *graph)
{
    bool attention = false;

    if (graph->quiet_at == ranking_number)
        return false;
    table_lock();
    for (size_t i = 0; !attention && i < graph->nodes.count; i++)
        attention =
            active_row(&graph->nodes.list[i]) && PEEK(active_row(&graph->nodes.list[i])->attention);
    if (!attention)
        graph->quiet_at = ranking_number;
    table_unlock();
    return attention;
}

static void judge_row(struct verdict *verdict, struct row *row, const struct circumstances *now)
{
    struct candidate candidate = survey_candidate(row);
    struct decision decision = policy_decide(&candidate, now);

    verdict->untrusted |= !policy_trusts(&candidate, now);
    verdict->distrusted |=
        policy_distrusts(&candidate, now) || candidate.excluded == REASON_COMMUNICATION;
    verdict->distrusted |= candidate.excluded == REASON_FILTERED && !policy_trusts(&candidate, now);
    if (!PEEK(row->attention))
        return;
    verdict->untimed |= survey_demands_trace(row);
    verdict->wants_ranking |= decision.action == ACTION_RANK;
    /* The decision to sample is taken again, and noted, when the node itself is launched. */
    if (decision.action == ACTION_LAUNCH || decision.action == ACTION_RANK)
        survey_note(row, decision);
    else
        verdict->wants_counters = true;
}

static struct verdict judge(struct graph *graph)
{
    struct circumstances now = survey_circumstances(graph->launches == 0);
    struct verdict verdict = {0};

    table_lock();
    graph_settle(graph);
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (active_row(&graph->nodes.list[i]))
            judge_row(&verdict, active_row(&graph->nodes.list[i]), &now);
    table_unlock();
    return verdict;
}

static enum graph_obstacle obstacle_of(const struct graph_sample *sample, struct verdict verdict)
{
    const struct graph *graph = sample->graph;

    /* In a line of nodes each runs alone anyway. Among branches, one may wait for its neighbour. */
    if (verdict.distrusted || (verdict.untrusted && graph->nodes.branches))
        return OBSTACLE_WAITING_NODE;
    if (graph->nodes.obstacle)
        return graph->nodes.obstacle;
    return graph->device_launched || !unroll_is_possible(graph, sample->place.context)
               ? OBSTACLE_OTHER
               : OBSTACLE_NONE;
}

static enum graph_action choose_for_whole(const struct graph_sample *sample,
                                          enum graph_obstacle obstacle, struct verdict verdict)
{
    struct graph *graph = sample->graph;
    enum graph_action action = GRAPH_LAUNCH;

    table_lock();
    struct graph_totals *totals = graph_keep_totals(graph, sample->place.device, obstacle);
    bool waits = verdict.distrusted || graph->nodes.obstacle == OBSTACLE_WAITING_NODE;
    if (totals && (waits || totals->trials_failed))
        totals->samples.reason = waits ? REASON_MAY_WAIT : REASON_WAITS;
    else if (totals && !totals->samples.passes)
        action = totals->trials_passed < TRIALS_TO_PASS ? GRAPH_TRIAL : GRAPH_COUNT_WHOLE;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        struct row *row = active_row(&graph->nodes.list[i]);
        if (!row || !PEEK(row->attention) || row_kernel(row)->excluded)
            continue;
        row->samples.reason = REASON_GRAPH;
        /* A row that is also launched directly keeps its chance there. */
        if (action == GRAPH_LAUNCH && row->launches == row->graph_launches &&
            row->launches >= WATCHED_LAUNCHES)
            POKE(row->attention, false);
    }
    if (action == GRAPH_LAUNCH && graph->launches >= WATCHED_LAUNCHES)
        graph->quiet_at = ranking_number;
    table_unlock();
    return action;
}

static enum graph_action choose(struct graph_sample *sample)
{
    struct verdict verdict = judge(sample->graph);

    if (verdict.untimed)
        visit_demand_trace();
    if (verdict.wants_ranking) {
        survey_rank_now(sample->place.context);
        verdict = judge(sample->graph);
    }
    /* The kernels in a conditional body have no rows to ask for counters. */
    bool opaque = sample->graph->nodes.obstacle == OBSTACLE_CONDITIONAL && survey_may_sample();
    if (!verdict.wants_counters && !opaque)
        return GRAPH_LAUNCH;
    enum graph_obstacle obstacle = obstacle_of(sample, verdict);
    enum graph_action action =
        obstacle ? choose_for_whole(sample, obstacle, verdict) : GRAPH_UNROLL;
    if (action == GRAPH_LAUNCH ||
        !(action == GRAPH_TRIAL ? idle_take_context : visit_take_context)(sample->place.context))
        return GRAPH_LAUNCH;
    if (action == GRAPH_UNROLL)
        return action;
    /* It runs untraced, after which it would fault if CUPTI left. */
    if (action == GRAPH_COUNT_WHOLE)
        visit_park(PARK_UNTRACED_GRAPH);
    sample->hold = hold_begin(NULL);
    window_close();
    if (action == GRAPH_TRIAL || window_admit_graph(sample->place))
        return action;
    hold_end(sample->hold, sample->place.device, BUDGET_RANKED);
    return GRAPH_LAUNCH;
}

void graph_sampler_begin(struct graph_sample *sample)
{
    const struct graph *graph = sample->graph;
    bool young = graph->nodes.obstacle == OBSTACLE_CONDITIONAL && graph->launches <= TRIALS_TO_PASS;
    bool attention = young || needs_attention(sample->graph);
    CUcontext pushed;

    sample->action = GRAPH_LAUNCH;
    if (!attention && gate_pass(sample->thread))
        return;
    gate_lock();
    visit_step(sample->place.context);
    if (attention && driver.context_push(sample->place.context) == CUDA_SUCCESS) {
        idle_note_context(sample->place.context);
        sample->action = choose(sample);
        if (sample->action == GRAPH_LAUNCH || sample->action == GRAPH_UNROLL)
            driver.context_pop(&pushed);
    }
    if (sample->action == GRAPH_LAUNCH)
        sampler_let_pass(sample->thread);
    else if (sample->action == GRAPH_UNROLL)
        gate_unlock();
}

void graph_sampler_end(struct graph_sample *sample, CUresult result)
{
    struct graph_totals *totals = sample->graph->totals;
    CUcontext pushed;

    if (sample->action == GRAPH_LAUNCH) {
        gate_leave(sample->thread);
        return;
    }
    if (sample->action == GRAPH_COUNT_WHOLE) {
        window_graph_launched(totals, result == CUDA_SUCCESS);
    } else if (result == CUDA_SUCCESS) {
        bool finished = idle_wait(sample->place.context, TRIAL_PATIENCE_NS);
        totals->trials_passed += finished;
        totals->trials_failed += !finished;
    }
    hold_end(sample->hold, sample->action == GRAPH_TRIAL ? NULL : sample->place.device,
             BUDGET_RANKED);
    driver.context_pop(&pushed);
    sampler_let_pass(NULL);
}
