#include "preload/cupti/tags.h"

#include "preload/interpose/route.h"

enum {
    TAG_SLOTS = 1 << 17
};

THREAD_LOCAL struct launching launching;
_Atomic uint64_t tags_traced_work;

static struct tag tags[TAG_SLOTS];
static uint32_t latest;
static unsigned stop; /* Counts them. */
static bool has_gap;
static uint32_t last_before_stop;
static uint32_t last_before_bursts = UINT32_MAX;

static void replace(struct tag *tag, struct tag fresh)
{
    if (tag->kind == TAG_GRAPH)
        graph_trace_release(tag->trace);
    *tag = fresh;
}

static struct graph_trace *hold_trace(struct graph *graph)
{
    struct graph_trace *trace = graph_trace_hold(graph);

    if (trace)
        return trace;
    /* The copies of graphs that have changed since fill the memory; their records have long come.
     */
    for (struct tag *tag = tags; tag < tags + TAG_SLOTS; tag++)
        if (tag->kind == TAG_GRAPH && !tag->trace->current)
            replace(tag, (struct tag){0});
    return graph_trace_hold(graph);
}

void tags_add(uint32_t correlation)
{
    struct tag tag = {.correlation = correlation,
                      .kind = recorder_depth ? TAG_IGNORED : TAG_MISSED};

    table_lock();
    if (launching.row) {
        tag.kind = TAG_ROW;
        tag.row = launching.row;
    } else if (launching.graph) {
        tag.trace = hold_trace(launching.graph);
        tag.kind = tag.trace ? TAG_GRAPH : TAG_LOST;
        if (tag.trace && tag.trace->totals)
            tag.trace->totals->record.timed_launches++;
    }
    /* Measured: a graph's node costs about a quarter of what a direct launch does. */
    tags_traced_work += 1 + (launching.graph ? launching.graph->nodes.count / 4 : 0);
    replace(&tags[correlation % TAG_SLOTS], tag);
    latest = correlation;
    table_unlock();
}

struct tag tags_find(uint32_t correlation)
{
    struct tag *tag = &tags[correlation % TAG_SLOTS];

    if (tag->correlation != correlation)
        return (struct tag){0};
    tag->has_arrived = true;
    return *tag;
}

void tags_ignore_all(void)
{
    for (struct tag *tag = tags; tag < tags + TAG_SLOTS; tag++)
        if (tag->kind != TAG_LOST)
            replace(tag, (struct tag){.correlation = tag->correlation, .kind = TAG_IGNORED});
}

void tags_forget(void)
{
    /* Only the slots in use are written, so that the others still take no memory. */
    for (struct tag *tag = tags; tag < tags + TAG_SLOTS; tag++)
        if (tag->correlation)
            replace(tag, (struct tag){0});
    has_gap = true;
    latest = last_before_stop = 0;
}

bool tags_tracing_has_stopped(void)
{
    return stop > 0;
}

bool tags_stopped_between(uint32_t earlier, uint32_t later)
{
    return has_gap && earlier <= last_before_stop && later > last_before_stop;
}

void tags_ignore_last_graph_launches(void)
{
    stop++;
    has_gap = true;
    last_before_stop = latest;
    for (uint32_t back = 0; back < TAG_SLOTS / 8; back++) {
        struct tag *tag = &tags[(latest - back) % TAG_SLOTS];
        if (tag->kind != TAG_GRAPH || tag->correlation != latest - back)
            continue;
        if (tag->trace->last_stop != stop)
            tag->trace->ignored = 0;
        tag->trace->last_stop = stop;
        if (tag->trace->ignored++ >= 2)
            continue;
        if (tag->trace->totals && !tag->has_arrived)
            tag->trace->totals->record.timed_launches--;
        replace(tag, (struct tag){.correlation = tag->correlation, .kind = TAG_IGNORED});
    }
}

void tags_note_bursts(bool begun)
{
    last_before_bursts = begun ? latest : UINT32_MAX;
}

bool tags_in_bursts(uint32_t correlation)
{
    /* Ids wrap around in a very long run. */
    if (latest < last_before_bursts && last_before_bursts != UINT32_MAX)
        last_before_bursts = 0;
    return correlation > last_before_bursts;
}
