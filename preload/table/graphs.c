#include "preload/table/graphs.h"

#include "preload/table/graph_trace.h"
#include "preload/table/kernels.h"

enum {
    MAX_GRAPH_TOTALS = 256
};

struct graph_totals *graph_totals;

atomic_uint graphs_generation = 1;

static struct graph *graphs;
static unsigned conditional_count;

unsigned graphs_conditional_count(void)
{
    return conditional_count;
}

struct graph_totals *graphs_only_conditional(void)
{
    struct graph_totals *totals = graph_totals;

    while (totals && totals->record.obstacle != OBSTACLE_CONDITIONAL)
        totals = totals->next;
    return conditional_count == 1 ? totals : NULL;
}

void graph_settle(struct graph *graph)
{
    uint64_t launches = graph->launches - graph->settled_launches;

    for (size_t i = 0; launches && i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.list[i];
        if (node->row && !node->disabled)
            row_count(node->row, graph->range, launches, true);
    }
    if (graph->totals)
        graph->totals->record.launches += launches;
    graph->settled_launches += launches;
}

void graph_count(struct graph *graph, struct range *range)
{
    if (range != graph->range) {
        table_lock();
        graph_settle(graph);
        graph->range = range;
        table_unlock();
    }
    graph->launches++;
}

void graphs_settle(void)
{
    for (struct graph *graph = graphs; graph; graph = graph->hh.next)
        graph_settle(graph);
}

bool graphs_any_updated_untraced(void)
{
    for (const struct graph *graph = graphs; graph; graph = graph->hh.next)
        if (graph->was_updated_untraced)
            return true;
    return false;
}

void graphs_restart(void)
{
    graphs_settle();
    for (struct graph *graph = graphs; graph; graph = graph->hh.next)
        graph->quiet_at = graph->timing_threshold = 0;
    for (struct graph_totals *totals = graph_totals; totals; totals = totals->next)
        totals->record.launches = totals->record.timed_launches = totals->record.timed_ns = 0;
}

struct graph_totals *graph_keep_totals(struct graph *graph, struct device *device,
                                       enum graph_obstacle obstacle)
{
    static size_t count;

    if (graph->totals || count == MAX_GRAPH_TOTALS)
        return graph->totals;
    graph_settle(graph);
    struct graph_totals *totals = calloc(1, sizeof *totals);
    if (!totals)
        return NULL;
    totals->device = device;
    totals->record =
        (struct record_graph){.obstacle = obstacle, .launches = graph->settled_launches};
    totals->samples.reason = REASON_FEW_LAUNCHES;
    for (size_t i = 0; i < graph->nodes.count; i++)
        totals->record.kernel_nodes += graph->nodes.list[i].kind == NODE_KERNEL;
    totals->next = graph_totals;
    graph_totals = graph->totals = totals;
    graph_trace_forget(graph);
    count++;
    return totals;
}

struct graph *graphs_find(CUgraphExec handle)
{
    struct graph *graph;

    table_lock();
    HASH_FIND_PTR(graphs, &handle, graph);
    table_unlock();
    return graph;
}

/* Under the lock, before the rows that a graph launches change. */
static void rows_changing(struct graph *graph)
{
    graph_settle(graph);
    graph_trace_forget(graph);
    graph->quiet_at = graph->timing_threshold = 0;
}

/* Under the lock. Leaves the old node in *fresh, for the caller to release. */
static void swap_node(struct graph *graph, struct graph_node *node, struct graph_node *fresh)
{
    struct graph_node old = *node;

    if (!old.row != !fresh->row || (old.row && row_current(old.row) != row_current(fresh->row)))
        rows_changing(graph);
    *node = *fresh;
    node->handle = old.handle; /* Updates go on naming the nodes it was instantiated from. */
    node->trace_id = old.trace_id;
    node->disabled = old.disabled;
    graph->may_wait |= node->row && kernel_may_wait(row_kernel(node->row));
    *fresh = old;
}

