/* Remembers what each traced launch was until its records arrive, and which ones were traced. */
#include "preload/table/internal.h"

enum {
    MAX_DROPPED_NODES = 1 << 17
};

static void replace(struct tag *tag, struct tag fresh)
{
    if (tag->kind == TAG_GRAPH)
        graph_rows_release(tag->graph);
    *tag = fresh;
}

void table_tag_launch(uint32_t correlation, struct row *row, struct graph_rows *graph)
{
    LOCKED(table.lock);
    struct tag tag = {correlation,
                      row              ? TAG_ROW
                      : recorder_depth ? TAG_IGNORED
                                       : TAG_MISSED,
                      .row = row};

    /* The lists of graphs that have changed since fill the memory; their records have long come. */
    if (table.dropped_nodes > MAX_DROPPED_NODES)
        for (struct tag *old = table.tags; old < table.tags + TAG_SLOTS; old++)
            if (old->kind == TAG_GRAPH && !old->graph->link)
                replace(old, (struct tag){0});
    if (graph) {
        bool has_totals =
            graph->totals &&
            !(tallies.has_stale_bodies && graph->totals->record.obstacle == OBSTACLE_CONDITIONAL);
        tag = (struct tag){correlation, TAG_GRAPH, .has_totals = has_totals, .graph = graph};
        graph->holders++;
        graph->ignored = 0;
        if (has_totals)
            graph->totals->record.timed_launches++;
    }
    /* Measured: a graph's node costs about a quarter of what a direct launch does. */
    tallies.traced_work += 1 + (graph ? graph->count / 4 : 0);
    replace(&table.tags[correlation % TAG_SLOTS], tag);
    table.trace.first = table.trace.first ? table.trace.first : correlation;
    table.trace.latest = correlation;
    /* Ids wrap around in a very long trace. */
    if (correlation < TAG_SLOTS && table.trace.last_before_stretch > UINT32_MAX / 2)
        table.trace.last_before_stretch = 0;
}

struct tag tags_find(uint32_t correlation)
{
    struct tag *tag = &table.tags[correlation % TAG_SLOTS];

    if (tag->correlation != correlation)
        return (struct tag){0};
    tag->has_arrived = true;
    return *tag;
}

/* Threads may tag a little out of order, so it goes beyond both ends. The latest come first. */
static void ignore_tags(bool only_last_of_graphs)
{
    const uint32_t margin = TAG_SLOTS / 64;
    uint64_t count = (uint64_t)(table.trace.latest + margin - table.trace.first) + margin;

    for (uint32_t back = 0; back < count && back < TAG_SLOTS; back++) {
        struct tag *tag = &table.tags[(table.trace.latest + margin - back) % TAG_SLOTS];
        if (only_last_of_graphs && (tag->kind != TAG_GRAPH || tag->graph->ignored++ >= 2))
            continue;
        if (only_last_of_graphs && tag->has_totals && !tag->has_arrived)
            tag->graph->totals->record.timed_launches--;
        if (tag->kind > TAG_IGNORED)
            replace(tag, (struct tag){.correlation = tag->correlation, .kind = TAG_IGNORED});
    }
}

void tags_ignore_all(void)
{
    ignore_tags(false);
    table.trace.first = table.trace.latest = table.trace.last_before_stretch = 0;
}

void table_begin_trace(void)
{
    LOCKED(table.lock);
    counts_collect();
    table.trace.untraced += tallies.launches - table.trace.gap_began_at;
    table.trace.is_on = true;
    spans_note_untraced(false);
}

/*
 * After a stop, a graph's next launches write over the end times of its last traced one. One more
 * may have been inside the driver just then, so the last two are given up unless they have come.
 */
void table_end_trace(bool has_all_records)
{
    LOCKED(table.lock);
    counts_collect();
    if (has_all_records)
        tags_ignore_all();
    else
        ignore_tags(true);
    table.trace.gap_began_at = tallies.launches;
    table.trace.is_on = false;
    spans_note_untraced(true);
    for (struct kernel *kernel = table.kernels; kernel; kernel = kernel->next)
        kernel->traced_name = NULL;
    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++)
        if (table.devices[i])
            memset(table.devices[i]->timeline.streams, 0,
                   sizeof table.devices[i]->timeline.streams);
}

/* A program runs faster untraced, so its launches are a better measure than time. */
double stretch_scale(void)
{
    const struct trace *trace = &table.trace;
    uint64_t end = trace->is_on ? tallies.launches : trace->gap_began_at;
    uint64_t traced = end - trace->stretch_began_at - trace->untraced;

    return traced ? (double)(tallies.launches - trace->stretch_began_at) / (double)traced : 1;
}

void table_begin_stretch(void)
{
    LOCKED(table.lock);
    counts_collect();
    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++) {
        struct timeline *timeline = table.devices[i] ? &table.devices[i]->timeline : NULL;
        if (timeline) {
            timeline->settled_overlap_ns += timeline->stretch_overlap_ns * stretch_scale();
            timeline->stretch_overlap_ns = 0;
        }
    }
    table.trace.stretch_began_at = table.trace.gap_began_at = tallies.launches;
    table.trace.untraced = 0;
    table.trace.last_before_stretch = table.trace.latest;
}
