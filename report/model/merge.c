#include "report/model/merge.h"

#include "report/model/calibration.h"
#include "report/model/findings.h"
#include "report/model/notes.h"
#include "report/model/reasons.h"
#include "report/model/run.h"
#include "report/model/totals.h"
#include "report/model/work.h"
#include "report/util/memory.h"
#include "report/util/quantity.h"

#include <math.h>
#include <stdlib.h>

/* A profile, and what its numbered records have become in the report. */
struct source {
    const struct profile *profile;
    struct device *devices[PROFILE_MAX_DEVICES];
    double kernel_ns[PROFILE_MAX_DEVICES];
    int *counter_places;
    const struct function **functions;
    struct kernel **kernels;
};

static struct device *device_of(struct report *report, const struct profile *profile,
                                const struct record_device *record)
{
    for (size_t i = 0; i < report->device_count; i++)
        if (device_is_like(report->devices[i], profile, record))
            return report->devices[i];

    struct device *device = device_create(profile, record);
    device->index = report->device_count;
    *APPEND(report->devices, report->device_count) = device;
    return device;
}

static void add_devices(struct report *report, struct source *source)
{
    const struct profile *profile = source->profile;

    for (size_t i = 0; i < profile->device_count; i++) {
        source->devices[i] = device_of(report, profile, &profile->devices[i]);
        source->kernel_ns[i] = NAN;
        device_complete(source->devices[i], profile, &profile->devices[i]);
    }
    for (size_t i = 0; i < profile->counter_count; i++) {
        const struct record_counter *counter = &profile->counters[i];
        source->counter_places[i] = device_add_counter(source->devices[counter->device],
                                                       profile_string(profile, counter->name));
    }
    for (size_t i = 0; i < profile->peak_count; i++) {
        const struct record_peak *peak = &profile->peaks[i];
        device_add_peak(source->devices[peak->device], profile_string(profile, peak->name),
                        peak->per_cycle);
    }
}

/* Returns the sample, or NULL if there are no counters. */
static struct sample *read_sample(struct sample *sample, const struct source *source,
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
    if (record->times.event_launches)
        notes |= 1U << NOTE_EVENT_TIME;
    if (record->times.estimated_ns > 0 && (is_thinned || record->times.event_launches))
        notes |= 1U << NOTE_ESTIMATED;
    return notes;
}

