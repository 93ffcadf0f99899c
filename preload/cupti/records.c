#include "preload/cupti/records.h"

#include "preload/cupti/loader.h"
#include "preload/cupti/tags.h"
#include "preload/host/clock.h"
#include "preload/table/devices.h"
#include "preload/table/kernels.h"

#include <string.h>

/* The fields read here lie at the same places in every version of these records since CUDA 11.8. */
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;
typedef CUpti_ActivityMemcpyPtoP4 peer_record;
typedef CUpti_ActivityMemset4 set_record;

enum {
    MAX_RECORDS = RECORD_BUFFER_BYTES / 64,
    /* Timestamps of kernels that follow each other in a stream can cross by about this much. */
    OVERLAP_NOISE_NS = 1000,
    SPIKE_NS = 50000,
};

struct work {
    uint64_t start_ns;
    uint64_t end_ns;
    struct device *device;
    struct row *row;
    uint32_t stream;
    double *sums;
    uint32_t correlation;
    bool is_kernel;
    bool may_be_spoiled; /* Its end time, by a stop of the tracing. */
    struct graph_totals *totals;
};

/* CUPTI gives 0 for a time that it could not take, and has been seen to give nonsense. */
static bool is_timed(uint64_t start_ns, uint64_t end_ns)
{
    return start_ns && end_ns > start_ns && end_ns - start_ns < SECONDS * 3600 * 24 * 30;
}

static double *sums_for(struct device *device, uint32_t correlation)
{
    return tags_in_bursts(correlation) ? device->timeline.bursts : device->timeline.whole;
}

static struct launch_shape shape_of(const kernel_record *record)
{
    return (struct launch_shape){
        {(uint32_t)record->gridX, (uint32_t)record->gridY, (uint32_t)record->gridZ},
        {(uint32_t)record->blockX, (uint32_t)record->blockY, (uint32_t)record->blockZ},
        {record->clusterX, record->clusterY, record->clusterZ},
        (uint32_t)record->dynamicSharedMemory};
}

static struct row *count_unseen(const kernel_record *record, const char *name,
                                struct device *device, const struct launch_shape *shape)
{
    const struct record_kernel facts = {.registers = record->registersPerThread,
                                        .static_shared_bytes = (uint32_t)record->staticSharedMemory,
                                        .constant_bytes = PROFILE_NONE,
                                        .local_bytes = PROFILE_NONE,
                                        .architecture = PROFILE_NONE};
    struct row *row = rows_unseen((struct family_key){kernels_unseen(name, facts), device, *shape});

    if (row)
        row_count(row, NULL, 1, record->graphId != 0);
    return row;
}

static struct graph_totals *totals_of(struct tag tag)
{
    if (tag.kind == TAG_GRAPH)
        return tag.trace->totals;
    return tag.kind == TAG_BODY ? graphs_only_conditional() : NULL;
}

static struct row *row_of(const kernel_record *record, struct tag tag, struct device *device,
                          const struct launch_shape *shape)
{
    const char *name = record->name ? record->name : "";
    bool known = false;
    struct row *row = NULL;

    if (tag.kind == TAG_ROW && (known = kernel_has_name(row_kernel(tag.row), name)))
        row = row_current(tag.row);
    if (tag.kind == TAG_GRAPH)
        row = graph_trace_match(tag.trace, (uint32_t)record->graphNodeId, name, shape, &known);

    table.run.traced_launches++;
    table.run.missed_launches += tag.kind == TAG_MISSED;
    return known ? row : count_unseen(record, name, device, shape);
}

/*
 * The second line of defence against the end times that stopping spoils. Those come one launch at a
 * time, so a duration far beyond any before it is believed when the next launch has it too.
 */
static bool is_lone_spike(const struct work *work)
{
    struct row *row = work->row;
    bool spike =
        row->times.timed && work->end_ns - work->start_ns > 2 * row->times.max_ns + SPIKE_NS;
    bool confirmed = row->spike_correlation && row->spike_correlation != work->correlation;

    row->spike_correlation = spike && !confirmed ? work->correlation : 0;
    return row->spike_correlation != 0;
}

