/* The table as the records of a profile. It makes no CUDA call: at exit the driver may be gone. */
#include "preload/calls/calls.h"
#include "preload/stack/stack.h"
#include "preload/table/internal.h"

#include <math.h>

/* What a launch and a graph's node pay for a CUPTI that is attached and idle. */
#define PARKED_LAUNCH_COST_NS 900.0
#define PARKED_NODE_COST_NS 300.0

/* Names, kernels, cubins and ranges are written when a record first refers to them. */
struct writing {
    struct profile_builder *builder;
    bool is_last;
    double total_ns;
    uint32_t devices, counters, cubins, kernels, rows, ranges, transfers, calls;
};

static void write_run(struct writing *writing, struct record_run run)
{
    double tracing_ns = (double)tallies.traced_work * TRACED_LAUNCH_COST_NS;

    FOR_EACH_FAMILY(family) {
        FOR_EACH_ROW(row, family) {
            double untimed =
                1 - (double)row->times.timed / (double)(row->launches + !row->launches);
            if (tallies.parked_for && tallies.flags & RUN_THINNED && untimed > 0)
                tracing_ns +=
                    untimed * (double)row->graph_launches * PARKED_NODE_COST_NS +
                    untimed * (double)(row->launches - row->graph_launches) * PARKED_LAUNCH_COST_NS;
            writing->total_ns += row_facts(row).duration_ns * (double)row->launches;
        }
    }
    run.flags |= tallies.flags | RUN_TRANSFERS;
    run.cupti_version = tallies.cupti_version;
    run.timing_reason = tallies.timing_reason;
    run.traced_launches = tallies.traced_launches;
    run.missed_launches = tallies.missed_launches;
    run.dropped_records = tallies.dropped_records;
    run.folded_launches = tallies.folded_launches;
    run.yielded_ns = tallies.yielded_ns;
    run.setup_ns = tallies.setup_ns;
    run.sampling_ns = tallies.sampling_ns;
    run.tracing_ns = (uint64_t)tracing_ns;
    run.sampled_launches = tallies.sampled_launches;
    run.replayed_launches = tallies.replayed_launches;
    run.visits = (uint16_t)tallies.visits;
    run.parked_for = (uint16_t)tallies.parked_for;
    run.events_ns = tallies.events_ns;
    run.longest_hold_ns = tallies.longest_hold_ns;
    run.taken_out_ns = tallies.taken_out_ns;
    profile_builder_add(writing->builder, RECORD_RUN, &run, sizeof run);
}

/* A launch that was not traced, or was sampled, shows only on the host's clock. */
static uint64_t span_ns(const struct device_entry *entry)
{
    uint64_t first_ns = entry->timeline.first_ns;
    uint64_t last_ns = entry->timeline.last_ns;
    uint64_t offset_ns = tallies.trace_offset_ns;

    if (!first_ns)
        return 0;
    if (offset_ns && entry->device.held_ns && entry->device.first_hold_ns + offset_ns < first_ns)
        first_ns = entry->device.first_hold_ns + offset_ns;
    if (offset_ns && tallies.flags & (RUN_THINNED | RUN_YIELDED) &&
        entry->last_launch_ns + offset_ns > last_ns)
        last_ns = entry->last_launch_ns + offset_ns;
    return last_ns - first_ns;
}

static void write_device(struct writing *writing, struct device_entry *entry,
                         const char *calibration)
{
    struct profile_builder *builder = writing->builder;
    struct record_device record = entry->device.facts;
    const struct plan *plan = entry->device.plan;
    const double *peaks = entry->device.peaks;

    entry->written_as = writing->devices++;
    entry->first_counter_written_as = writing->counters;
    record.name = profile_builder_string(builder, entry->device.name);
    record.chip = profile_builder_string(builder, plan ? plan->chip : NULL);
    record.calibration = profile_builder_string(builder, calibration);
    record.span_ns = span_ns(entry);
    record.profiler_ns = entry->device.held_ns;
    record.overlap_ns = (uint64_t)(entry->timeline.settled_overlap_ns +
                                   entry->timeline.stretch_overlap_ns * stretch_scale() + 0.5);
    profile_builder_add(builder, RECORD_DEVICE, &record, sizeof record);
    transfers_write(builder, entry, &writing->transfers);
    for (size_t i = 0; plan && i < plan->count; i++, writing->counters++) {
        struct record_counter counter = {
            entry->written_as, profile_builder_string(builder, plan->names[i]), plan->pass_of[i]};
        profile_builder_add(builder, RECORD_COUNTER, &counter, sizeof counter);
    }
    for (size_t i = 0; plan && peaks && i < plan->peak_count; i++) {
        if (!(peaks[i] > 0))
            continue;
        struct record_peak peak = {entry->written_as,
                                   profile_builder_string(builder, plan->peaks[i]), peaks[i]};
        profile_builder_add(builder, RECORD_PEAK, &peak, sizeof peak);
    }
}

