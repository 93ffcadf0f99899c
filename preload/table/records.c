/* Turns records of the trace into the times of rows and the timeline of their device. */
#include "preload/table/internal.h"

/* Timestamps of kernels that follow each other in a stream can cross by about this much. */
enum {
    OVERLAP_NOISE_NS = 1000
};

static bool has_name(struct kernel *kernel, const char *name)
{
    if (name == kernel->traced_name || kernel->excluded == REASON_FOLDED)
        return true;
    if (strncmp(name, kernel->name, PROFILE_MAX_STRING_BYTES) != 0)
        return false;
    kernel->traced_name = name;
    return true;
}

static bool fits(const struct graph_row *node, const struct trace_record *record)
{
    return memcmp(&node->shape, &record->shape, offsetof(struct launch_shape, cluster)) == 0 &&
           has_name(row_kernel(node->row), record->name);
}

int graph_row_compare(const void *a, const void *b)
{
    return COMPARE(((const struct graph_row *)a)->trace_id,
                   ((const struct graph_row *)b)->trace_id);
}

/* NULL with *is_known set if several rows fit, and with it clear if the graph has no such node. */
static struct row *match_node(const struct graph_rows *graph, const struct trace_record *record,
                              bool *is_known)
{
    const struct graph_row *node =
        bsearch(&(struct graph_row){.trace_id = record->node_id}, graph->nodes, graph->count,
                sizeof *node, graph_row_compare);
    struct row *row = NULL;

    if ((*is_known = node && fits(node, record)))
        return row_current(node->row);
    /* The ids are not promised: destroyed nodes and nested children shift them. */
    for (node = graph->nodes; node < graph->nodes + graph->count; node++) {
        if (!fits(node, record))
            continue;
        *is_known = true;
        if (row && row != row_current(node->row))
            return NULL;
        row = row_current(node->row);
    }
    return row;
}

/* A kernel that the host is not known to have launched is counted here. */
static struct row *row_of(const struct trace_record *record, struct tag tag, struct device *device)
{
    bool is_known = tag.kind == TAG_ROW && has_name(row_kernel(tag.row), record->name);
    struct row *row = is_known                ? row_current(tag.row)
                      : tag.kind == TAG_GRAPH ? match_node(tag.graph, record, &is_known)
                                              : NULL;

    tallies.traced_launches++;
    tallies.missed_launches += tag.kind == TAG_MISSED;
    if (!is_known && tag.kind == TAG_GRAPH && tallies.has_stale_bodies)
        return NULL;
    if (!is_known && (row = row_unseen((struct family_key){kernel_unseen(record), device,
                                                           .shape = record->shape})))
        row_count(row, NULL, 1, shape_threads(&record->shape), record->in_graph);
    return row;
}

/* CUPTI gives 0 for a time that it could not take, and has been seen to give nonsense. */
static bool is_timed(const struct trace_record *record)
{
    return record->start_ns && record->end_ns > record->start_ns &&
           record->end_ns - record->start_ns < SECONDS * 3600 * 24 * 30;
}

/*
 * With programmatic dependent launch, a kernel starts while the one before it in its stream still
 * runs, and waits for it. Its own time begins where that one's ends. False if it has none.
 */
static bool leave_out_wait(struct trace_record *record, struct row *row, struct timeline *timeline)
{
    struct stream_end *slot = &timeline->streams[record->stream % TIMELINE_STREAMS];
    uint64_t producer_end_ns = slot->stream == record->stream ? slot->end_ns : 0;
    uint32_t flags = row ? row_kernel(row)->code.flags : 0;
    bool is_first = !slot->end_ns;

    if (record->end_ns > producer_end_ns)
        *slot = (struct stream_end){record->stream, record->end_ns};
    if ((flags & (CODE_SCANNED | SCAN_AWAITS_PRODUCER)) != CODE_SCANNED &&
        record->start_ns < producer_end_ns &&
        record->end_ns + OVERLAP_NOISE_NS >= producer_end_ns) {
        if (row && producer_end_ns > record->start_ns + OVERLAP_NOISE_NS)
            row->flags |= ROW_STARTED_EARLY;
        record->start_ns = producer_end_ns < record->end_ns ? producer_end_ns : record->end_ns;
    }
    /* The first of a trace may have waited for a kernel that was not traced. */
    return record->start_ns < record->end_ns &&
           !(is_first && row && row->flags & ROW_STARTED_EARLY);
}

