#include "preload/sampling/ranking.h"

#include "preload/cupti/plan.h"
#include "preload/host/clock.h"
#include "preload/host/process.h"
#include "preload/sampling/policy.h"
#include "preload/sampling/samples.h"
#include "preload/table/kernels.h"
#include "preload/table/rows.h"
#include "preload/table/splitting.h"

/* Rows are wanted until they cover this much of the GPU's time... */
#define COVERAGE 0.994
/* ...or if they have had this much of it lately, which is how latecomers get in. */
#define RECENT_SHARE 0.02
/* Once this much is measured, the rows at the margin are not worth another round of passes. */
#define ENOUGH 0.992
/* A pass that less of the waiting rows' time needs does not hold the others up. */
#define ROUND_SHARE 0.1
#define OWN_SAMPLE_SHARE 0.002
/* One launch may be this far from the others of its size. */
#define SAME_SIZE_SHARE 0.3
#define RECENT_NS (2 * SECONDS)
#define LEAST_WEIGHT_NS (200.0 * MICROSECONDS)
#define EARLY_SHARE 0.15
#define EARLY_LEAST_WEIGHT_NS (10.0 * MICROSECONDS)

/* The longest that a program which keeps bringing new shapes can put sampling off. */
#define LONGEST_UNSTEADY_NS (5 * SECONDS)
#define STEADY_NS (400 * MILLISECONDS)

enum {
    STEADY_LAUNCHES = 512,
    LONGEST_QUIET_LAUNCHES = 4096,
    MAX_WAITING = 512,
    FEW_WAITING = 4,
    /* Of rows that differ only in their arguments, so many are sampled; more if they disagree. */
    LIKE_ROWS_SAMPLED = 2,
    UNLIKE_ROWS_SAMPLED = 8,
    MAX_RETAKES = 2,
    /* On a GPU that ranks share by time slices, no sample is ever like the traced launches. */
    MAX_RANK_FAMILY_RETAKES = 4,
    WEIGHT_STEPS = 64 * 8,
};

struct weight {
    double total_ns;
    double recent_ns;
    double measured_ns; /* The part of the total that has, or can borrow, all its counters. */
};

atomic_uint ranking_number = 1;

static struct row *waiting[MAX_WAITING];
static unsigned waiting_count;
static uint64_t last_grew_ns;

/* The longest size, by its most often timed row: the longest row may be one slow launch. */
static double untimed_guess_ns(const struct family *family)
{
    double longest_ns = rows_longest_ns(family);
    const struct row *best = NULL;

    FOR_EACH_ROW(row, family)
        if (times_alike(row->times.typical_ns, longest_ns, SAME_SIZE_SHARE, 0) &&
            (!best || row->times.timed > best->times.timed))
            best = row;
    return best ? best->times.typical_ns : 0;
}

/* A row that came and went between two bursts has no time, but its launches still weigh. */
static double duration_of(const struct row *row)
{
    double duration_ns = samples_best_duration_ns(row);

    return duration_ns > 0 ? duration_ns : row->family->untimed_guess_ns;
}

static struct weight weight_of(const struct row *row)
{
    double duration_ns = duration_of(row);

    return (struct weight){duration_ns * (double)row->launches, duration_ns * row->recent_launches,
                           0};
}

static bool are_alike(const struct row *a, const struct row *b)
{
    return times_alike(duration_of(a), duration_of(b), 0.04, 500);
}

/* Rows of a family that take equally long are weighed together. */
static struct weight group_weight(const struct row *row)
{
    const struct row *complete = NULL;
    struct weight sum = {0};
    bool agree = true;

    FOR_EACH_ROW(other, row->family) {
        if (!are_alike(row, other))
            continue;
        struct weight own = weight_of(other);
        sum.total_ns += own.total_ns;
        sum.recent_ns += own.recent_ns;
        if (!other->samples.passes || !samples_complete(other))
            continue;
        agree = agree && !(complete && samples_disagree(complete, other));
        complete = other;
    }
    sum.measured_ns = complete && agree ? sum.total_ns : 0;
    return sum;
}