static void mark_unwritten(void)
{
    for (struct name *name = table.names; name; name = name->hh.next)
        name->written_as = name->first_kernel = PROFILE_NONE;
    for (struct kernel *kernel = table.kernels; kernel; kernel = kernel->next) {
        kernel->written_as = PROFILE_NONE;
        if (kernel->code.cubin)
            kernel->code.cubin->written_as = PROFILE_NONE;
    }
    for (struct range *range = table.ranges; range; range = range->hh.next)
        range->written_as = PROFILE_NONE;
}

uint32_t name_write(struct profile_builder *builder, const char *text)
{
    struct name *name = text ? name_find(text) : NULL;

    if (name && name->written_as == PROFILE_NONE)
        name->written_as = profile_builder_string(builder, text);
    return name ? name->written_as : profile_builder_string(builder, text);
}

static uint32_t write_cubin(struct writing *writing, struct kept_cubin *cubin)
{
    if (!cubin || !writing->is_last)
        return PROFILE_NONE;
    if (cubin->written_as == PROFILE_NONE) {
        profile_builder_add(writing->builder, RECORD_CUBIN, cubin->image, cubin->size);
        cubin->written_as = writing->cubins++;
    }
    return cubin->written_as;
}

static uint32_t write_kernel(struct writing *writing, struct kernel *kernel)
{
    struct record_kernel record = kernel->facts;

    if (kernel->written_as != PROFILE_NONE)
        return kernel->written_as;
    record.name = name_write(writing->builder, kernel->name);
    record.loaded_from = name_write(writing->builder, kernel->origin ? kernel->origin->file : NULL);
    record.code_flags = kernel->code.flags & SCAN_STORED_FLAGS;
    if (kernel->code.half_mix)
        memcpy(record.half_mix, kernel->code.half_mix, sizeof record.half_mix);
    record.cubin = write_cubin(writing, kernel->code.cubin);
    profile_builder_add(writing->builder, RECORD_KERNEL, &record, sizeof record);
    struct name *name = name_find(kernel->name);
    if (name && name->first_kernel == PROFILE_NONE)
        name->first_kernel = writing->kernels;
    return kernel->written_as = writing->kernels++;
}

static void write_values(struct profile_builder *builder, const struct device *device,
                         const struct samples *samples)
{
    struct record_value values[PROFILE_MAX_COUNTERS];
    uint32_t first = table.devices[device->facts.ordinal]->first_counter_written_as;
    size_t count = 0;

    for (uint32_t i = 0; samples->values && i < device->plan->count; i++)
        if (!isnan(samples->values[i]))
            values[count++] = (struct record_value){first + i, 0, samples->values[i]};
    if (count)
        profile_builder_add(builder, RECORD_VALUES, values, count * sizeof *values);
}

static enum reason reason_of(const struct writing *writing, const struct row_facts *facts)
{
    enum reason reason = facts->row->reason;

    if (facts->is_complete)
        return REASON_NONE;
    if (row_shapes(facts->row)->keep_changing &&
        (!reason || reason == REASON_MINOR || reason == REASON_FEW_LAUNCHES ||
         reason == REASON_REPLAY_UNSAFE))
        return REASON_SHAPE_CHANGES;
    /* It was minor when it was last ranked, and the program ended before the next ranking. */
    if (reason == REASON_MINOR &&
        facts->duration_ns * (double)facts->launches > writing->total_ns / 50)
        return REASON_FEW_LAUNCHES;
    return reason ? reason : REASON_FEW_LAUNCHES;
}

