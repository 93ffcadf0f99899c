/* Capturing, making, changing and launching graphs. */
#include "preload/table/graphs.h"

#include "preload/cupti/tracer.h"
#include "preload/graph_launch.h"
#include "preload/host/process.h"
#include "preload/interpose/watch.h"
#include "preload/launch.h"
#include "preload/sampling/gate.h"

INTERPOSE_STREAMED(cuGraphLaunch, 10000, graph_launch, (CUgraphExec graph, CUstream stream),
                   (, graph, stream))

/* Under the gate's lock, so that no sample and no change to CUPTI is under way. */
static void capture_beginning(void)
{
    gate_lock();
    process_use.captures++;
    sampler_let_pass(NULL);
}

static CUresult capture_began(CUresult result)
{
    if (result != CUDA_SUCCESS)
        AS_RECORDER(process_use.captures--);
    return result;
}

static CUresult begin_capture_v1(struct call call, CUstream stream)
{
    AS_RECORDER(capture_beginning());
    return capture_began(((CUresult(*)(CUstream))call.function)(stream));
}

INTERPOSE_STREAMED(cuStreamBeginCapture, 10000, begin_capture_v1, (CUstream stream), (, stream))

static CUresult begin_capture(struct call call, CUstream stream, CUstreamCaptureMode mode)
{
    AS_RECORDER(capture_beginning());
    return capture_began(((PFN_cuStreamBeginCapture_v10010)call.function)(stream, mode));
}

INTERPOSE_STREAMED(cuStreamBeginCapture_v2, 10010, begin_capture,
                   (CUstream stream, CUstreamCaptureMode mode), (, stream, mode))

#define INTO_GRAPH                                                                                 \
    CUstream stream, CUgraph graph, const CUgraphNode *after, const CUgraphEdgeData *edges,        \
        size_t count, CUstreamCaptureMode mode

static CUresult begin_capture_into(struct call call, INTO_GRAPH)
{
    AS_RECORDER(capture_beginning());
    return capture_began(((PFN_cuStreamBeginCaptureToGraph_v12030)call.function)(
        stream, graph, after, edges, count, mode));
}

INTERPOSE_STREAMED(cuStreamBeginCaptureToGraph, 12030, begin_capture_into, (INTO_GRAPH),
                   (, stream, graph, after, edges, count, mode))

#define AGAIN CUstream stream, CUstreamCaptureMode mode, CUgraph graph, void *callback, void *data

static CUresult begin_recapture(struct call call, AGAIN)
{
    AS_RECORDER(capture_beginning());
    return capture_began(((CUresult(*)(AGAIN))call.function)(stream, mode, graph, callback, data));
}

INTERPOSE_STREAMED(cuStreamBeginRecaptureToGraph, 13030, begin_recapture, (AGAIN),
                   (, stream, mode, graph, callback, data))

/* A capture into a graphics API's command list. */
static CUresult begin_capture_for_graphics(struct call call, CUstream stream, void *list)
{
    AS_RECORDER(capture_beginning());
    return capture_began(((CUresult(*)(CUstream, void *))call.function)(stream, list));
}

INTERPOSE_STREAMED(cuStreamBeginCaptureToCig, 13020, begin_capture_for_graphics,
                   (CUstream stream, void *list), (, stream, list))
WATCH_STREAMED(cuStreamEndCaptureToCig, 13020, (CUstream stream), (, stream), NOTHING,
               process_use.captures--)

/* A capture that was ruined ends with an error, and an error may also leave one running. */
static CUresult end_capture(struct call call, CUstream stream, CUgraph *graph)
{
    bool was_capturing = false;

    AS_RECORDER(was_capturing = launch_is_captured(call_stream(call, stream)));
    CUresult result = ((PFN_cuStreamEndCapture_v10000)call.function)(stream, graph);
    if (was_capturing && !launch_is_captured(call_stream(call, stream)))
        process_use.captures--;
    return result;
}

INTERPOSE_STREAMED(cuStreamEndCapture, 10000, end_capture, (CUstream stream, CUgraph *graph),
                   (, stream, graph))

WATCH(cuGraphInstantiate, 10000,
      (CUgraphExec * made, CUgraph graph, CUgraphNode *culprit, char *log, size_t size),
      (, made, graph, culprit, log, size), NOTHING, graphs_instantiated(*made, graph, false))
WATCH(cuGraphInstantiate_v2, 11000,
      (CUgraphExec * made, CUgraph graph, CUgraphNode *culprit, char *log, size_t size),
      (, made, graph, culprit, log, size), NOTHING, graphs_instantiated(*made, graph, false))