static struct work read_kernel(const kernel_record *record)
{
    struct tag tag = tags_find(record->correlationId);
    struct device *device = devices_entry(record->deviceId);
    const struct launch_shape shape = shape_of(record);

    if (tag.kind == TAG_LOST && graphs_conditional_count() &&
        (record->graphId || !record->correlationId))
        tag.kind = TAG_BODY;
    table.run.dropped_records += tag.kind == TAG_LOST;
    if (!device || tag.kind == TAG_LOST || tag.kind == TAG_IGNORED)
        return (struct work){0};
    struct row *row = row_of(record, tag, device, &shape);
    if (!is_timed(record->start, record->end))
        return (struct work){0};
    return (struct work){.start_ns = record->start,
                         .end_ns = record->end,
                         .device = device,
                         .row = row,
                         .stream = record->streamId,
                         .sums = sums_for(device, record->correlationId),
                         .correlation = record->correlationId,
                         .is_kernel = true,
                         .may_be_spoiled =
                             row && tag.kind == TAG_GRAPH && tags_tracing_has_stopped(),
                         .totals = totals_of(tag)};
}

/* count_sum names the count; the time and the bytes come after it. */
static struct work read_transfer(uint32_t ordinal, uint32_t correlation, uint64_t start_ns,
                                 uint64_t end_ns, uint64_t bytes, enum device_sum count_sum)
{
    struct device *device = devices_entry(ordinal);

    tags_traced_work++;
    if (!device || !is_timed(start_ns, end_ns))
        return (struct work){0};
    double *sums = sums_for(device, correlation);
    sums[count_sum] += 1;
    sums[count_sum + 1] += (double)(end_ns - start_ns);
    sums[count_sum + 2] += (double)bytes;
    return (struct work){start_ns, end_ns, device, .sums = sums};
}

static struct work read_record(const CUpti_Activity *record)
{
    const copy_record *copy = (const copy_record *)record;
    const peer_record *peer = (const peer_record *)record;
    const set_record *set = (const set_record *)record;

    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return read_kernel((const kernel_record *)record);
    case CUPTI_ACTIVITY_KIND_MEMCPY:

        return read_transfer(copy->deviceId, copy->correlationId, copy->start, copy->end,
                             copy->bytes, SUM_COPIES);
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return read_transfer(peer->deviceId, peer->correlationId, peer->start, peer->end,
                             peer->bytes, SUM_COPIES);
    case CUPTI_ACTIVITY_KIND_MEMSET:
        return read_transfer(set->deviceId, set->correlationId, set->start, set->end, set->bytes,
                             SUM_MEMSETS);
    default:
        return (struct work){0};
    }
}

/*
 * With programmatic dependent launch, a kernel starts while the one before it in its stream still
 * runs, and waits for it. Its own time begins where that one's ends.
 */
static void leave_out_wait(struct work *work, uint64_t producer_end_ns)
{
    uint32_t flags = work->row ? row_kernel(work->row)->code.flags : 0;

    if ((flags & (CODE_SCANNED | SCAN_AWAITS_PRODUCER)) == CODE_SCANNED ||
        work->start_ns >= producer_end_ns || work->end_ns + OVERLAP_NOISE_NS < producer_end_ns)
        return;
    if (work->row && producer_end_ns > work->start_ns + OVERLAP_NOISE_NS)
        work->row->flags |= ROW_STARTED_EARLY;
    work->start_ns = producer_end_ns < work->end_ns ? producer_end_ns : work->end_ns;
}

