#include "preload/output/write_rows.h"

#include "preload/cupti/plan.h"
#include "preload/sampling/samples.h"
#include "preload/table/graphs.h"
#include "preload/table/ranges.h"
#include "preload/table/threads.h"

#include <math.h>

/* Kernels, cubins and ranges are written when a record first refers to them. */
struct writing {
    struct profile_builder *builder;
    bool with_cubins;
    double total_ns;
    uint32_t cubins;
    uint32_t kernels;
    uint32_t rows;
    uint32_t ranges;
};

static void mark_unwritten(void)
{
    for (struct kernel *kernel = table.kernels; kernel; kernel = kernel->next) {
        kernel->written_as = *kernel->name_written_as = PROFILE_NONE;
        if (kernel->code.cubin)
            kernel->code.cubin->written_as = PROFILE_NONE;
    }
    for (struct range *range = ranges; range; range = range->hh.next)
        range->written_as = PROFILE_NONE;
}

static uint32_t write_cubin(struct writing *writing, struct kept_cubin *cubin)
{
    if (!cubin || !writing->with_cubins)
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
    if (*kernel->name_written_as == PROFILE_NONE)
        *kernel->name_written_as = profile_builder_string(writing->builder, kernel->name);
    record.name = *kernel->name_written_as;
    record.code_flags = kernel->code.flags & SCAN_STORED_FLAGS;
    if (kernel->code.half_mix)
        memcpy(record.half_mix, kernel->code.half_mix, sizeof record.half_mix);
    record.cubin = write_cubin(writing, kernel->code.cubin);
    profile_builder_add(writing->builder, RECORD_KERNEL, &record, sizeof record);
    return kernel->written_as = writing->kernels++;
}

static void write_values(struct profile_builder *builder, const struct device *device,
                         const struct samples *samples)
{
    struct record_value values[PROFILE_MAX_COUNTERS];
    size_t count = 0;

    for (uint32_t i = 0; samples->values && i < device->plan->count; i++)
        if (!isnan(samples->values[i]))
            values[count++] =
                (struct record_value){device->first_counter_written_as + i, 0, samples->values[i]};
    if (count)
        profile_builder_add(builder, RECORD_VALUES, values, count * sizeof *values);
}

static double weight_ns(const struct row *row)
{
    return samples_best_duration_ns(row) * (double)row->launches;
}

static enum reason reason_of(const struct writing *writing, const struct row *row)
{
    if (samples_complete(row))
        return REASON_NONE;
    /* It was minor when it was last ranked, and the program ended before the next ranking. */
    if (row->samples.reason == REASON_MINOR && weight_ns(row) > writing->total_ns / 50)
        return REASON_FEW_LAUNCHES;
    return row->samples.reason ? row->samples.reason : REASON_FEW_LAUNCHES;
}

static void write_row(struct writing *writing, struct row *row)
{
    const struct family *family = row->family;
    float durations[PROFILE_MAX_DURATIONS];
    size_t duration_count = times_quantiles(&row->times, durations);
    const struct record_row record = {
        .kernel = write_kernel(writing, family->key.kernel),
        .device = family->key.device->written_as,
        .shape = family->key.shape,
        .flags =
            family->flags | row->flags | (samples_tensor_settled(row) ? ROW_TENSOR_SETTLED : 0),
        .reason = reason_of(writing, row),
        .cache_state = row->samples.cache_state,
        .blocks_per_sm = family->blocks_per_sm,
        .graph_launches = row->graph_launches,
        .overlapped_launches = row->overlapped_launches,
        .times = times_summary(&row->times, row->launches),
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
    for (const struct graph_totals *totals = graph_totals; totals; totals = totals->next) {
        struct record_graph record = totals->record;
        if (record.launches == 0)
            continue;
        record.device = totals->device->written_as;
        record.reason = totals->samples.reason;
        if (!record.timed_ns ||
            (record.obstacle == OBSTACLE_CONDITIONAL && totals != graphs_only_conditional()))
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
    for (const struct range_use *use = range_uses; use; use = use->hh.next) {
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
    struct row *rows[LAST_LAUNCHES];
    uint32_t numbers[LAST_LAUNCHES];
    size_t known = threads_last_launches(rows);
    size_t count = 0;

    for (size_t i = 0; i < known; i++)
        if (row_current(rows[i])->launches)
            numbers[count++] = row_current(rows[i])->written_as;
    profile_builder_add(builder, RECORD_LAST_LAUNCHES, numbers, count * sizeof *numbers);
}

void write_rows(struct profile_builder *builder, bool with_cubins)
{
    struct writing writing = {.builder = builder, .with_cubins = with_cubins};

    mark_unwritten();
    FOR_EACH_FAMILY(family)
        FOR_EACH_ROW(row, family)
            writing.total_ns += weight_ns(row);
    FOR_EACH_FAMILY(family)
        FOR_EACH_ROW(row, family)
            if (row->launches)
                write_row(&writing, row);
    write_graphs(builder);
    write_range_uses(&writing);
    write_last_launches(builder);
}