/* Whether enough of its group stand before it: sampled ones, then those launched more often. */
static bool is_represented(const struct row *row, struct weight group, struct weight all)
{
    const struct row *first_sampled = NULL;
    unsigned most = LIKE_ROWS_SAMPLED;
    unsigned before = 0;
    bool passed = false;

    FOR_EACH_ROW(other, row->family) {
        passed |= other == row;
        if (other == row || !are_alike(row, other))
            continue;
        if (other->samples.passes && first_sampled && samples_disagree(first_sampled, other))
            most = UNLIKE_ROWS_SAMPLED;
        if (other->samples.passes && !first_sampled)
            first_sampled = other;
        before += other->samples.passes || other->launches > row->launches ||
                  (other->launches == row->launches && !passed);
    }
    /* One that carries much of the group's time, or of all, earns a sample of its own. */
    return !row->samples.passes && before >= most && weight_of(row).total_ns < group.total_ns / 4 &&
           weight_of(row).total_ns < OWN_SAMPLE_SHARE * all.total_ns;
}

/* A sample from warm-up or autotuning shows in a duration unlike the later ones. */
static void mark_if_stale(struct row *row)
{
    double sampled_ns = samples_duration_ns(row);
    bool overlapped =
        (double)row->overlapped_launches > PROFILE_OVERLAPPED_SHARE * (double)row->times.timed;

    if (sampled_ns == 0 || row->times.timed < 5 || overlapped || row->flags & ROW_STARTED_EARLY ||
        row->samples.stale || row->samples.retakes == MAX_RETAKES ||
        row->launches == row->ranked_launches || row->samples.cache_state == CACHE_COLD ||
        row->samples.cache_state == CACHE_REPLAYED ||
        times_alike(sampled_ns, row->times.typical_ns, SAME_SIZE_SHARE, 10 * MICROSECONDS))
        return;
    if (process_use.has_ranks && row->family->retakes == MAX_RANK_FAMILY_RETAKES)
        return;
    row->family->retakes++;
    row->samples.retakes++;
    row->samples.stale = true;
}

/* Eight steps for each doubling. */
static unsigned weight_step(double weight_ns)
{
    uint64_t weight = (uint64_t)weight_ns | 8;
    unsigned doublings = 60 - (unsigned)__builtin_clzll(weight);

    return doublings * 8 + (unsigned)(weight >> doublings & 7);
}

static struct weight refresh_rows(double fading, double weight_at[WEIGHT_STEPS])
{
    struct weight all = {0};

    FOR_EACH_FAMILY(family) {
        splitting_tidy(family);
        family->untimed_guess_ns = untimed_guess_ns(family);
        FOR_EACH_ROW(row, family) {
            mark_if_stale(row);
            row->recent_launches =
                row->recent_launches * fading + (double)(row->launches - row->ranked_launches);
            row->ranked_launches = row->launches;
            struct weight own = weight_of(row);
            struct weight group = group_weight(row);
            weight_at[weight_step(group.total_ns)] += own.total_ns;
            all.measured_ns += group.measured_ns > 0 || samples_complete(row) ? own.total_ns : 0;
            all.total_ns += own.total_ns;
            all.recent_ns += own.recent_ns;
        }
    }
    return all;
}

static unsigned lightest_wanted_step(const double weight_at[WEIGHT_STEPS], double total_ns)
{
    unsigned step = WEIGHT_STEPS;

    for (double covered_ns = 0; step && covered_ns < COVERAGE * total_ns;)
        covered_ns += weight_at[--step];
    return step;
}

static bool is_heavy(struct weight weight, struct weight all, unsigned lightest_step, bool early)
{
    if (early)
        return weight.total_ns >= EARLY_LEAST_WEIGHT_NS &&
               weight.recent_ns >= EARLY_SHARE * all.recent_ns;
    return weight.total_ns >= LEAST_WEIGHT_NS && (weight_step(weight.total_ns) >= lightest_step ||
                                                  weight.recent_ns > RECENT_SHARE * all.recent_ns);
}

/* Rows drift across the line, and changing arguments make new ones; each would cost a round. */
static bool is_marginal(const struct row *row, struct weight group, struct weight all)
{
    return all.measured_ns >= ENOUGH * all.total_ns &&
           weight_of(row).total_ns < (1 - ENOUGH) * all.total_ns &&
           (group.measured_ns > 0 || group.recent_ns <= RECENT_SHARE * all.recent_ns);
}