WATCH(cuGraphInstantiateWithFlags, 11040,
      (CUgraphExec * made, CUgraph graph, unsigned long long flags), (, made, graph, flags),
      NOTHING, graphs_instantiated(*made, graph, flags &CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH))
WATCH_STREAMED(cuGraphInstantiateWithParams, 12000,
               (CUgraphExec * made, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *how),
               (, made, graph, how), NOTHING,
               graphs_instantiated(*made, graph,
                                   how->flags &CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH))
WATCH(cuGraphExecDestroy, 10000, (CUgraphExec graph), (, graph), graphs_destroying(graph), NOTHING)
WATCH(cuGraphRetainUserObject, 11030,
      (CUgraph graph, CUuserObject object, unsigned count, unsigned flags),
      (, graph, object, count, flags), process_use.graph_objects = true, NOTHING)

static void updating(CUgraphExec handle)
{
    struct graph *graph = tracer_skips_kernels() ? graphs_find(handle) : NULL;

    if (graph && graph->launches)
        graph->was_updated_untraced = true;
}

WATCH(cuGraphExecUpdate, 10020,
      (CUgraphExec graph, CUgraph source, CUgraphNode *culprit, CUgraphExecUpdateResult *outcome),
      (, graph, source, culprit, outcome), updating(graph), graphs_updated(graph, source))
WATCH(cuGraphExecUpdate_v2, 12000,
      (CUgraphExec graph, CUgraph source, CUgraphExecUpdateResultInfo *outcome),
      (, graph, source, outcome), updating(graph), graphs_updated(graph, source))

/* The later forms of a kernel node's parameters begin with the earlier ones. */
static void set_kernel(CUgraphExec graph, CUgraphNode node, const void *parameters, size_t bytes)
{
    CUDA_KERNEL_NODE_PARAMS kernel = {0};

    memcpy(&kernel, parameters, bytes);
    graphs_set_kernel(graph, node, &kernel);
}

static void set_any(CUgraphExec graph, CUgraphNode node, const CUgraphNodeParams *any)
{
    if (any->type == CU_GRAPH_NODE_TYPE_KERNEL)
        set_kernel(graph, node, &any->kernel, sizeof(CUDA_KERNEL_NODE_PARAMS));
    else if (any->type == CU_GRAPH_NODE_TYPE_MEMCPY)
        graphs_set_transfer(graph, node, &any->memcpy.copyParams, sizeof(CUDA_MEMCPY3D));
    else if (any->type == CU_GRAPH_NODE_TYPE_MEMSET)
        graphs_set_transfer(graph, node, &any->memset, sizeof(CUDA_MEMSET_NODE_PARAMS));
    else if (any->type == CU_GRAPH_NODE_TYPE_GRAPH)
        graphs_set_child(graph, node, any->graph.graph);
}

WATCH(cuGraphExecKernelNodeSetParams, 10010,
      (CUgraphExec graph, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1 *kernel),
      (, graph, node, kernel), updating(graph), set_kernel(graph, node, kernel, sizeof *kernel))
WATCH(cuGraphExecKernelNodeSetParams_v2, 12000,
      (CUgraphExec graph, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel),
      (, graph, node, kernel), updating(graph), graphs_set_kernel(graph, node, kernel))
WATCH(cuGraphExecMemcpyNodeSetParams, 10020,
      (CUgraphExec graph, CUgraphNode node, const CUDA_MEMCPY3D *copy, CUcontext context),
      (, graph, node, copy, context), updating(graph),
      graphs_set_transfer(graph, node, copy, sizeof *copy))
WATCH(cuGraphExecMemsetNodeSetParams, 10020,
      (CUgraphExec graph, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS *set, CUcontext context),
      (, graph, node, set, context), updating(graph),
      graphs_set_transfer(graph, node, set, sizeof *set))
WATCH(cuGraphExecChildGraphNodeSetParams, 11010,
      (CUgraphExec graph, CUgraphNode node, CUgraph child), (, graph, node, child), updating(graph),
      graphs_set_child(graph, node, child))
WATCH(cuGraphExecNodeSetParams, 12020,
      (CUgraphExec graph, CUgraphNode node, CUgraphNodeParams *any), (, graph, node, any),
      updating(graph), set_any(graph, node, any))
WATCH(cuGraphNodeSetEnabled, 11060, (CUgraphExec graph, CUgraphNode node, unsigned enabled),
      (, graph, node, enabled), updating(graph), graphs_set_enabled(graph, node, enabled))
