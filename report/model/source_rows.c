#include "report/model/derived.h"
#include "report/model/inference.h"
#include "report/model/notes.h"
#include "report/model/shapes.h"
#include "report/model/source.h"
#include "report/model/totals.h"
#include "report/model/work.h"
#include "report/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct sample *source_read_sample(struct sample *sample, const struct source *source,
                                  const struct attachments *attached)
{
    size_t count = attachments_value_count(attached);

    if (count == 0)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(sample->values); i++)
        sample->values[i] = NAN;
    for (size_t i = 0; i < count; i++) {
        struct record_value value = attachments_value(attached, i);
        int place = source->counter_places[value.counter];
        if (place >= 0)
            sample->values[place] = value.value;
    }
    if (sample->values[COUNTER_DURATION_NS] < 1)
        sample->values[COUNTER_DURATION_NS] = NAN;
    return sample;
}

static struct times read_times(const struct profile_row *row)
{
    const struct record_times *record = &row->record.times;
    struct times times = {
        /* A snapshot can hold the time of a launch that its count has yet to see. */
        .launches = fmax((double)record->launches, (double)record->timed_launches),
        .graph_launches = (double)row->record.graph_launches,
        .min_ns = NAN,
        .max_ns = NAN,
    };

    if (record->timed_launches == 0)
        return times;
    times.timed_launches = (double)record->timed_launches;
    times.event_launches = fmin((double)record->event_launches, times.timed_launches);
    times.overlapped_launches = (double)row->record.overlapped_launches;
    times.total_ns = (double)record->timed_ns + record->estimated_ns;
    times.estimated_ns = record->estimated_ns;
    times.error_ns = record->estimate_error_ns;
    times.min_ns = (double)record->min_ns;
    times.max_ns = (double)record->max_ns;
    times.spread.count = attachments_durations(&row->attached, times.spread.durations_ns);
    if (times.spread.count == 0)
        times.spread =
            (struct spread){{(float)((double)record->timed_ns / times.timed_launches)}, 1};
    return times;
}

static uint32_t read_notes(const struct profile *profile, const struct record_row *record)
{
    bool is_thinned = profile->run.flags & (RUN_THINNED | RUN_YIELDED);
    uint32_t notes = 0;

    if (record->flags & ROW_FOLDED)
        notes |= 1U << NOTE_FOLDED;
    if (record->flags & ROW_COUNTED_BY_TRACE && (is_thinned || profile->run.sampled_launches))
        notes |= 1U << NOTE_COUNTED_BY_TRACE;
    if (record->flags & ROW_STARTED_EARLY)
        notes |= 1U << NOTE_STARTED_EARLY;
    if (record->sm_count)
        notes |= 1U << NOTE_PARTITION;
    if (record->times.event_launches)
        notes |= 1U << NOTE_EVENT_TIME;
    if (record->times.estimated_ns > 0 && (is_thinned || record->times.event_launches))
        notes |= 1U << NOTE_ESTIMATED;
    return notes;
}

static bool launches_work(const struct profile *profile, const struct record_row *record)
{
    return profile->kernels[record->kernel].code_flags & CODE_LAUNCHES;
}

static uint32_t read_reason(const struct profile *profile, const struct record_row *record)
{
    if (launches_work(profile, record) && record->reason == REASON_NONE)
        return REASON_PARENT;
    if (record->reason == REASON_LIGHT_MODE && record->times.timed_launches == 0)
        return REASON_NO_EVENTS;
    return record->reason ? record->reason : profile->run.timing_reason;
}

static void note_l2_clock(struct device *device, const struct kernel *row)
{
    double duration_ns = kernel_counter(row, COUNTER_DURATION_NS);
    double clock_hz = kernel_counter(row, COUNTER_L2_CLOCK_HZ);

    if (duration_ns > device->longest_sample_ns && clock_hz > 0) {
        device->longest_sample_ns = duration_ns;
        device->l2_clock_hz = clock_hz;
    }
}

static const struct record_call *call_of(struct source *source, const struct record_row *record)
{
    if (record->call == 0 || record->flags & ROW_FOLDED)
        return NULL;

    const struct record_call *call = &source->profile->calls[record->call - 1];
    void **slot =
        map_slot(&source->report->calls, call, offsetof(struct record_call, fewest_kernels));
    if (!*slot)
        *slot = memcpy(memory_zeroed(1, sizeof *call), call, sizeof *call);
    return *slot;
}

/* The row owns its sample. */
static void read_row(struct kernel *row, struct source *source, const struct profile_row *recorded)
{
    const struct record_row *record = &recorded->record;
    struct sample sample = {
        .cache_state = record->cache_state <= CACHE_COLD ? record->cache_state : CACHE_UNSAMPLED,
        .flags = record->flags & (ROW_TENSOR_SETTLED | ROW_UNROLLED),
    };

    *row = (struct kernel){
        .function = source->functions[record->kernel],
        .device = source->devices[record->device],
        .shape = record->shape,
        .code = source->profile->kernels[record->kernel],
        .blocks_per_sm = record->blocks_per_sm,
        .reason = read_reason(source->profile, record),
        .sm_count = record->sm_count,
        .folded_threads = record->folded_threads,
        .first_ns = (double)record->first_ns,
        .call = call_of(source, record),
        .bus_bytes = NAN,
        .work_error = NAN,
        .times = read_times(recorded),
        .notes = read_notes(source->profile, record),
    };
    if (!launches_work(source->profile, record) &&
        source_read_sample(&sample, source, &recorded->attached))
        row->sample = memcpy(memory_checked(malloc(sizeof sample)), &sample, sizeof sample);
    row->work = work_count(row);
    note_l2_clock(source->devices[record->device], row);
}

