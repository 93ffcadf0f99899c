/* Gathers what the policy decides on, and notes what it decided. */
#include "preload/visit/internal.h"

enum {
    EAGER_ROWS_PER_FAMILY = 4,
    DEMANDS_PER_FAMILY = 8,
    /* Only a short program can end before the worker's first rankings. */
    MAX_EARLY_RANKINGS = 64,
    FEW_FAMILIES = 12,
    MOST_FAILURES = 2,
    REPLAY_SPARE_BYTES = 1 << 30,
};

/* A replay first copies everything that the program has allocated. */
static bool memory_is_short(void)
{
    size_t free_bytes;
    size_t total_bytes;

    return driver.memory_info(&free_bytes, &total_bytes) != CUDA_SUCCESS ||
           free_bytes < total_bytes - free_bytes + REPLAY_SPARE_BYTES;
}

/* A framework's first kernels only fill in weights, and those that matter come again. */
static bool is_frameworks(const struct visit *visit, const struct row *row)
{
    const struct origin *origin = row ? row_kernel(row)->origin : NULL;

    return visit->is_python && config.mode != MODE_DETAIL && config.replay_budget_seconds < 0 &&
           (!row || row->family->key.call || (origin && strstr(origin->file, "/libtorch_cuda")));
}

static enum reason why_unavailable(const struct visit *visit)
{
    enum reason reason = config.mode == MODE_TIME   ? REASON_TIME_MODE
                         : visit->client.is_tracing ? REASON_OTHER_PROFILER
                                                    : counters_unavailable(&visit->counters);

    return !reason && hooks_would_stay(visit) && config.mode != MODE_DETAIL ? REASON_THREADS
                                                                            : reason;
}

struct circumstances survey_circumstances(struct visit *visit, const struct sample *sample,
                                          bool first_sight)
{
    const struct hazards *hazards = &visit->watch->hazards;

    if (!visit->budgets.refilled_ns) {
        visit->is_python = process_is_python();
        visit->budgets = budgets_make(&config, visit->is_python, tallies.copies, clock_now_ns());
    }
    struct circumstances now = {
        .unavailable = why_unavailable(visit),
        .detail = config.mode == MODE_DETAIL,
        .capturing = hazards->captures,
        .budget_left = budget_left(&visit->budgets, BUDGET_RANKED, clock_now_ns()),
        .eager_budget_left = budget_left(&visit->budgets, BUDGET_EAGER, clock_now_ns()) &&
                             !is_frameworks(visit, sample->row),
        .may_rank = visit->early_rankings < MAX_EARLY_RANKINGS && tallies.families <= FEW_FAMILIES,
        .replay_is_asked_for = config.mode == MODE_DETAIL || config.replay_budget_seconds > 0,
        .timers = sample->timers,
        .host_memory = hazards->host_memory,
        .shared_memory = hazards->shared_memory,
        .unrestored_memory = hazards->unrestored_memory,
        .unreliable_replay = !cupti.has_reliable_ranges,
        .several_cuda_threads = hazards->cuda_threads > 1,
    };

    if (!now.unavailable && !now.capturing &&
        (now.detail || (first_sight && now.eager_budget_left))) {
        now.single_threaded = now.host_memory && process_is_single_threaded();
        now.memory_short = memory_is_short();
    }
    return now;
}

struct candidate survey_candidate(const struct ranking *ranking, const struct row_facts *row)
{
    const struct kernel *kernel = row_kernel(row->row);
    const struct row_rank *rank = &ranking->rows[row->row->number];
    const struct family_rank *family = &ranking->families[row->row->family->number];

    return (struct candidate){
        .excluded =
            family->failures >= MOST_FAILURES ? REASON_CUPTI_FAILED : row->row->family->excluded,
        .code_flags = kernel->code.flags,
        .may_wait = row->row->may_wait,
        .is_even = row->is_even,
        .shape_changes = row_shapes(row->row)->keep_changing,
        .launches = row->launches,
        /* Rows of one launch each may turn out to differ only in a step number. */
        .recurs = row->launches >= 2 || (row->launches == 0 && row->family_rows == 5),
        .duration_ns = row->timed_launches ? row->typical_ns : row->family_longest_ns,
        .needed_passes = ranking_needed(ranking, row->row),
        .sampled = row->passes || rank->promised,
        .wanted = ranking_wants(ranking, row->row),
        .family_wanted = row->launches && family->is_wanted,
        .ranked = row->launches < rank->rank_again_at,
        .may_be_eager = rank->is_eager || family->eager_rows < EAGER_ROWS_PER_FAMILY,
    };
}

void survey_note(struct ranking *ranking, const struct row_facts *row, struct decision decision)
{
    struct row_rank *rank = &ranking->rows[row->row->number];
    bool measures = decision.action == ACTION_PASS || decision.action == ACTION_REPLAY;

    if (decision.reason)
        row->row->reason = decision.reason;
    if (decision.action == ACTION_RANK)
        rank->rank_again_at =
            row->launches < LAST_EARLY_RANKING ? 4 * row->launches + !row->launches : UINT64_MAX;
    if (measures && !ranking_wants(ranking, row->row) && !rank->is_eager) {
        rank->is_eager = true;
        ranking->families[row->row->family->number].eager_rows++;
    }
    row->row->needs_decision = decision.look_again;
}

/* An argument that keeps changing makes new rows all the time, so the family has the limit. */
bool survey_demands_trace(struct ranking *ranking, const struct row_facts *row)
{
    uint8_t *demands = &ranking->families[row->row->family->number].trace_demands;

    return !row->timed_launches && !row_shapes(row->row)->keep_changing &&
           *demands < DEMANDS_PER_FAMILY && ++*demands;
}
