#include "preload/sampling/survey.h"

#include "preload/cupti/guest.h"
#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/process.h"
#include "preload/sampling/budget.h"
#include "preload/sampling/counters.h"
#include "preload/sampling/idle.h"
#include "preload/sampling/ranking.h"
#include "preload/sampling/samples.h"

enum {
    EAGER_ROWS_PER_FAMILY = 4,
    DEMANDS_PER_FAMILY = 8,
    /* Only a short program can end before the worker's first rankings. */
    MAX_EARLY_RANKINGS = 64,
    FEW_FAMILIES = 12,
    REPLAY_SPARE_BYTES = 1 << 30,
};

static unsigned early_rankings;

/* A replay first copies everything that the program has allocated. */
static bool memory_is_short(void)
{
    size_t free_bytes;
    size_t total_bytes;

    return driver.memory_info(&free_bytes, &total_bytes) != CUDA_SUCCESS ||
           free_bytes < total_bytes - free_bytes + REPLAY_SPARE_BYTES;
}

static bool has_few_shapes(void)
{
    table_lock();
    bool few = HASH_COUNT(table.families) <= FEW_FAMILIES;
    table_unlock();
    return few;
}

struct circumstances survey_circumstances(bool first_sight)
{
    struct circumstances now = {
        .unavailable = config.mode == MODE_TIME ? REASON_TIME_MODE
                       : guest_is_tracing()     ? REASON_OTHER_PROFILER
                                                : counters_unavailable(),
        .detail = config.mode == MODE_DETAIL,
        .capturing = process_use.captures,
        .budget_left = budget_left(BUDGET_RANKED),
        .eager_budget_left = budget_left(BUDGET_EAGER),
        .may_rank = early_rankings < MAX_EARLY_RANKINGS && has_few_shapes(),
        .created_stream = process_use.created_stream,
        .host_memory = process_use.host_memory,
        .shared_memory = process_use.shared_memory,
        .unrestored_memory = process_use.unrestored_memory,
        .unreliable_replay = !cupti.has_reliable_ranges,
        .several_cuda_threads = process_use.cuda_threads > 1,
    };

    if (!now.unavailable && !now.capturing &&
        (now.detail || (first_sight && now.eager_budget_left))) {
        now.single_threaded = now.host_memory && process_is_single_threaded();
        now.memory_short = memory_is_short();
    }
    return now;
}

bool survey_may_sample(void)
{
    struct circumstances now = survey_circumstances(false);

    return !now.unavailable && !now.capturing && now.budget_left && !config.kernels && !config.skip;
}

struct candidate survey_candidate(const struct row *row)
{
    const struct kernel *kernel = row_kernel(row);

    return (struct candidate){
        .excluded = row->family->flags & ROW_FOLDED ? REASON_FOLDED : kernel->excluded,
        .code_flags = kernel->code.flags,
        .trials_passed = kernel->trials_passed,
        .trials_failed = kernel->trials_failed,
        .overlapped = kernel->overlapped,
        .points_outside = kernel->points_outside,
        .launches = row->launches,
        /* Rows of one launch each may turn out to differ only in a step number. */
        .recurs = row->launches >= 2 || (row->launches == 0 && row->family->row_count == 5),
        .duration_ns = row->times.timed ? row->times.typical_ns : rows_longest_ns(row->family),
        .needed_passes = samples_needed(row),
        .sampled = row->samples.passes || row->samples.promised,
        .wanted = row->samples.wanted,
        .kin_wanted = row->launches && row->family->awaited,
        .ranked = row->launches < row->samples.rank_again_at,
        .may_be_eager = row->samples.eager || row->family->eager_rows < EAGER_ROWS_PER_FAMILY,
    };
}

void survey_note(struct row *row, struct decision decision)
{
    bool measures = decision.action == ACTION_PASS || decision.action == ACTION_REPLAY;

    if (decision.reason)
        row->samples.reason = decision.reason;
    if (decision.action == ACTION_RANK)
        row->samples.rank_again_at =
            row->launches < LAST_EARLY_RANKING ? 4 * row->launches + !row->launches : UINT64_MAX;
    if (measures && !row->samples.wanted && !row->samples.eager) {
        row->samples.eager = true;
        row->family->eager_rows++;
    }
    POKE(row->attention, decision.look_again);
}

bool survey_demands_trace(struct row *row)
{
    /* An argument that keeps changing makes new rows all the time, so the family has the limit. */
    if (row->times.timed || row->family->demands == DEMANDS_PER_FAMILY)
        return false;
    row->family->demands++;
    return true;
}

void survey_rank_now(CUcontext context)
{
    early_rankings++;
    if (!idle_take_context(context))
        return;
    tracer_flush(false);
    table_lock();
    ranking_update(clock_now_ns(), true);
    table_unlock();
}
