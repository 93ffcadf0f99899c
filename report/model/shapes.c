#include "report/model/shapes.h"

#include "report/model/notes.h"
#include "report/model/rows.h"
#include "report/model/totals.h"
#include "report/model/work.h"
#include "report/util/memory.h"

#include <math.h>
#include <stdlib.h>

struct point {
    double duration_ns;
    double launches;
};

static int point_compare(const void *left, const void *right)
{
    return totals_order(((const struct point *)right)->duration_ns,
                        ((const struct point *)left)->duration_ns);
}

/* The launches are those of the rows that have a time. */
static struct spread joint_spread(struct kernel *const *rows, size_t count, double launches)
{
    struct point *points = memory_zeroed(count * PROFILE_MAX_DURATIONS, sizeof *points);
    struct spread spread = {0};
    size_t point_count = 0;
    double passed = 0;

    for (size_t i = 0; i < count; i++) {
        const struct times *times = &rows[i]->times;
        for (size_t k = 0; k < times->spread.count; k++)
            points[point_count++] = (struct point){times->spread.durations_ns[k],
                                                   times->launches / (double)times->spread.count};
        if (times->spread.count == 0 && !isnan(rows_recorded_ns(rows[i])))
            points[point_count++] =
                (struct point){rows_recorded_ns(rows[i]) / times->launches, times->launches};
    }
    qsort(points, point_count, sizeof *points, point_compare);
    for (size_t i = 0; i < point_count; i++) {
        passed += points[i].launches;
        while (spread.count < PROFILE_MAX_DURATIONS &&
               ((double)spread.count + 0.5) * launches < passed * PROFILE_MAX_DURATIONS)
            spread.durations_ns[spread.count++] = (float)points[i].duration_ns;
    }
    free(points);
    return spread;
}

static struct times joint_times(struct kernel *const *rows, size_t count)
{
    struct times sum = {.min_ns = NAN, .max_ns = NAN};
    double timeless = 0;

    for (size_t i = 0; i < count; i++) {
        const struct times *times = &rows[i]->times;
        double total_ns = fmax(rows_recorded_ns(rows[i]), 0);
        sum.launches += times->launches;
        sum.graph_launches += times->graph_launches;
        sum.timed_launches += times->timed_launches;
        sum.event_launches += times->event_launches;
        sum.overlapped_launches += times->overlapped_launches;
        sum.total_ns += total_ns;
        sum.estimated_ns += times->timed_launches > 0 ? times->estimated_ns : total_ns;
        sum.error_ns = hypot(sum.error_ns, times->error_ns + times->inferred_error_ns);
        sum.min_ns = fmin(sum.min_ns, times->min_ns);
        sum.max_ns = fmax(sum.max_ns, times->max_ns);
        timeless += isnan(rows_recorded_ns(rows[i])) ? times->launches : 0;
    }
    if (timeless < sum.launches) {
        double rest_ns = timeless * sum.total_ns / (sum.launches - timeless);
        sum.total_ns += rest_ns;
        sum.estimated_ns += rest_ns;
        sum.error_ns = hypot(sum.error_ns, rest_ns);
        sum.spread = joint_spread(rows, count, sum.launches - timeless);
    }
    return sum;
}

/* Most reasons say only why one shape has no counters, which is so for nearly all of them. */
static uint32_t joint_reason(struct kernel *const *rows, size_t count)
{
    const uint32_t of_one_shape = 1U << REASON_NONE | 1U << REASON_SHAPE_CHANGES |
                                  1U << REASON_FOLDED | 1U << REASON_MINOR |
                                  1U << REASON_FEW_LAUNCHES | 1U << REASON_NO_EVENTS;
    bool all_agree = true;

    for (size_t i = 0; i < count; i++) {
        if (rows[i]->reason >= 32 || !(of_one_shape >> rows[i]->reason & 1))
            return rows[i]->reason;
        all_agree = all_agree && rows[i]->reason == rows[0]->reason;
    }
    return all_agree ? rows[0]->reason : REASON_SHAPE_CHANGES;
}

/* Samples of like shapes agree with each other, even where they stand badly for the rest. */
static double distance_from_code(const struct kernel *whole)
{
    double counted = whole->work.bytes[LEVEL_REQUESTED];
    double outside = fmax(whole->derived.bytes.low - counted, counted - whole->derived.bytes.high);

    return whole->derived.from == WORK_CODE && outside > 0 && counted > 0 ? outside / counted : NAN;
}

double shapes_row_threads(const struct kernel *row)
{
    return row->folded_threads > 0 ? row->folded_threads / row->times.launches
                                   : kernel_threads(row);
}

/* Rows that differ only in their arguments have one shape. */
static double count_shapes(struct kernel *const *rows, size_t count)
{
    struct map seen = {0};
    double shapes = 0;

    for (size_t i = 0; i < count; i++) {
        const struct {
            struct launch_shape shape;
            const void *call;
        } key = {rows[i]->shape, rows[i]->call};
        void **slot = map_slot(&seen, &key, sizeof key);
        shapes += !*slot;
        *slot = rows[i];
    }
    map_release(&seen, NULL);
    return shapes;
}

struct kernel shapes_join(struct kernel *const *rows, size_t count, struct sample *sample)
{
    const struct kernel *heaviest = rows[0];

    for (size_t i = 1; i < count; i++)
        if (rows_recorded_ns(rows[i]) > rows_recorded_ns(heaviest))
            heaviest = rows[i];

    struct kernel whole = *heaviest;
    whole.shape = (struct launch_shape){0};
    whole.blocks_per_sm = PROFILE_NONE;
    whole.times = joint_times(rows, count);
    whole.derived = shapes_join_derived(rows, count, whole.times.launches);
    whole.reason = joint_reason(rows, count);
    whole.shape_count = count_shapes(rows, count);
    whole.bus_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const struct kernel *row = rows[i];
        whole.notes |= row->notes;
        whole.bus_bytes += row->bus_bytes * row->times.launches / whole.times.launches;
        whole.first_ns = row->first_ns > 0 ? fmin(whole.first_ns, row->first_ns) : whole.first_ns;
    }
    whole.notes = (whole.notes | 1U << NOTE_MANY_SHAPES) & ~(1U << NOTE_FOLDED);
    if (whole.times.timed_launches > 0 && whole.times.estimated_ns > 0)
        whole.notes |= 1U << NOTE_ESTIMATED;
    shapes_join_samples(&whole, rows, count, sample);
    whole.work = work_count(&whole);
    whole.work_error = fmax(whole.work_error, distance_from_code(&whole));
    return whole;
}
