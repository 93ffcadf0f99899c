/*
 * Counters leave hooks in the driver, which make threads launch one at a time. CUPTI 13.0 to 13.2
 * takes them out as the counters are given back. CUPTI 12 ends everything else with them, so there,
 * and in any version that is untried, that takes an idle GPU and a new subscription.
 */
#include "preload/visit/internal.h"

/* Each leaks 0.26 MiB, and counters that another process holds are tried again without end. */
enum {
    MOST_RENEWALS = 112
};

/* Missed launches come by a way that cannot be held. */
bool hooks_would_stay(const struct visit *visit)
{
    return !cupti.unhooks_while_attached && (visit->keeps_subscription || tallies.missed_launches ||
                                             visit->renewals >= MOST_RENEWALS);
}

bool hooks_are_left_over(const struct visit *visit)
{
    return visit->counters.has_hooks && !counters_context(&visit->counters) &&
           !hooks_would_stay(visit);
}

static void renew_subscription(struct visit *visit)
{
    uint64_t began_ns = clock_now_ns();
    struct thread_name name = process_name_helpers();

    if (visit->tracer.is_tracing)
        visit_stop_tracing(visit, true);
    else
        buffers_flush(&visit->tracer, true);
    visit->renewals++;
    if ((visit->failure = tracer_renew(visit)))
        visit_give_up(visit, visit->failure);
    visit_resume_tracing(visit);
    process_restore_name(name);
    tallies.setup_ns += clock_now_ns() - began_ns;
}

void hooks_remove(struct visit *visit)
{
    if (!hooks_are_left_over(visit) || !visit_may_change(visit))
        return;
    window_close(visit);
    if (idle_take(visit, NULL)) {
        OTHERS_HELD;
        if (visit_hold_all(visit) && tracer_can_stop(visit))
            renew_subscription(visit);
    }
    gate_open();
}

void hooks_remove_for_good(struct visit *visit)
{
    if (!cupti.unhooks_while_attached && !visit->keeps_subscription) {
        window_release(visit);
        hooks_remove(visit);
    }
    visit->keeps_subscription = true;
}

static void note_waiter(struct visit *visit, const struct row *row)
{
    if (!row || !row->may_wait)
        return;
    struct shapes_rank *rank = &visit->ranking.shapes[row_shapes(row)->number];
    bool is_first = !rank->has_run;

    rank->has_run = true;
    if (!is_first || !visit->counters.has_hooks || visit->watch->hazards.may_be_blocked)
        return;
    uint64_t began_ns = clock_now_ns();
    window_release(visit);
    tallies.sampling_ns += clock_now_ns() - began_ns;
    hooks_remove(visit);
}

/* A kernel that may wait can run for good, and until it ends the counters cannot be given back. */
void hooks_remove_before_waiter(struct visit *visit, const struct sample *sample)
{
    note_waiter(visit, sample->row);
    if (sample->graph && !sample->graph->launches)
        FOR_EACH_NODE(node, sample->graph->nodes)
            note_waiter(visit, node_row(node));
}
