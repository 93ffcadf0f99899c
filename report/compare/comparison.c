#include "report/compare/comparison.h"

#include "report/compare/total.h"
#include "report/model/totals.h"
#include "report/util/memory.h"
#include "report/util/quantity.h"
#include "report/util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_launched(const struct measure *measures, struct span span)
{
    for (size_t i = 0; i < span.count; i++)
        if (measures[span.first + i].launches > 0)
            return true;
    return false;
}

static void judge_kernels(struct comparison *comparison, const struct thresholds *thresholds)
{
    for (size_t i = 0; i < comparison->series->track_count; i++) {
        const struct track *track = comparison->series->tracks[i];
        if (!is_launched(track->measures, comparison->base) &&
            !is_launched(track->measures, comparison->fresh))
            continue;

        struct verdict_row *row = APPEND(comparison->rows, comparison->row_count);
        row->track = track;
        row->change = change_judge(track->measures, comparison->base, comparison->fresh,
                                   total_threshold_of(thresholds, track));
        /* An autotuner's trial, say: in a minority of the runs of either side. */
        if (row->change.before.launches == 0 && row->change.after.launches == 0)
            row->change.outcome = OUTCOME_MINOR;
    }
}

/* Unless the total has a threshold of its own, a kernel that keeps to its own cannot break it. */
static void judge_total(struct comparison *comparison, const struct thresholds *thresholds)
{
    struct measure *total = total_create(comparison->series->run_count);
    double allowed_ns = 0;
    double base_ns = 0;

    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct change *change = &comparison->rows[i].change;
        const struct measure *measures = comparison->rows[i].track->measures;
        if (isinf(change->threshold) || isnan(change->before_ns + change->after_ns))
            continue;
        total_add(total, measures, comparison->base, &change->before);
        total_add(total, measures, comparison->fresh, &change->after);
        base_ns += change->before.typical.time_ns;
        allowed_ns +=
            change->before.typical.time_ns *
            fmax(total_threshold_of(thresholds, comparison->rows[i].track), thresholds->kernel);
    }

    double threshold = isnan(thresholds->total)
                           ? fmax(quantity_ratio(allowed_ns, base_ns), thresholds->kernel)
                           : thresholds->total;
    struct change *change = &comparison->total.change;
    *change = change_judge(total, comparison->base, comparison->fresh, threshold);
    if (change->outcome == OUTCOME_NEW || change->outcome == OUTCOME_VANISHED)
        change->outcome = OUTCOME_NO_DATA;
    if (change->before.launches == 0)
        change->before_ns = NAN;
    if (change->after.launches == 0)
        change->after_ns = NAN;
    comparison->total.share = 1;
    change_add_clock_remark(&comparison->total.remark, change);
    free(total);
}

/* A kernel that has no time on either side is weighed by its launches. */
static void weigh(struct comparison *comparison)
{
    double before_ns = 0;
    double after_ns = 0;
    double launches = 0;

    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct change *change = &comparison->rows[i].change;
        if (change->outcome == OUTCOME_IGNORED)
            continue;
        before_ns = totals_sum(before_ns, change->before.whole.time_ns);
        after_ns = totals_sum(after_ns, change->after.whole.time_ns);
        launches += change->after.launches;
    }
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct verdict_row *row = &comparison->rows[i];
        const struct change *change = &row->change;
        row->share = fmax(quantity_ratio(change->before.whole.time_ns, before_ns),
                          quantity_ratio(change->after.whole.time_ns, after_ns));
        if (isnan(change->after_ns) && !(change->before_ns > 0))
            row->share = quantity_ratio(change->after.launches, launches);
    }
}

static void settle(struct verdict_row *row, const struct thresholds *thresholds)
{
    enum outcome *outcome = &row->change.outcome;
    const struct track *track = row->track;
    bool is_listed =
        *outcome == OUTCOME_NEW || *outcome == OUTCOME_VANISHED || *outcome == OUTCOME_IGNORED;

    if (!is_listed && row->share < thresholds->min_share &&
        !thresholds_rule(thresholds, track->short_name, track->name))
        *outcome = OUTCOME_MINOR;
    if (*outcome == OUTCOME_SLOWER || *outcome == OUTCOME_FASTER)
        row->remark = change_causes(&row->change);
    if (*outcome != OUTCOME_MINOR && *outcome != OUTCOME_IGNORED)
        change_add_clock_remark(&row->remark, &row->change);
    if (track->former_name)
        text_append(&row->remark, "; ", "formerly %s", track->former_name);
    if (track->is_tagged && *outcome < OUTCOME_SAME)
        text_append(&row->remark, "; ", "in full: %s", track->name);
}

static int row_compare(const void *left, const void *right)
{
    const struct verdict_row *first = left;
    const struct verdict_row *second = right;
    int order = (int)first->change.outcome - (int)second->change.outcome;

    if (order == 0 && first->change.outcome < OUTCOME_SAME)
        order = totals_order(fabs(first->change.after_ns - first->change.before_ns),
                             fabs(second->change.after_ns - second->change.before_ns));
    if (order == 0)
        order = totals_order(first->share, second->share);
    return order ? order : strcmp(first->track->keys[0], second->track->keys[0]);
}

void comparison_judge(struct comparison *comparison, const struct thresholds *thresholds)
{
    judge_kernels(comparison, thresholds);
    judge_total(comparison, thresholds);
    weigh(comparison);
    for (size_t i = 0; i < comparison->row_count; i++) {
        settle(&comparison->rows[i], thresholds);
        comparison->counts[comparison->rows[i].change.outcome]++;
    }
    if (comparison->rows)
        qsort(comparison->rows, comparison->row_count, sizeof *comparison->rows, row_compare);
    comparison_check(comparison, thresholds);
}

char *comparison_headline(const struct comparison *comparison)
{
    size_t slower = comparison->counts[OUTCOME_SLOWER];
    bool is_total_slower = comparison->total.change.outcome == OUTCOME_SLOWER;

    if (comparison->verdict == VERDICT_UNDECIDED)
        return text_copy("Undecided: these runs cannot show that nothing got slower.");
    if (comparison->verdict == VERDICT_PASSED)
        return text_copy("No regression.");
    if (slower == 0)
        return text_copy("Regression: all kernels together are slower.");
    return text_format("Regression: %zu kernel%s slower%s.", slower, slower == 1 ? " is" : "s are",
                       is_total_slower ? ", and so is the total" : "");
}

void comparison_release(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->row_count; i++)
        free(comparison->rows[i].remark);
    free(comparison->rows);
    free(comparison->total.remark);
    sentences_release(&comparison->warnings);
    sentences_release(&comparison->obstacles);
}
