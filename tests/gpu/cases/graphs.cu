/* Kernels that run only in graphs. */
#include "case.cuh"

#include <cstring>
#include <thread>
#include <unistd.h>

enum {
    ROUNDS = 15
};

template <typename Work> static cudaGraph_t capture(cudaStream_t stream, Work work)
{
    cudaGraph_t graph = nullptr;

    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    CHECK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph)
{
    cudaGraphExec_t executable = nullptr;

    CHECK(cudaGraphInstantiate(&executable, graph));
    return executable;
}

static void launch_rounds(cudaGraphExec_t executable, cudaStream_t stream, int rounds = ROUNDS)
{
    for (int round = 0; round < rounds; round++)
        CHECK(cudaGraphLaunch(executable, stream));
}

static cudaGraph_t one_increment(cudaStream_t stream, float *values, int n)
{
    return capture(stream, [=] { increment<<<BLOCKS, THREADS, 0, stream>>>(values, n, 1); });
}

/* The three kernels differ only in n. The copy and the memset decide the result too. */
CASE(graph_line)
{
    float *values = zeroed<float>(size_t{32} * MILLION);
    float *copy = zeroed<float>(size_t{2} * MILLION);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = capture(stream, [=] {
        increment<<<BLOCKS, THREADS, 0, stream>>>(values, 32 * MILLION, 1);
        increment<<<BLOCKS, THREADS, 0, stream>>>(values, 8 * MILLION, 1);
        CHECK(cudaMemsetAsync(copy, 0, 2 * sizeof(float), stream));
        CHECK(cudaMemcpyAsync(copy + 1, values, sizeof(float), cudaMemcpyDeviceToDevice, stream));
        increment<<<BLOCKS, THREADS, 0, stream>>>(copy, 2 * MILLION, 1);
    });

    launch_rounds(instantiate(graph), stream, argument);
    expect(copy, 1.0F);
    expect(copy + 1, static_cast<float>(2 * argument + 1));
}

CASE(graph_updates)
{
    float *values = zeroed<float>(size_t{64} * MILLION);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = one_increment(stream, values, 4 * MILLION);
    cudaGraphExec_t executable = instantiate(graph);
    cudaGraphExecUpdateResultInfo outcome;
    cudaGraphNode_t node = nullptr;
    size_t count = 1;
    int n = 64 * MILLION;
    float by = 2;
    void *arguments[] = {&values, &n, &by};
    cudaKernelNodeParams changed = {
        reinterpret_cast<void *>(increment), BLOCKS, THREADS, 0, arguments, nullptr};

    launch_rounds(executable, stream);
    CHECK(cudaGraphExecUpdate(executable, one_increment(stream, values, 16 * MILLION), &outcome));
    launch_rounds(executable, stream);
    CHECK(cudaGraphGetNodes(graph, &node, &count));
    CHECK(cudaGraphExecKernelNodeSetParams(executable, node, &changed));
    launch_rounds(executable, stream);
    CHECK(cudaGraphNodeSetEnabled(executable, node, 0));
    launch_rounds(executable, stream);
    expect(values, 4.0F * ROUNDS);
}

static cudaGraphNode_t add_increment(cudaGraph_t graph, float *values, int n,
                                     const cudaGraphNode_t *after = nullptr, size_t count = 0)
{
    float by = 1;
    void *arguments[] = {&values, &n, &by};
    const cudaKernelNodeParams kernel = {
        reinterpret_cast<void *>(increment), BLOCKS, THREADS, 0, arguments, nullptr};
    cudaGraphNode_t node = nullptr;

    CHECK(cudaGraphAddKernelNode(&node, graph, after, count, &kernel));
    return node;
}

/* The update's two roots are created in the other order, but their edges have the same. */
CASE(graph_update_by_edges)
{
    float *values[] = {zeroed<float>(size_t{4} * MILLION), zeroed<float>(size_t{16} * MILLION)};
    float *last = zeroed<float>(size_t{32} * MILLION);
    cudaGraph_t graphs[2];
    cudaGraphNode_t roots[2][2];
    cudaGraphExecUpdateResultInfo outcome;

    for (int version = 0; version < 2; version++) {
        CHECK(cudaGraphCreate(&graphs[version], 0));
        for (int which : {version, 1 - version})
            roots[version][which] =
                add_increment(graphs[version], values[which], (which ? 16 : 4) * MILLION);
        add_increment(graphs[version], last, 32 * MILLION, roots[version], 2);
    }
    cudaGraphExec_t executable = instantiate(graphs[0]);
    CHECK(cudaGraphNodeSetEnabled(executable, roots[0][0], 0));
    CHECK(cudaGraphExecUpdate(executable, graphs[1], &outcome));
    launch_rounds(executable, new_stream());
    expect(values[0], 0.0F);
    expect(values[1], float{ROUNDS});
}