static bool is_wanted(const struct row *row, struct weight all, unsigned lightest_step, bool early)
{
    struct weight group = group_weight(row);

    if (!early && is_marginal(row, group, all))
        return false;
    /* An early ranking drops no row, and a later one none that has some of its passes. */
    if (row->samples.wanted && (early || row->samples.passes))
        return true;
    return is_heavy(group, all, lightest_step, early) && !is_represented(row, group, all);
}

bool ranking_is_steady(uint64_t now_ns)
{
    uint64_t quiet = table.launches - table.novelty_launches;

    bool repeated =
        quiet >= LONGEST_QUIET_LAUNCHES || (quiet >= 2 && quiet >= table.novelty_launches);

    /* The layers of a network repeat each other long before its first step has shown every shape.
     */
    return repeated && (quiet >= STEADY_LAUNCHES || now_ns > table.novelty_ns + STEADY_NS);
}

static bool takes_new_rows(uint64_t now_ns)
{
    static uint64_t last_ns;

    if (last_ns && now_ns < last_ns + LONGEST_UNSTEADY_NS && !ranking_is_steady(now_ns))
        return false;
    bool first = !last_ns;
    last_ns = now_ns;
    return !first || ranking_is_steady(now_ns);
}

void ranking_update(uint64_t now_ns, bool early)
{
    static uint64_t last_ns;
    double weight_at[WEIGHT_STEPS] = {0};
    double elapsed_ns = now_ns > last_ns ? (double)(now_ns - last_ns) : 0;

    table_collect_counts();
    struct weight all = refresh_rows(1 / (1 + elapsed_ns / RECENT_NS), weight_at);
    unsigned lightest_step = lightest_wanted_step(weight_at, all.total_ns);
    bool open = early || takes_new_rows(now_ns);
    bool any_wanted = false;
    last_ns = now_ns;
    waiting_count = 0;
    FOR_EACH_FAMILY(family) {
        family->awaited = false;
        FOR_EACH_ROW(row, family) {
            if (family->key.kernel->excluded || family->flags & ROW_FOLDED || !samples_needed(row))
                continue;
            bool wanted = open ? is_wanted(row, all, lightest_step, early) : row->samples.wanted;
            if (wanted && !row->samples.wanted)
                last_grew_ns = now_ns;
            row->samples.wanted = wanted;
            if (!wanted)
                continue;
            any_wanted = family->awaited = true;
            POKE(row->attention, true);
            if (row->launches > 1 && row->recent_launches > 0.5 && waiting_count < MAX_WAITING)
                waiting[waiting_count++] = row;
        }
    }
    if (any_wanted)
        ranking_number += ranking_number == UINT32_MAX ? 2 : 1;
}

uint64_t ranking_last_grew_ns(void)
{
    return last_grew_ns;
}

unsigned ranking_waiting(const struct device *device, uint64_t passes)
{
    unsigned count = 0;

    for (unsigned i = 0; i < waiting_count; i++) {
        const struct row *row = row_current(waiting[i]);
        count += row_device(row) == device && PEEK(row->attention) && samples_needed(row) & passes;
    }
    return count;
}

static bool awaits_trials(const struct row *row)
{
    const struct kernel *kernel = row_kernel(row);

    return kernel_may_wait(kernel) && kernel->trials_passed < TRIALS_TO_PASS &&
           !row->samples.passes && !row->samples.promised;
}

uint64_t ranking_deferred_passes(const struct row *row, unsigned next_pass)
{
    double demand_ns[PLAN_MAX_PASSES] = {0};
    double all_ns = 0;

    if (waiting_count <= FEW_WAITING || awaits_trials(row))
        return 0;
    for (unsigned i = 0; i < waiting_count; i++) {
        const struct row *other = row_current(waiting[i]);
        uint64_t needed = samples_needed(other);
        if (row_device(other) != row_device(row) || !PEEK(other->attention) || !needed)
            continue;
        if (awaits_trials(other))
            return UINT64_MAX;
        double weight_ns = weight_of(other).total_ns;
        for (; needed; needed &= needed - 1)
            demand_ns[__builtin_ctzll(needed)] += weight_ns;
        all_ns += weight_ns;
    }
    for (unsigned ahead = 0; ahead < PLAN_MAX_PASSES; ahead++) {
        unsigned pass = (next_pass + ahead) % PLAN_MAX_PASSES;
        if (demand_ns[pass] > ROUND_SHARE * all_ns)
            return ~pass_bit(pass);
    }
    return 0;
}