void graphs_destroying(CUgraphExec handle)
{
    struct graph *graph = graphs_find(handle);

    if (!graph)
        return;
    table_lock();
    rows_changing(graph);
    HASH_DEL(graphs, graph);
    graphs_generation++;
    table_unlock();
    graph_nodes_release(&graph->nodes);
    free(graph);
}

void graphs_instantiated(CUgraphExec handle, CUgraph source, bool device_launched)
{
    graphs_destroying(handle); /* One that went with its context. */
    struct graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return;
    graph->handle = handle;
    graph->nodes = graph_nodes_read(source);
    graph->device_launched = device_launched;
    graph->may_wait = graph->nodes.obstacle != OBSTACLE_NONE;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct row *row = graph->nodes.list[i].row;
        graph->may_wait |= row && kernel_may_wait(row_kernel(row));
    }
    table_lock();
    HASH_ADD_PTR(graphs, handle, graph);
    bool added = HASH_WAS_ADDED(graph);
    conditional_count += graph->nodes.has_conditional;
    table_unlock();
    if (!added) {
        graph_nodes_release(&graph->nodes);
        free(graph);
    }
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
void graphs_set_child(CUgraphExec handle, CUgraphNode node, CUgraph child)
{
    struct graph *graph = graphs_find(handle);
    size_t count;
    struct graph_node *first = nodes_named(graph, node, &count);

    if (!graph)
        return;
    struct graph_nodes fresh = graph_nodes_read(child);
    bool is_sure = count == fresh.count && !(node && graph->pairing_is_guessed);
    table_lock();
    for (size_t i = 0; i < count && i < fresh.count; i++)
        swap_node(graph, &first[i], &fresh.list[i]);
    graph->pairing_is_guessed |= fresh.several_sinks;
    for (size_t i = 0; i < count; i++)
        is_sure &= !(fresh.several_sinks && first[i].disabled);
    if (!graph->nodes.obstacle)
        graph->nodes.obstacle = is_sure ? fresh.obstacle : OBSTACLE_UPDATED;
    table_unlock();
    graph_nodes_release(&fresh);
}

void graphs_updated(CUgraphExec handle, CUgraph source)
{
    graphs_set_child(handle, NULL, source);
}

/* The one node that an update names. If that is not certain, the graph is no longer fully known. */
static struct graph_node *updated_node(struct graph *graph, CUgraphNode handle)
{
    size_t count;
    struct graph_node *node = nodes_named(graph, handle, &count);

    if (graph && (!node || graph->pairing_is_guessed)) {
        table_lock();
        if (!graph->nodes.obstacle)
            graph->nodes.obstacle = OBSTACLE_UPDATED;
        table_unlock();
    }
    return node;
}

static void replace_node(struct graph *graph, struct graph_node *node, struct graph_node *fresh)
{
    table_lock();
    swap_node(graph, node, fresh);
    table_unlock();
    graph_node_release(fresh);
}

void graphs_set_kernel(CUgraphExec handle, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    struct graph *graph = graphs_find(handle);
    struct graph_node *old = updated_node(graph, node);

    if (!old)
        return;
    struct graph_node fresh = *old;
    graph_node_set_kernel(&fresh, kernel);
    replace_node(graph, old, &fresh);
}

void graphs_set_transfer(CUgraphExec handle, CUgraphNode node, const void *payload, size_t bytes)
{
    struct graph *graph = graphs_find(handle);
    struct graph_node *old = updated_node(graph, node);

    if (!old)
        return;
    struct graph_node fresh = *old;
    graph_node_keep(&fresh, payload, bytes);
    replace_node(graph, old, &fresh);
}

void graphs_set_enabled(CUgraphExec handle, CUgraphNode node, bool enabled)
{
    struct graph *graph = graphs_find(handle);
    struct graph_node *found = updated_node(graph, node);

    if (!found)
        return;
    table_lock();
    rows_changing(graph);
    found->disabled = !enabled;
    table_unlock();
}