/* A stream's access-policy window passes to the nodes that are captured from it. */
CASE(graph_with_window)
{
    float *values = zeroed<float>(size_t{4} * MILLION);
    cudaStream_t stream = new_stream();
    cudaStreamAttrValue attribute = {};

    attribute.accessPolicyWindow = {values, size_t{4} * MILLION * sizeof(float), 1,
                                    cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
    CHECK(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &attribute));
    launch_rounds(instantiate(one_increment(stream, values, 4 * MILLION)), new_stream());
    expect(values, float{ROUNDS});
}

CASE(graph_update_with_garbage_context)
{
    float *values = zeroed<float>(size_t{16} * MILLION);
    cudaGraph_t graph = nullptr;
    CUDA_KERNEL_NODE_PARAMS kernel = {};

    CHECK(cudaGraphCreate(&graph, 0));
    cudaGraphNode_t node = add_increment(graph, values, 16 * MILLION);
    cudaGraphExec_t executable = instantiate(graph);
    CHECK(DRIVER(cuGraphKernelNodeGetParams)(node, &kernel));
    memset(&kernel.ctx, 0x55, sizeof(CUcontext));
    CHECK(DRIVER(cuGraphExecKernelNodeSetParams)(executable, node, &kernel));
    launch_rounds(executable, new_stream());
    expect(values, float{ROUNDS});
}

CASE(graph_children)
{
    float *small = zeroed<float>(size_t{4} * MILLION);
    float *large = zeroed<float>(size_t{32} * MILLION);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = one_increment(stream, small, 4 * MILLION);
    cudaGraphNode_t first = nullptr;
    cudaGraphNode_t child = nullptr;
    size_t count = 1;

    CHECK(cudaGraphGetNodes(graph, &first, &count));
    CHECK(cudaGraphAddChildGraphNode(&child, graph, &first, 1,
                                     one_increment(stream, large, 32 * MILLION)));
    launch_rounds(instantiate(graph), stream);
    expect(small, float{ROUNDS});
    expect(large, float{ROUNDS});
}

__global__ void every_fourth_ends(cudaGraphConditionalHandle again, int *turns)
{
    cudaGraphSetConditional(again, ++*turns % 4 != 0);
}

CASE(graph_conditional)
{
    float *values = zeroed<float>(size_t{64} * MILLION);
    int *turns = zeroed<int>(1);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t node = nullptr;
    cudaGraphNodeParams loop = {};

    CHECK(cudaGraphCreate(&graph, 0));
    loop.type = cudaGraphNodeTypeConditional;
    CHECK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                           cudaGraphCondAssignDefault));
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
#if CUDA_VERSION >= 13000
    CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
#else
    CHECK(cudaGraphAddNode(&node, graph, nullptr, 0, &loop));
#endif
    cudaGraph_t body = loop.conditional.phGraph_out[0];
    CHECK(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0,
                                        cudaStreamCaptureModeGlobal));
    increment<<<BLOCKS, THREADS, 0, stream>>>(values, 64 * MILLION, 1);
    every_fourth_ends<<<1, 1, 0, stream>>>(loop.conditional.handle, turns);
    CHECK(cudaStreamEndCapture(stream, &body));
    cudaGraphExec_t executable = instantiate(graph);
    launch_rounds(executable, stream);
    if (argument) { /* The counters are given back meanwhile. */
        CHECK(cudaDeviceSynchronize());
        sleep(argument);
        launch_rounds(executable, stream);
    }
    expect(values, (argument ? 8.0F : 4.0F) * ROUNDS);
}

CASE(capture_beside_launches)
{
    float *captured = zeroed<float>(MILLION);
    float *direct = zeroed<float>(MILLION);
    cudaStream_t stream = new_stream();
    std::thread launcher([direct, own = new_stream()] {
        for (int i = 0; i < 4000; i++)
            increment<<<1 + i / 1000, THREADS, 0, own>>>(direct, 10000, 1);
    });

    for (int i = 0; i < 200; i++) {
        cudaGraphExec_t executable = instantiate(one_increment(stream, captured, MILLION));
        launch_rounds(executable, stream, 1);
        CHECK(cudaGraphExecDestroy(executable));
    }
    launcher.join();
    expect(captured, 200.0F);
    expect(direct, 4000.0F);
}