static uint64_t shared_ns(const struct trace_record *record, uint64_t earlier_end_ns)
{
    uint64_t end_ns = record->end_ns < earlier_end_ns ? record->end_ns : earlier_end_ns;

    return end_ns > record->start_ns ? end_ns - record->start_ns : 0;
}

static void count_overlap(struct row *row)
{
    row = row_current(row);
    row->overlapped_launches += row->overlapped_launches < row->times.timed;
}

static void note_overlap(struct timeline *timeline, const struct trace_record *record,
                         struct row *row)
{
    struct last_kernel *last = &timeline->last_kernel;
    bool overlaps =
        record->end_ns > last->start_ns && shared_ns(record, last->end_ns) > OVERLAP_NOISE_NS;

    if (overlaps) {
        count_overlap(row);
        if (!last->overlapped)
            count_overlap(last->row);
        last->overlapped = true;
    }
    if (record->end_ns > last->end_ns)
        *last = (struct last_kernel){row, overlaps, record->start_ns, record->end_ns};
}

/* Whether it has a time that counts. */
static bool add_kernel(struct trace_record *record, struct device_entry *entry)
{
    struct tag tag = tags_find(record->correlation);

    if (tag.kind == TAG_LOST && tallies.conditional_graphs &&
        (record->in_graph || !record->correlation))
        tag.kind = tallies.has_stale_bodies ? TAG_IGNORED : TAG_BODY;
    tallies.dropped_records += tag.kind == TAG_LOST;
    if (tag.kind == TAG_LOST || tag.kind == TAG_IGNORED)
        return false;
    struct row *row = row_of(record, tag, &entry->device);
    if (!is_timed(record) || !leave_out_wait(record, row, &entry->timeline))
        return false;
    struct graph_totals *totals = tag.has_totals         ? tag.graph->totals
                                  : tag.kind == TAG_BODY ? totals_of_only_conditional()
                                                         : NULL;
    if (totals)
        totals->record.timed_ns += record->end_ns - record->start_ns;
    if (row) {
        times_add(&row->times, record->end_ns - record->start_ns);
        row->family->untidy = true;
        note_overlap(&entry->timeline, record, row);
    }
    spans_add_record(record, row);
    return true;
}

static bool add_transfer(const struct trace_record *record, struct device_entry *entry)
{
    struct transfer *transfer =
        table_find_transfer(&entry->device, record->transfer, record->is_pageable, record->bytes);

    tallies.traced_work++;
    if (!is_timed(record))
        return false;
    transfers_add_record(transfer, record);
    spans_add_record(record, transfer);
    return true;
}

static void add_record(struct trace_record *record, struct device_entry *entry)
{
    struct timeline *timeline = &entry->timeline;
    bool is_earlier = record->correlation && record->correlation <= table.trace.last_before_stretch;

    if (record->is_transfer ? !add_transfer(record, entry) : !add_kernel(record, entry))
        return;
    if (!timeline->first_ns || record->start_ns < timeline->first_ns)
        timeline->first_ns = record->start_ns;
    /* Work that arrives after later work has been placed is taken not to overlap it. */
    if (record->start_ns >= timeline->last_start_ns) {
        *(is_earlier ? &timeline->settled_overlap_ns : &timeline->stretch_overlap_ns) +=
            (double)shared_ns(record, timeline->last_ns);
        timeline->last_start_ns = record->start_ns;
    }
    if (record->end_ns > timeline->last_ns)
        timeline->last_ns = record->end_ns;
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct trace_record *)a)->start_ns,
                   ((const struct trace_record *)b)->start_ns);
}

void table_add_records(struct trace_record *records, size_t count)
{
    qsort(records, count, sizeof *records, by_start);
    LOCKED(table.lock);
    for (size_t i = 0; i < count; i++)
        if (device_entry(records[i].device))
            add_record(&records[i], table.devices[records[i].device]);
    table.changes += count;
}
