/* Executable graphs. */
#include "tests/fake_cuda/driver/graphs.h"
#include "tests/fake_cuda/driver/launches.h"

struct CUgraphExec_st {
    CUgraph graph;
    uint32_t id;
    bool traced;
    bool ran_untraced;
    unsigned finalizations; /* Before its last launch. */
};

struct run {
    CUstream stream;
    uint32_t correlation;
    uint32_t graph_id;
    uint32_t next_index;
};

static bool waits(CUgraphNode node)
{
    return node->operation.kernel && node->operation.kernel->behaviour->waits;
}

/* Of nodes that may run side by side, a waiter goes last, as if its neighbours had overtaken it. */
static CUgraphNode next_ready(CUgraph graph, uint64_t done)
{
    CUgraphNode ready = NULL;

    for (size_t i = 0; i < graph->count; i++)
        if (!(done >> i & 1) && !(graph->nodes[i].dependencies & ~done) && (!ready || waits(ready)))
            ready = &graph->nodes[i];
    return ready;
}

// NOLINTNEXTLINE(misc-no-recursion): graphs nest.
static void run_graph(struct run *run, CUgraph graph)
{
    uint32_t first_index = run->next_index;
    uint64_t done = 0;

    run->next_index += (uint32_t)graph->count;
    for (CUgraphNode node; (node = next_ready(graph, done));) {
        struct operation operation = node->operation;
        operation.correlation = run->correlation;
        operation.graph_id = run->graph_id;
        operation.node_index = first_index + (uint32_t)(node - graph->nodes);
        done |= UINT64_C(1) << (node - graph->nodes);
        if (node->disabled)
            continue;
        if (node->inner)
            run_graph(run, node->inner);
        else if (operation.kind == OPERATION_EVENT)
            event_submit(run->stream, operation);
        else
            stream_submit(run->stream, &operation);
    }
}

static void check_traps(CUgraphExec graph, CUcontext context)
{
    const struct tool *tool = gpu_tool;

    if (context->counting && context->counting != COUNTING_USER_RANGE)
        gpu_trap("a graph launch in a started auto-range session loses its work");
    if (graph->ran_untraced && graph->finalizations != gpu_finalizations)
        gpu_trap("a graph that ran untraced after it was traced faults after cuptiFinalize");
    bool traces = tool && tool->traces(OPERATION_KERNEL);
    graph->traced = traces || (graph->traced && graph->finalizations == gpu_finalizations);
    graph->ran_untraced |= graph->traced && !traces;
    graph->finalizations = gpu_finalizations;
}

static CUresult launch(CUpti_CallbackId id, CUgraphExec graph, CUstream handle, bool per_thread)
{
    struct call call = call_begin(id);
    CUstream stream = stream_resolve(handle, per_thread);
    CUresult result = stream->context->fault;

    check_traps(graph, stream->context);
    run_graph(&(struct run){stream, call.data.correlationId, graph->id, 0}, graph->graph);
    call_end(&call);
    return result;
}

CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream)
{
    return driver_is_null ? CUDA_SUCCESS
                          : launch(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, graph, stream, false);
}

CUresult cuGraphLaunch_ptsz(CUgraphExec graph, CUstream stream)
{
    return launch(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz, graph, stream, true);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *made, CUgraph graph, unsigned long long flags)
{
    static atomic_uint last_id;

    *made = gpu_allocate(sizeof **made);
    **made = (struct CUgraphExec_st){.graph = graph_clone(graph), .id = ++last_id};
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec graph)
{
    cuGraphDestroy(graph->graph);
    free(graph);
    return CUDA_SUCCESS;
}

static CUgraphNode counterpart(CUgraphExec graph, CUgraphNode node)
{
    return &graph->graph->nodes[node - node->graph->nodes];
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec graph, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    return node_set_kernel(counterpart(graph, node), kernel);
}

CUresult cuGraphNodeSetEnabled(CUgraphExec graph, CUgraphNode node, unsigned enabled)
{
    counterpart(graph, node)->disabled = !enabled;
    return CUDA_SUCCESS;
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec graph, CUgraphNode node, CUgraph child)
{
    cuGraphDestroy(counterpart(graph, node)->inner);
    counterpart(graph, node)->inner = graph_clone(child);
    return CUDA_SUCCESS;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the graph.
static void update_with_dependencies(CUgraphNode node, CUgraphNode source)
{
    node->operation = source->operation;
    node->function = source->function;
    for (int i = 0; i < __builtin_popcountll(node->dependencies); i++)
        update_with_dependencies(&node->graph->nodes[node->edge_order[i]],
                                 &source->graph->nodes[source->edge_order[i]]);
}

static CUgraphNode next_sink(CUgraph graph, size_t *from)
{
    uint64_t needed = 0;

    for (size_t i = 0; i < graph->count; i++)
        needed |= graph->nodes[i].dependencies;
    while (*from < graph->count && needed >> *from & 1)
        ++*from;
    return *from < graph->count ? &graph->nodes[(*from)++] : NULL;
}

/* Nodes are paired from the sinks back, by the order of their edges. */
CUresult cuGraphExecUpdate_v2(CUgraphExec graph, CUgraph source, CUgraphExecUpdateResultInfo *info)
{
    size_t own = 0;
    size_t other = 0;

    if (source->count != graph->graph->count)
        return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
    for (CUgraphNode sink; (sink = next_sink(graph->graph, &own));)
        update_with_dependencies(sink, next_sink(source, &other));
    return CUDA_SUCCESS;
}