/* The rows that have launches, by kernel; within a kernel, those with the surest times first. */
struct order {
    const struct profile *profile;
    struct kernel *rows;
    struct kernel **items;
    size_t count;
};

static const struct record_row *record_of(const struct order *order, const struct kernel *row)
{
    return &order->profile->rows[row - order->rows].record;
}

static int kernel_order(const struct order *order, const struct kernel *first,
                        const struct kernel *second)
{
    if (first->function != second->function)
        return first->function->index < second->function->index ? -1 : 1;

    int result = totals_order(record_of(order, second)->device, record_of(order, first)->device);
    return result ? result : totals_order(first->sm_count, second->sm_count);
}

static int row_compare(const void *left, const void *right, void *order)
{
    const struct kernel *first = *(struct kernel *const *)left;
    const struct kernel *second = *(struct kernel *const *)right;
    int result = kernel_order(order, first, second);

    if (result == 0)
        result = totals_order(first->times.timed_launches, second->times.timed_launches);
    return result ? result : (first > second) - (first < second);
}

static size_t count_of_kernel(const struct order *order, size_t first)
{
    size_t end = first + 1;

    while (end < order->count && kernel_order(order, order->items[first], order->items[end]) == 0)
        end++;
    return end - first;
}

/* The row stands for these recorded ones. */
static void add_row(struct source *source, struct row_index *index, const struct order *order,
                    const struct kernel *row, struct kernel *const *parts, size_t count)
{
    struct kernel *kernel = rows_add(index, source->report, row);
    uint32_t gpu = record_of(order, parts[0])->device;
    double time_ns = row->times.timed_launches > 0 || isnan(rows_typical_ns(kernel))
                         ? rows_recorded_ns(row)
                         : row->times.launches * rows_typical_ns(kernel);

    source->kernel_ns[gpu] = totals_sum(source->kernel_ns[gpu], time_ns);
    source->process->kernel_ns = totals_sum(source->process->kernel_ns, time_ns);
    source->process->launches += row->times.launches;
    for (size_t i = 0; i < count; i++) {
        double share = rows_recorded_ns(parts[i]) / rows_recorded_ns(row);
        if (!(share >= 0 && share <= 1))
            share = parts[i]->times.launches / row->times.launches;
        source->kernels[parts[i] - order->rows] = kernel;
        source->shares[parts[i] - order->rows] =
            (struct row_share){share * row->times.launches, share * time_ns};
    }
}

/* So does a kernel that has spent most of its time in the row for shapes past the limit. */
static bool changes_shape(const struct order *order, struct kernel *const *rows, size_t count)
{
    double folded_lead_ns = 0;

    for (size_t i = 0; i < count; i++) {
        uint32_t flags = record_of(order, rows[i])->flags;
        if (flags & ROW_SHAPE_CHANGES)
            return true;
        folded_lead_ns += (flags & ROW_FOLDED ? 1 : -1) * fmax(rows_recorded_ns(rows[i]), 0);
    }
    return folded_lead_ns > 0;
}

static void add_kernel(struct source *source, struct row_index *index, const struct order *order,
                       struct kernel *const *rows, size_t count)
{
    if (count > 1 && changes_shape(order, rows, count)) {
        struct sample sample;
        struct kernel whole = shapes_join(rows, count, &sample);
        add_row(source, index, order, &whole, rows, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        add_row(source, index, order, rows[i], &rows[i], 1);
}

void source_add_rows(struct source *source, struct row_index *index)
{
    const struct profile *profile = source->profile;
    struct order order = {profile, memory_zeroed(profile->row_count, sizeof *order.rows),
                          memory_zeroed(profile->row_count, sizeof(void *)), 0};

    for (size_t i = 0; i < profile->row_count; i++) {
        read_row(&order.rows[i], source, &profile->rows[i]);
        if (order.rows[i].times.launches > 0)
            order.items[order.count++] = &order.rows[i];
    }
    qsort_r(order.items, order.count, sizeof(void *), row_compare, &order);
    for (size_t first = 0, count; first < order.count; first += count) {
        count = count_of_kernel(&order, first);
        inference_fill(order.items + first, count);
    }
    derived_read(order.rows, profile);
    for (size_t first = 0, count; first < order.count; first += count) {
        count = count_of_kernel(&order, first);
        add_kernel(source, index, &order, order.items + first, count);
    }
    for (size_t i = 0; i < profile->row_count; i++)
        free(order.rows[i].sample);
    free(order.items);
    free(order.rows);
}