/* False if the kernel's times are not to be believed. */
static bool add_time(struct work *work)
{
    struct stream_end *slot = &work->device->timeline.streams[work->stream % TIMELINE_STREAMS];
    struct stream_end before = slot->stream == work->stream ? *slot : (struct stream_end){0};

    leave_out_wait(work, before.end_ns);
    if (work->may_be_spoiled && is_lone_spike(work))
        return false;
    if (work->end_ns > before.end_ns)
        *slot = (struct stream_end){work->stream, work->correlation, work->end_ns};
    /* The first of a burst may have waited for a kernel that was not traced. */
    if (work->start_ns == work->end_ns ||
        (work->row && work->row->flags & ROW_STARTED_EARLY &&
         tags_stopped_between(before.correlation, work->correlation)))
        return false;
    if (work->totals)
        work->totals->record.timed_ns += work->end_ns - work->start_ns;
    if (work->row) {
        times_add(&work->row->times, work->end_ns - work->start_ns);
        work->row->family->untidy = true;
    }
    return true;
}

static void count_overlap(struct row *row)
{
    row = row_current(row);
    row->overlapped_launches += row->overlapped_launches < row->times.timed;
}

static uint64_t shared_ns(const struct work *work, uint64_t earlier_end_ns)
{
    uint64_t end_ns = work->end_ns < earlier_end_ns ? work->end_ns : earlier_end_ns;

    return end_ns > work->start_ns ? end_ns - work->start_ns : 0;
}

static void note_kernel_overlap(struct timeline *timeline, const struct work *work)
{
    bool overlaps = work->end_ns > timeline->last_kernel_start_ns &&
                    shared_ns(work, timeline->last_kernel_end_ns) > OVERLAP_NOISE_NS;

    if (overlaps) {
        count_overlap(work->row);
        if (!timeline->last_kernel_overlapped)
            count_overlap(timeline->last_kernel);
        timeline->last_kernel_overlapped = true;
    }
    if (overlaps && work->stream != timeline->last_kernel_stream)
        row_kernel(work->row)->overlapped = row_kernel(timeline->last_kernel)->overlapped = true;
    if (work->end_ns > timeline->last_kernel_end_ns) {
        timeline->last_kernel = work->row;
        timeline->last_kernel_stream = work->stream;
        timeline->last_kernel_overlapped = overlaps;
        timeline->last_kernel_start_ns = work->start_ns;
        timeline->last_kernel_end_ns = work->end_ns;
    }
}

/* Work that arrives after later work has been placed is taken not to overlap it. */
static void place(const struct work *work)
{
    struct timeline *timeline = &work->device->timeline;

    if (!timeline->first_ns || work->start_ns < timeline->first_ns)
        timeline->first_ns = work->start_ns;
    if (work->start_ns >= timeline->last_start_ns) {
        work->sums[SUM_OVERLAP_NS] += (double)shared_ns(work, timeline->last_ns);
        timeline->last_start_ns = work->start_ns;
    }
    if (work->end_ns > timeline->last_ns)
        timeline->last_ns = work->end_ns;
    if (work->row)
        note_kernel_overlap(timeline, work);
}

static int by_start(const void *a, const void *b)
{
    uint64_t left = ((const struct work *)a)->start_ns;
    uint64_t right = ((const struct work *)b)->start_ns;

    return (left > right) - (left < right);
}

void records_read(uint8_t *buffer, size_t valid_bytes)
{
    static struct work works[MAX_RECORDS]; /* Under the table lock. */
    CUpti_Activity *records[MAX_RECORDS];
    CUpti_Activity *record = NULL;
    size_t record_count = 0;
    size_t count = 0;

    while (valid_bytes && record_count < MAX_RECORDS &&
           cupti.ActivityGetNextRecord(buffer, valid_bytes, &record) == CUPTI_SUCCESS)
        records[record_count++] = record;
    table_lock();
    for (size_t i = 0; i < record_count; i++)
        if ((works[count] = read_record(records[i])).device)
            count++;
    qsort(works, count, sizeof *works, by_start);
    for (size_t i = 0; i < count; i++)
        if (!works[i].is_kernel || add_time(&works[i]))
            place(&works[i]);
    table.changes += record_count;
    table_unlock();
}

void records_forget_attachment(void)
{
    tags_forget();
    for (struct kernel *kernel = table.kernels; kernel; kernel = kernel->next)
        kernel->traced_name = NULL;
    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++)
        if (table.devices[i])
            memset(table.devices[i]->timeline.streams, 0,
                   sizeof table.devices[i]->timeline.streams);
}
