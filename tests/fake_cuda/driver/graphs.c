/* Building, capturing and reading graphs. */
#include "tests/fake_cuda/driver/graphs.h"

#include "tests/fake_cuda/driver/launches.h"
#include "tests/fake_cuda/driver/modules.h"
#include "tests/fake_cuda/extras.h"

static uint64_t bit_of(CUgraphNode node)
{
    return UINT64_C(1) << (node - node->graph->nodes);
}

static size_t dependency_count(CUgraphNode node)
{
    return (size_t)__builtin_popcountll(node->dependencies);
}

static void add_edge(CUgraphNode from, CUgraphNode to)
{
    to->edge_order[dependency_count(to)] = (uint8_t)(from - from->graph->nodes);
    to->dependencies |= bit_of(from);
}

static CUgraphNode add_node(CUgraph graph, CUgraphNodeType type, const CUgraphNode *after,
                            size_t count)
{
    if (graph->count == MAX_NODES)
        gpu_trap("too many nodes");
    CUgraphNode node = &graph->nodes[graph->count++];
    *node = (struct CUgraphNode_st){.type = type, .graph = graph, .context = context_current()};
    for (size_t i = 0; i < count; i++)
        add_edge(after[i], node);
    return node;
}

CUresult graph_capture(CUgraph graph, const struct operation *operation, CUfunction function)
{
    static const CUgraphNodeType types[] = {[OPERATION_KERNEL] = CU_GRAPH_NODE_TYPE_KERNEL,
                                            [OPERATION_COPY] = CU_GRAPH_NODE_TYPE_MEMCPY,
                                            [OPERATION_SET] = CU_GRAPH_NODE_TYPE_MEMSET,
                                            [OPERATION_HOST] = CU_GRAPH_NODE_TYPE_HOST,
                                            [OPERATION_WAIT] = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP};
    CUgraphNode last = graph->count ? &graph->nodes[graph->count - 1] : NULL;
    CUgraphNode node = add_node(graph, types[operation->kind], &last, last != NULL);

    node->operation = *operation;
    node->function = function;
    return CUDA_SUCCESS;
}

// NOLINTNEXTLINE(misc-no-recursion): graphs nest.
CUgraph graph_clone(CUgraph graph)
{
    CUgraph clone = gpu_allocate(sizeof *clone);

    *clone = *graph;
    for (CUgraphNode node = clone->nodes; node < clone->nodes + clone->count; node++) {
        node->graph = clone;
        node->inner = node->inner ? graph_clone(node->inner) : NULL;
    }
    return clone;
}

CUresult node_set_kernel(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    node->function = function_resolve(kernel->func ? kernel->func : (CUfunction)kernel->kern);
    node->operation = (struct operation){
        .kernel = node->function->kernel,
        .shape = {.grid = {kernel->gridDimX, kernel->gridDimY, kernel->gridDimZ},
                  .block = {kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ}},
        .arguments = arguments_read(node->function, kernel->kernelParams, kernel->extra)};
    return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    *graph = gpu_allocate(sizeof **graph);
    return CUDA_SUCCESS;
}

// NOLINTNEXTLINE(misc-no-recursion)
CUresult cuGraphDestroy(CUgraph graph)
{
    for (size_t i = 0; i < graph->count; i++)
        if (graph->nodes[i].inner)
            cuGraphDestroy(graph->nodes[i].inner);
    free(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    *node = add_node(graph, CU_GRAPH_NODE_TYPE_KERNEL, after, count);
    return node_set_kernel(*node, kernel);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_MEMCPY3D *copy, CUcontext context)
{
    *node = add_node(graph, CU_GRAPH_NODE_TYPE_MEMCPY, after, count);
    (*node)->operation = (struct operation){.kind = OPERATION_COPY,
                                            .target = (void *)copy->dstDevice,
                                            .source = (void *)copy->srcDevice,
                                            .bytes = copy->WidthInBytes};
    return CUDA_SUCCESS;
}

CUresult cuGraphAddMemsetNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS *set, CUcontext context)
{
    *node = add_node(graph, CU_GRAPH_NODE_TYPE_MEMSET, after, count);
    (*node)->operation = (struct operation){.kind = OPERATION_SET,
                                            .target = (void *)set->dst,
                                            .value = set->value,
                                            .bytes = 4 * set->width};
    return CUDA_SUCCESS;
}

CUresult cuGraphAddEventRecordNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                                   size_t count, CUevent event)
{
    /* It leaves room for the next kernel, so that a copy of a large graph fails without a trap. */
    if (graph->count + 2 > MAX_NODES)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *node = add_node(graph, CU_GRAPH_NODE_TYPE_EVENT_RECORD, after, count);
    (*node)->operation = (struct operation){.kind = OPERATION_EVENT, .target = event};
    return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count, unsigned flags)
{
    return CUDA_SUCCESS;
}

