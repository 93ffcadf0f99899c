/*
 * Times the kernels of a graph by launching a copy in its place that has an event between each two
 * nodes. Launching the nodes one by one could fill the stream's queue and block, or fail half-way.
 */
#include "preload/watch/watch.h"

/* Making, launching and reading a copy, and the least that a node takes in the program's graph. */
#define COPY_COST_NS 100000.0
#define NODE_COST_NS 20000.0
#define NODE_NS 1000.0

/* The copy is one line of nodes, so each is added after the last. */
struct copy {
    CUgraph graph;
    CUgraphNode last;
    CUcontext context;
};

/* Whether the stream is that of the graph's last launch, or there was none. */
static bool follow_stream(struct watch *watch, const struct thread *thread, struct graph *graph,
                          CUstream stream)
{
    uint64_t key = (stream == CU_STREAM_PER_THREAD ? thread->id : (uintptr_t)stream) ^
                   (uint64_t)PEEK(watch->stream_changes) << 48;
    bool is_same = graph->launches == 0 || key == graph->last_stream;

    /* The driver orders the launches of a graph even across streams, but knows of no copy. */
    if (graph->copy_was_last && !is_same)
        timings_order_after(&watch->timings, graph->handle, stream);
    graph->copy_was_last = false;
    graph->last_stream = key;
    return is_same;
}

/*
 * In a line, a branch that waits for another could come first. And a copy holds no user objects, so
 * their memory could be freed under it.
 */
static bool can_be_copied(const struct watch *watch, const struct graph *graph, CUcontext context)
{
    return graph->nodes.count && !graph->nodes.obstacle && !graph->nodes.branches &&
           !graph->device_launched && !watch->hazards.graph_objects &&
           graph_nodes_are_known(&graph->nodes, context);
}

static double cost_ns(const struct graph *graph)
{
    return COPY_COST_NS + NODE_COST_NS * (double)graph->nodes.count;
}

/* Also sets the chance of the next launch. */
static bool is_chosen(struct watch *watch, struct thread *thread, struct graph *graph,
                      bool is_self_timed)
{
    double duration_ns = NODE_NS * (double)graph->nodes.count;
    bool is_owed = false;
    bool was_drawn = graph->timing_threshold;

    FOR_EACH_NODE(node, graph->nodes) {
        if (node_row(node)) {
            const struct row_facts row = table_row_facts(node->row, NULL);
            duration_ns += watch_expected_ns(watch, &row);
            is_owed |= watch_owes_timing(watch, &row, false);
        }
    }
    uint32_t threshold = watch_threshold(graph->launches, duration_ns, cost_ns(graph));
    graph->timing_threshold = is_owed ? 0 : threshold;
    /* The events of a copy would show in the program's own times. */
    return is_owed || (!is_self_timed && (was_drawn || thread_draws(thread, threshold)));
}

static void mark_rows(struct watch *watch, struct timing *timing, struct graph *graph)
{
    table_collect_graph(graph->rows, thread_range);
    tallies.events_ns += (uint64_t)cost_ns(graph);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (node_row(&graph->nodes.list[i])) {
            const struct row_facts row = table_row_facts(graph->nodes.list[i].row, NULL);
            timing->marks[i] = (struct mark){timing->marks[i].event, row.row, row.launches};
            watch_owes_timing(watch, &row, true);
        }
    }
}

static CUresult add_kernel(struct copy *copy, const struct graph_node *node, CUgraphNode after)
{
    const uint32_t *grid = node->shape.grid;
    const uint32_t *block = node->shape.block;
    struct node_launch launch;

    graph_node_launch(node, &launch);
    const CUDA_KERNEL_NODE_PARAMS kernel = {watch_function(node->function),
                                            grid[0],
                                            grid[1],
                                            grid[2],
                                            block[0],
                                            block[1],
                                            block[2],
                                            launch.config.sharedMemBytes,
                                            .kernelParams = launch.arguments};
    CUresult result = driver.add_kernel_node(&copy->last, copy->graph, &after, 1, &kernel);
    for (unsigned i = 0; i < launch.config.numAttrs && result == CUDA_SUCCESS; i++)
        result = driver.set_node_attribute(copy->last, launch.attributes[i].id,
                                           &launch.attributes[i].value);
    return result;
}

static CUresult add_work(struct copy *copy, const struct graph_node *node)
{
    CUgraphNode after = copy->last;

    if (node->disabled)
        return CUDA_SUCCESS;
    if (node->kind == NODE_KERNEL)
        return add_kernel(copy, node, after);
    return node->kind == NODE_COPY ? driver.add_copy_node(&copy->last, copy->graph, &after, 1,
                                                          node->payload, copy->context)
                                   : driver.add_set_node(&copy->last, copy->graph, &after, 1,
                                                         node->payload, copy->context);
}

static CUresult add_event(struct copy *copy, CUevent event)
{
    CUgraphNode after = copy->last;

    return driver.add_event_node(&copy->last, copy->graph, &after, after != NULL, event);
}

static CUgraphExec make_copy(const struct graph_nodes *nodes, const struct timing *timing)
{
    struct copy copy = {.context = timing->context};
    CUgraphExec executable = NULL;
    IN_CONTEXT(current, copy.context);
    CUresult result = current ? driver.graph_create(&copy.graph, 0) : CUDA_ERROR_INVALID_CONTEXT;

    if (result == CUDA_SUCCESS)
        result = add_event(&copy, timing->marks[0].event);
    for (size_t i = 0; i < nodes->count && result == CUDA_SUCCESS; i++)
        if ((result = add_work(&copy, &nodes->list[i])) == CUDA_SUCCESS)
            result = add_event(&copy, timing->marks[i + 1].event);
    if (result == CUDA_SUCCESS)
        result = driver.graph_instantiate(&executable, copy.graph, 0);
    if (copy.graph)
        driver.graph_destroy(copy.graph);
    return result == CUDA_SUCCESS ? executable : NULL;
}

bool graph_copy_launch(struct watch *watch, struct thread *thread, struct graph *graph,
                       struct place place, CUstream stream, bool may_copy)
{
    struct timing *timing = NULL;

    if (!follow_stream(watch, thread, graph, stream) ||
        !thread_draws(thread, PEEK(graph->timing_threshold)) || !may_copy ||
        !watch_is_timing(watch) ||
        !is_chosen(watch, thread, graph, timers_around(&watch->timers, place, stream)))
        return false;
    if (can_be_copied(watch, graph, place.context))
        timing = timing_open(&watch->timings, place.context, graph->nodes.count + 1);
    if (timing) {
        timing->reading.kind = READING_NODE;
        timing->graph = graph->handle;
        timing->copy = make_copy(&graph->nodes, timing);
        graph->copy_was_last =
            timing->copy && driver.graph_launch(timing->copy, stream) == CUDA_SUCCESS;
        if (graph->copy_was_last)
            mark_rows(watch, timing, graph);
        timing_close(&watch->timings, timing, graph->copy_was_last);
    }
    /* What stood in the way is likely to stay, so the next try is a rare one. */
    if (!graph->copy_was_last)
        graph->timing_threshold = share_threshold(1e-4);
    return graph->copy_was_last;
}