static uint32_t read_reason(const struct profile *profile, const struct record_row *record)
{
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

static struct kernel *add_row(struct merge *merge, struct source *source, struct process *process,
                              const struct profile_row *recorded)
{
    const struct record_row *record = &recorded->record;
    struct sample sample;
    struct kernel row = {
        .function = source->functions[record->kernel],
        .device = source->devices[record->device],
        .shape = record->shape,
        .code = source->profile->kernels[record->kernel],
        .blocks_per_sm = record->blocks_per_sm,
        .sample = read_sample(&sample, source, &recorded->attached),
        .reason = read_reason(source->profile, record),
        .times = read_times(recorded),
        .notes = read_notes(source->profile, record),
    };

    if (row.times.launches == 0)
        return NULL;
    sample.cache_state = record->cache_state <= CACHE_COLD ? record->cache_state : CACHE_UNSAMPLED;
    sample.flags = record->flags & (ROW_TENSOR_SETTLED | ROW_UNROLLED);
    row.work = work_count(&row);
    note_l2_clock(source->devices[record->device], &row);

    struct kernel *kernel = rows_add(&merge->rows, &merge->report, &row);
    double time_ns = row.times.timed_launches > 0 ? row.times.total_ns
                                                  : row.times.launches * rows_typical_ns(kernel);
    source->kernel_ns[record->device] = totals_sum(source->kernel_ns[record->device], time_ns);
    process->kernel_ns = totals_sum(process->kernel_ns, time_ns);
    process->launches += row.times.launches;
    return kernel;
}

static int best_timed_first(const void *left, const void *right)
{
    const struct profile_row *first = *(const struct profile_row *const *)left;
    const struct profile_row *second = *(const struct profile_row *const *)right;
    int order = totals_order((double)first->record.times.timed_launches,
                             (double)second->record.times.timed_launches);

    return order ? order : (first > second) - (first < second);
}

/* The rows with the surest times come first, and the others are measured against them. */
static void add_rows(struct merge *merge, struct source *source, struct process *process)
{
    const struct profile *profile = source->profile;
    const struct profile_row **order = memory_zeroed(profile->row_count, sizeof(void *));

    for (size_t i = 0; i < profile->row_count; i++)
        order[i] = &profile->rows[i];
    qsort(order, profile->row_count, sizeof(void *), best_timed_first);
    for (size_t i = 0; i < profile->row_count; i++)
        source->kernels[order[i] - profile->rows] = add_row(merge, source, process, order[i]);
    free(order);
}

static void add_graph(struct report *report, const struct source *source,
                      const struct profile_graph *recorded)
{
    const struct record_graph *record = &recorded->record;
    struct sample sample = {0};
    const struct kernel whole = {
        .device = source->devices[record->device],
        .sample = read_sample(&sample, source, &recorded->attached),
    };

    *APPEND(report->graphs, report->graph_count) = (struct graph){
        .device = whole.device,
        .obstacle = reason_of_obstacle(record->obstacle),
        .kernel_nodes = record->kernel_nodes,
        .launches = (double)record->launches,
        .timed_launches = (double)record->timed_launches,
        .mean_ns = quantity_ratio((double)record->timed_ns, (double)record->timed_launches),
        .work = work_count(&whole),
        .unmeasured =
            whole.sample ? "FLOP cannot be counted for a whole graph" : reason_text(record->reason),
    };
}

static void name_last_kernels(struct process *process, const struct source *source)
{
    const struct profile *profile = source->profile;
    size_t count = profile->last_row_count;

    for (size_t i = count > LAST_KERNELS ? count - LAST_KERNELS : 0; i < count; i++)
        process->last_kernels[process->last_kernel_count++] =
            source->functions[profile->rows[profile->last_rows[i]].record.kernel];
}

void merge_add(struct merge *merge, const struct profile *profile)
{
    struct report *report = &merge->report;
    struct process *process = run_add(report, profile);
    struct source source = {
        .profile = profile,
        .counter_places = memory_zeroed(profile->counter_count, sizeof(int)),
        .functions = functions_add(&merge->functions, report, profile),
        .kernels = memory_zeroed(profile->row_count, sizeof(void *)),
    };

    add_devices(report, &source);
    add_rows(merge, &source, process);
    ranges_add(&merge->ranges, profile, source.kernels);
    name_last_kernels(process, &source);
    process->device = source.devices[0];
    for (size_t i = 0; i < profile->graph_count; i++)
        add_graph(report, &source, &profile->graphs[i]);
    for (size_t i = 0; i < profile->device_count; i++)
        run_add_activity(&report->activity, &profile->devices[i], source.kernel_ns[i]);
    free(source.counter_places);
    free(source.functions);
    free(source.kernels);
}

struct report merge_finish(struct merge *merge, enum roof_kind roof_kind)
{
    struct report *report = &merge->report;

    report->roof_kind = roof_kind;
    map_release(&merge->functions.by_mangled_name, NULL);
    rows_finish(&merge->rows);
    run_finish(report);
    for (size_t i = 0; i < report->device_count; i++)
        ceilings_finish(report->devices[i]);
    report->kernels = memory_zeroed(report->row_count, sizeof(void *));
    for (size_t i = 0; i < report->row_count; i++) {
        kernel_analyse(report->rows[i], roof_kind);
        report->kernels[report->kernel_count++] = report->rows[i];
    }
    totals_finish(report);
    ranges_finish(&merge->ranges, report);
    report_select(report, &(struct selection){0});
    findings_rank(report);
    return *report;
}