/* The handle is the condition, which no kernel here changes. */
CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle *handle, CUgraph graph,
                                        CUcontext context, unsigned value, unsigned flags)
{
    *handle = value;
    return CUDA_SUCCESS;
}

CUresult cuGraphAddNode_v2(CUgraphNode *made, CUgraph graph, const CUgraphNode *after,
                           const CUgraphEdgeData *edges, size_t count, CUgraphNodeParams *any)
{
    CUgraphNode node = *made = add_node(graph, any->type, after, count);

    if (any->type == CU_GRAPH_NODE_TYPE_GRAPH) {
        node->inner = graph_clone(any->graph.graph);
        return CUDA_SUCCESS;
    }
    if (any->type != CU_GRAPH_NODE_TYPE_CONDITIONAL)
        return CUDA_ERROR_NOT_SUPPORTED;
    node->disabled = !any->conditional.handle;
    any->conditional.phGraph_out = &node->inner;
    return cuGraphCreate(&node->inner, 0);
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                                   const CUgraphEdgeData *edges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_edge(from[i], to[i]);
    return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count)
{
    for (size_t i = 0; nodes && i < graph->count; i++)
        nodes[i] = &graph->nodes[i];
    *count = graph->count;
    return CUDA_SUCCESS;
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode *from, CUgraphNode *to,
                            CUgraphEdgeData *edges, size_t *count)
{
    *count = 0;
    for (CUgraphNode node = graph->nodes; node < graph->nodes + graph->count; node++) {
        for (uint64_t left = node->dependencies; left; left &= left - 1, ++*count) {
            if (!from)
                continue;
            from[*count] = &graph->nodes[__builtin_ctzll(left)];
            to[*count] = node;
        }
    }
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode *dependencies,
                                       CUgraphEdgeData *edges, size_t *count)
{
    *count = dependency_count(node);
    for (size_t i = 0; dependencies && i < *count; i++)
        dependencies[i] = &node->graph->nodes[node->edge_order[i]];
    return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type)
{
    *type = node->type;
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *kernel)
{
    const struct shape *shape = &node->operation.shape;

    node->pointers[0] = &node->operation.arguments.data;
    node->pointers[1] = &node->operation.arguments.n;
    node->pointers[2] = &node->operation.arguments.step;
    *kernel = (CUDA_KERNEL_NODE_PARAMS){node->function,      shape->grid[0],      shape->grid[1],
                                        shape->grid[2],      shape->block[0],     shape->block[1],
                                        shape->block[2],     shape->shared_bytes, node->pointers,
                                        .ctx = node->context};
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       CUkernelNodeAttrValue *value)
{
    memset(value, 0, sizeof *value);
    if (attribute == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        memcpy(&value->clusterDim, node->operation.shape.cluster, sizeof value->clusterDim);
    if (attribute == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW)
        value->accessPolicyWindow.num_bytes = node->operation.shape.window_bytes;
    if (attribute == CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION)
        value->preferredClusterDim.x = node->operation.shape.preferred_cluster;
    return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       const CUkernelNodeAttrValue *value)
{
    shape_set_attribute(&node->operation.shape, attribute, value);
    return CUDA_SUCCESS;
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D *copy)
{
    *copy = (CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                            .srcDevice = (uintptr_t)node->operation.source,
                            .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                            .dstDevice = (uintptr_t)node->operation.target,
                            .WidthInBytes = node->operation.bytes,
                            .Height = 1,
                            .Depth = 1};
    return CUDA_SUCCESS;
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *set)
{
    *set = (CUDA_MEMSET_NODE_PARAMS){.dst = (uintptr_t)node->operation.target,
                                     .value = node->operation.value,
                                     .elementSize = 4,
                                     .width = node->operation.bytes / 4,
                                     .height = 1};
    return CUDA_SUCCESS;
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph *graph)
{
    *graph = node->inner;
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode)
{
    gpu_lock();
    CUstream stream = stream_resolve(handle, false);
    if (stream->context->counting)
        gpu_trap("a capture began under counters");
    stream->capture_ruined = false;
    cuGraphCreate(&stream->capture, 0);
    gpu_unlock();
    return CUDA_SUCCESS;
}

/* It captures into a new graph, which is all that the recorder can tell. */
CUresult cuStreamBeginRecaptureToGraph(CUstream stream, CUstreamCaptureMode mode, CUgraph graph,
                                       void *callback, void *data)
{
    return cuStreamBeginCapture_v2(stream, mode);
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph)
{
    gpu_lock();
    CUstream stream = stream_resolve(handle, false);
    bool is_ruined = stream->capture_ruined;
    *graph = stream->capture;
    stream->capture = NULL;
    gpu_unlock();
    return is_ruined ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus *status)
{
    gpu_lock();
    CUstream stream = stream_resolve(handle, false);
    *status =
        stream && stream->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    gpu_unlock();
    return stream ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}
