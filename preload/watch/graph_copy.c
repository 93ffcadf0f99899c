#include "preload/watch/graph_copy.h"

#include "preload/host/process.h"
#include "preload/table/kernels.h"
#include "preload/watch/share.h"
#include "preload/watch/timings.h"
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

bool graph_copy_follow(struct graph *graph, const struct thread *thread, CUstream stream)
{
    uint64_t key = (stream == CU_STREAM_PER_THREAD ? thread->id : (uintptr_t)stream) ^
                   (uint64_t)PEEK(streams_generation) << 48;
    bool is_same = graph->launches == 0 || key == graph->last_stream;

    /* The driver orders the launches of a graph even across streams, but knows of no copy. */
    if (graph->copy_was_last && !is_same)
        timings_order_after(graph->handle, stream);
    graph->copy_was_last = false;
    graph->last_stream = key;
    return is_same;
}

/*
 * In a line, a branch that waits for another could come first. And a copy holds no user objects, so
 * their memory could be freed under it.
 */
static bool can_be_copied(const struct graph *graph, CUcontext context)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.list[i];
        if (!node->disabled && (!node->payload || (node->kind == NODE_KERNEL &&
                                                   (!node->row || node->context != context))))
            return false;
    }
    return graph->nodes.count && !graph->nodes.obstacle && !graph->nodes.branches &&
           !graph->device_launched && !process_use.graph_objects;
}

static double cost_ns(const struct graph *graph)
{
    return COPY_COST_NS + NODE_COST_NS * (double)graph->nodes.count;
}

/* Also sets the chance of the next launch. */
static bool is_chosen(struct graph *graph, struct thread *thread)
{
    double duration_ns = 0;
    bool is_owed = false;
    bool was_drawn = graph->timing_threshold;

    table_lock();
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.list[i];
        const struct row *row = node->row && !node->disabled ? row_current(node->row) : NULL;
        duration_ns += NODE_NS + (row ? row->times.typical_ns : 0);
        is_owed |= row && watch_owes_timing(row);
    }
    table_unlock();
    uint32_t threshold = share_threshold(watch_share(graph->launches, duration_ns, cost_ns(graph)));
    graph->timing_threshold = is_owed ? 0 : threshold;
    return is_owed || was_drawn || watch_draws(thread, threshold);
}

static void mark_rows(struct timing *timing, struct graph *graph)
{
    table_lock();
    graph_settle(graph);
    table.run.events_ns += (uint64_t)cost_ns(graph);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.list[i];
        if (!node->row || node->disabled)
            continue;
        struct row *row = timing->marks[i].row = row_current(node->row);
        timing->marks[i].earlier_launches = row->launches;
        row->event_timings += watch_owes_timing(row);
    }
    table_unlock();
}

static CUresult add_kernel(struct copy *copy, const struct graph_node *node, CUgraphNode after)
{
    const struct launch_shape *shape = &node->shape;
    void *pointers[MAX_PARAMETERS];
    CUlaunchAttribute attributes[MAX_NODE_ATTRIBUTES];
    unsigned count = node_attributes_list(&node->attributes, attributes);
    const CUDA_KERNEL_NODE_PARAMS kernel = {.func = kernels_function(node->function),
                                            .gridDimX = shape->grid[0],
                                            .gridDimY = shape->grid[1],
                                            .gridDimZ = shape->grid[2],
                                            .blockDimX = shape->block[0],
                                            .blockDimY = shape->block[1],
                                            .blockDimZ = shape->block[2],
                                            .sharedMemBytes = shape->dynamic_shared_bytes,
                                            .kernelParams = pointers};

    graph_node_arguments(node, pointers);
    CUresult result = driver.add_kernel_node(&copy->last, copy->graph, &after, 1, &kernel);
    for (unsigned i = 0; i < count && result == CUDA_SUCCESS; i++)
        result = driver.set_node_attribute(copy->last, attributes[i].id, &attributes[i].value);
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

    if (driver.context_push(copy.context) != CUDA_SUCCESS)
        return NULL;
    CUresult result = driver.graph_create(&copy.graph, 0);
    if (result == CUDA_SUCCESS)
        result = add_event(&copy, timing->marks[0].event);
    for (size_t i = 0; i < nodes->count && result == CUDA_SUCCESS; i++)
        if ((result = add_work(&copy, &nodes->list[i])) == CUDA_SUCCESS)
            result = add_event(&copy, timing->marks[i + 1].event);
    if (result == CUDA_SUCCESS)
        result = driver.graph_instantiate(&executable, copy.graph, 0);
    if (copy.graph)
        driver.graph_destroy(copy.graph);
    driver.context_pop(&copy.context);
    return result == CUDA_SUCCESS ? executable : NULL;
}

bool graph_copy_launch(struct graph *graph, struct thread *thread, struct place place,
                       CUstream stream)
{
    struct timing *timing = NULL;

    if (!watch_is_timing() || !is_chosen(graph, thread))
        return false;
    if (can_be_copied(graph, place.context))
        timing = timing_open(place.context, graph->nodes.count + 1);
    if (timing) {
        timing->reading.kind = READING_NODE;
        timing->graph = graph->handle;
        timing->copy = make_copy(&graph->nodes, timing);
        graph->copy_was_last =
            timing->copy && driver.graph_launch(timing->copy, stream) == CUDA_SUCCESS;
        if (graph->copy_was_last)
            mark_rows(timing, graph);
        timing_close(timing, graph->copy_was_last);
    }
    /* What stood in the way is likely to stay, so the next try is a rare one. */
    if (!graph->copy_was_last)
        graph->timing_threshold = share_threshold(1e-4);
    return graph->copy_was_last;
}