static void write_row(struct writing *writing, struct row *row)
{
    const struct family *family = row->family;
    const struct row_facts facts = row_facts(row);
    float durations[PROFILE_MAX_DURATIONS];
    size_t duration_count = times_quantiles(&row->times, durations);
    const struct record_row record = {
        .kernel = write_kernel(writing, family->key.kernel),
        .device = table.devices[family->key.device->facts.ordinal]->written_as,
        .shape = family->key.shape,
        .flags = facts.flags | (samples_tensor_settled(row) ? ROW_TENSOR_SETTLED : 0) |
                 (family->shapes->keep_changing ? ROW_SHAPE_CHANGES : 0),
        .reason = reason_of(writing, &facts),
        .cache_state = row->samples.cache_state,
        .blocks_per_sm = family->blocks_per_sm,
        .graph_launches = row->graph_launches,
        .overlapped_launches = row->overlapped_launches,
        .times = times_summary(&row->times, row->launches),
        .call = family->key.call <= writing->calls ? family->key.call : 0,
        .sm_count = family->key.sm_count,
        .first_ns = row->first_ns - tallies.loaded_ns,
        .folded_threads = row->folded_threads,
    };

    profile_builder_add(writing->builder, RECORD_ROW, &record, sizeof record);
    if (duration_count)
        profile_builder_add(writing->builder, RECORD_DURATIONS, durations,
                            duration_count * sizeof *durations);
    write_values(writing->builder, family->key.device, &row->samples);
    row->written_as = writing->rows++;
}

static void write_graphs(struct profile_builder *builder)
{
    for (const struct graph_totals *totals = table.graph_totals; totals; totals = totals->next) {
        struct record_graph record = totals->record;
        if (record.launches == 0)
            continue;
        record.device = table.devices[totals->device->facts.ordinal]->written_as;
        record.reason = totals->reason;
        if (!record.timed_ns ||
            (record.obstacle == OBSTACLE_CONDITIONAL && totals != totals_of_only_conditional()))
            record.timed_launches = record.timed_ns = 0;
        if (record.timed_launches > record.launches)
            record.launches = record.timed_launches;
        profile_builder_add(builder, RECORD_GRAPH, &record, sizeof record);
        write_values(builder, totals->device, &totals->samples);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): ranges nest only as deep as a thread's stack of them.
static uint32_t write_range(struct writing *writing, struct range *range)
{
    if (!range || range->written_as != PROFILE_NONE)
        return range ? range->written_as : PROFILE_NONE;
    struct record_range record = {.parent = write_range(writing, range->key.parent)};
    record.name = profile_builder_string(writing->builder, range->key.name);
    profile_builder_add(writing->builder, RECORD_RANGE, &record, sizeof record);
    return range->written_as = writing->ranges++;
}

static void write_range_uses(struct writing *writing)
{
    for (const struct range_use *use = table.range_uses; use; use = use->hh.next) {
        if (use->launches == 0)
            continue;
        const struct record_range_use record = {write_range(writing, use->key.range),
                                                row_current(use->key.row)->written_as,
                                                use->launches};
        profile_builder_add(writing->builder, RECORD_RANGE_USE, &record, sizeof record);
    }
}

static void write_last_launches(struct profile_builder *builder)
{
    uint32_t numbers[LAST_LAUNCHES];
    size_t count = 0;

    for (unsigned i = 0; i < LAST_LAUNCHES; i++) {
        struct row *row = table.last_launches[(table.last_launch_count + i) % LAST_LAUNCHES];
        if (row && row_current(row)->launches)
            numbers[count++] = row_current(row)->written_as;
    }
    profile_builder_add(builder, RECORD_LAST_LAUNCHES, numbers, count * sizeof *numbers);
}

void table_write(struct profile_builder *builder, struct record_run run, bool is_last,
                 const char *const calibrations[PROFILE_MAX_DEVICES])
{
    uint32_t stack_count = stacks_write(builder);
    struct writing writing = {
        .builder = builder, .is_last = is_last, .calls = calls_write(builder)};
    LOCKED(table.lock);

    counts_collect();
    mark_unwritten();
    write_run(&writing, run);
    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++)
        if (table.devices[i])
            write_device(&writing, table.devices[i], calibrations[i]);
    FOR_EACH_FAMILY(family)
        FOR_EACH_ROW(row, family)
            if (row->launches)
                write_row(&writing, row);
    write_graphs(builder);
    write_range_uses(&writing);
    write_last_launches(builder);
    callers_write(builder, stack_count);
    if (is_last) {
        spans_write(builder, stack_count);
        stalls_write(builder);
    }
}
