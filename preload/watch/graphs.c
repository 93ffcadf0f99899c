/* Keeps the executable graphs in step with the program's updates to them. */
#include "preload/watch/watch.h"

static struct graph *find(const struct watch *watch, CUgraphExec handle)
{
    struct graph *graph;

    HASH_FIND_PTR(watch->graphs.by_handle, &handle, graph);
    return graph;
}

struct graph *graphs_find(struct watch *watch, CUgraphExec handle)
{
    LOCKED(watch->graphs.lock);
    return find(watch, handle);
}

bool graphs_any_updated_untraced(struct watch *watch)
{
    LOCKED(watch->graphs.lock);
    for (const struct graph *graph = watch->graphs.by_handle; graph; graph = graph->hh.next)
        if (graph->was_updated_untraced)
            return true;
    return false;
}

/* It keeps the lock, as the program may destroy the graph meanwhile. */
void graphs_note_reading(struct watch *watch, CUgraphExec handle)
{
    LOCKED(watch->graphs.lock);
    struct graph *graph = find(watch, handle);

    if (graph)
        graph->timing_threshold = 0;
}

void graphs_restart(struct watch *watch)
{
    LOCKED(watch->graphs.lock);
    for (struct graph *graph = watch->graphs.by_handle; graph; graph = graph->hh.next)
        graph->quiet_until = graph->timing_threshold = 0;
}

struct graph_rows *graph_rows(struct graph *graph)
{
    struct graph_rows *known = graph->rows;
    struct graph_rows *rows =
        known ? NULL : calloc(1, sizeof *rows + graph->nodes.count * sizeof *rows->nodes);

    if (!rows)
        return known;
    FOR_EACH_NODE(node, graph->nodes)
        if (node_row(node))
            rows->nodes[rows->count++] = (struct graph_row){node->trace_id, node->shape, node->row,
                                                            .stack = node->captured.stack};
    FOR_EACH_NODE(node, graph->nodes)
        if (node->transfer && !node->disabled)
            rows->nodes[rows->count + rows->transfer_count++] = (struct graph_row){
                .transfer = node->transfer, .bytes = node->bytes, .stack = node->captured.stack};
    table_add_graph(rows, graph->totals);
    if (atomic_compare_exchange_strong(&graph->rows, &known, rows))
        return rows;
    table_remove_graph(rows);
    return known;
}

/* Before the rows that a graph launches change. */
static void drop_rows(struct graph *graph)
{
    if (graph->rows)
        table_remove_graph(graph->rows);
    graph->rows = NULL;
    graph->quiet_until = graph->timing_threshold = 0;
}

/* Leaves the old node in *fresh, for the caller to release. */
static void swap_node(struct graph *graph, struct graph_node *node, struct graph_node *fresh)
{
    struct graph_node old = *node;

    if (!old.row != !fresh->row || (old.row && row_current(old.row) != row_current(fresh->row)) ||
        old.transfer != fresh->transfer || old.bytes != fresh->bytes)
        drop_rows(graph);
    *node = *fresh;
    node->handle = old.handle; /* Updates go on naming the nodes it was instantiated from. */
    node->trace_id = old.trace_id;
    node->disabled = old.disabled;
    graph->may_wait |= node->row && node->row->may_wait;
    *fresh = old;
}

void graphs_destroying(struct watch *watch, CUgraphExec handle)
{
    struct graph *graph = graphs_find(watch, handle);

    if (!graph)
        return;
    drop_rows(graph);
    graph_nodes_release(watch, &graph->nodes);
    LOCKED(watch->graphs.lock);
    HASH_DEL(watch->graphs.by_handle, graph);
    watch->graph_changes++;
    free(graph);
}

void graphs_instantiated(struct watch *watch, CUgraphExec handle, CUgraph source,
                         bool device_launched)
{
    graphs_destroying(watch, handle); /* One that went with its context. */
    struct graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return;
    struct graph_nodes nodes = graph->nodes = graph_nodes_read(watch, source);
    graph->handle = handle;
    graph->device_launched = device_launched;
    graph->visits_before = tallies.visits;
    tallies.flags |= device_launched ? RUN_DEVICE_GRAPHS : 0;
    graph->may_wait = nodes.obstacle != OBSTACLE_NONE;
    FOR_EACH_NODE(node, nodes)
        graph->may_wait |= node->row && node->row->may_wait;
    tallies.conditional_graphs += nodes.has_conditional;
    LOCKED(watch->graphs.lock);
    HASH_ADD_PTR(watch->graphs.by_handle, handle, graph);
    if (!HASH_KEEP(graph))
        graph_nodes_release(watch, &nodes);
}

/* The nodes that a handle names lie together; NULL names them all. */
static struct graph_node *nodes_named(const struct graph *graph, CUgraphNode handle, size_t *count)
{
    struct graph_node *first = NULL;

    *count = 0;
    for (size_t i = 0; graph && i < graph->nodes.count; i++) {
        if (!handle || graph->nodes.list[i].handle == handle)
            first = (*count)++ ? first : &graph->nodes.list[i];
        else if (first)
            break;
    }
    return first;
}

/*
 * The driver accepts an update only if the topology is the same, so the nodes pair up in order. A
 * wrong guess at the order of the sinks matters only once one node is told from the others.
 */
void graphs_set_child(struct watch *watch, CUgraphExec handle, CUgraphNode node, CUgraph child)
{
    struct graph *graph = graphs_find(watch, handle);
    size_t count;
    struct graph_node *first = nodes_named(graph, node, &count);

    if (!graph)
        return;
    struct graph_nodes fresh = graph_nodes_read(watch, child);
    bool is_sure = count == fresh.count && !(node && graph->pairing_is_guessed);
    for (size_t i = 0; i < count && i < fresh.count; i++)
        swap_node(graph, &first[i], &fresh.list[i]);
    graph->pairing_is_guessed |= fresh.several_sinks;
    for (size_t i = 0; i < count; i++)
        is_sure &= !(fresh.several_sinks && first[i].disabled);
    if (!graph->nodes.obstacle)
        graph->nodes.obstacle = is_sure ? fresh.obstacle : OBSTACLE_UPDATED;
    graph_nodes_release(watch, &fresh);
}

/* The one node that an update names. If that is not certain, the graph is no longer fully known. */
static struct graph_node *updated_node(struct graph *graph, CUgraphNode handle)
{
    size_t count;
    struct graph_node *node = nodes_named(graph, handle, &count);

    if (graph && (!node || graph->pairing_is_guessed) && !graph->nodes.obstacle)
        graph->nodes.obstacle = OBSTACLE_UPDATED;
    return node;
}

void graphs_set_node(struct watch *watch, CUgraphExec handle, CUgraphNode node, enum node_kind kind,
                     const void *parameters, size_t bytes)
{
    struct graph *graph = graphs_find(watch, handle);
    struct graph_node *old = updated_node(graph, node);

    if (!old)
        return;
    struct graph_node fresh = *old;
    fresh.kind = kind;
    graph_node_set(watch, &fresh, parameters, bytes);
    swap_node(graph, old, &fresh);
    graph_node_release(watch, &fresh);
}

void graphs_set_enabled(struct watch *watch, CUgraphExec handle, CUgraphNode node, bool enabled)
{
    struct graph *graph = graphs_find(watch, handle);
    struct graph_node *found = updated_node(graph, node);

    if (found) {
        drop_rows(graph);
        found->disabled = !enabled;
    }
}
