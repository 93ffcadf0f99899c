#include "tests/fake_cuda/extras.h"
#include "tests/scenarios/programs/scenario.h"

#include <pthread.h>

extern __typeof__(cuGraphLaunch) cuGraphLaunch_ptsz;

enum {
    ROUNDS = 20
};

struct node_arguments {
    int *data;
    int n;
    int step;
    void *pointers[3];
};

static CUDA_KERNEL_NODE_PARAMS kernel_node(struct gpu gpu, const char *name, int n)
{
    static struct node_arguments kept;

    kept = (struct node_arguments){gpu.data, n, 0, {&kept.data, &kept.n, &kept.step}};
    return (CUDA_KERNEL_NODE_PARAMS){gpu_kernel(gpu, name),        GRID, 1, 1, BLOCK, 1, 1,
                                     .kernelParams = kept.pointers};
}

static CUgraphNode add_kernel(CUgraph graph, CUgraphNode after, struct gpu gpu, const char *name,
                              int n)
{
    const CUDA_KERNEL_NODE_PARAMS kernel = kernel_node(gpu, name, n);
    CUgraphNode node;

    CHECK(cuGraphAddKernelNode(&node, graph, &after, after != NULL, &kernel));
    return node;
}

static CUgraphNode add_node(CUgraph graph, CUgraphNode after, CUgraphNodeParams *any)
{
    CUgraphNode node;

    CHECK(cuGraphAddNode_v2(&node, graph, &after, NULL, after != NULL, any));
    return node;
}

static CUgraph new_graph(void)
{
    CUgraph graph;

    CHECK(cuGraphCreate(&graph, 0));
    return graph;
}

static void run(struct gpu gpu, CUgraph graph)
{
    launch_graph(instantiate(graph), ROUNDS);
    gpu_finish(gpu);
}

/* PAIRS LAUNCHES */
SCENARIO(graph_line)
{
    struct gpu gpu = gpu_open(0);
    CUgraph graph = capture_line(gpu, number(arguments[0]), LARGE);
    CUgraphExec executable = instantiate(graph);

    CHECK(cuGraphDestroy(graph));
    launch_graph(executable, number(arguments[1]) - 1);
    CHECK(cuCtxSynchronize());
    CHECK(cuGraphLaunch_ptsz(executable, NULL));
    CHECK(cuGraphExecDestroy(executable));
    gpu_finish(gpu);
}

SCENARIO(graph_with_user_object)
{
    struct gpu gpu = gpu_open(0);
    CUgraph graph = capture_line(gpu, 1, LARGE);

    CHECK(cuGraphRetainUserObject(graph, NULL, 1, 0));
    launch_graph(instantiate(graph), 3);
    gpu_finish(gpu);
}

SCENARIO(graph_among_launches)
{
    struct gpu gpu = gpu_open(0);
    CUgraphExec graph = instantiate(capture_line(gpu, 1, LARGE));

    for (int round = 0; round < ROUNDS; round++) {
        launch_many(gpu, "increment", 1, LARGE);
        launch_many(gpu, "tensor_bf16", 1, 4096);
        launch_graph(graph, 1);
    }
    gpu_finish(gpu);
}

SCENARIO(graph_with_transfers)
{
    struct gpu gpu = gpu_open(0);
    CUdeviceptr words = (CUdeviceptr)gpu.data;
    CUstream stream = new_stream();
    CUgraph graph;

    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    launch(gpu_kernel(gpu, "increment"), stream, gpu.data, LARGE, 0);
    CHECK(cuMemcpyAsync(words + 64, words, sizeof(int), stream));
    CHECK(cuMemsetD32Async(words, 5, 1, stream));
    launch(gpu_kernel(gpu, "triple"), stream, gpu.data, LARGE, 0);
    CHECK(cuStreamEndCapture(stream, &graph));
    CUgraphExec executable = instantiate(graph);
    for (int round = 0; round < ROUNDS; round++) {
        launch_graph(executable, 1);
        gpu_finish(gpu);
        printf("copied %d\n", gpu.data[16]);
        gpu.data[0] = round;
    }
}

/* The nodes of one kernel differ only in an argument, and run against the order of creation. */
SCENARIO(graph_built_backwards)
{
    struct gpu gpu = gpu_open(0);
    CUgraph graph = new_graph();
    CUgraphNode nodes[3];

    nodes[2] = add_kernel(graph, NULL, gpu, "triple", LARGE);
    nodes[1] = add_kernel(graph, NULL, gpu, "increment", LARGE);
    nodes[0] = add_kernel(graph, NULL, gpu, "increment", SMALL);
    CHECK(cuGraphAddDependencies_v2(graph, nodes, nodes + 1, NULL, 2));
    run(gpu, graph);
}

SCENARIO(graph_updates)
{
    struct gpu gpu = gpu_open(0);
    CUgraph graph = new_graph();
    CUgraphNode first = add_kernel(graph, NULL, gpu, "increment", LARGE);
    CUgraphNode second = add_kernel(graph, first, gpu, "triple", LARGE);
    CUgraphExec executable = instantiate(graph);
    CUgraphExecUpdateResultInfo outcome;

    launch_graph(executable, ROUNDS);
    const CUDA_KERNEL_NODE_PARAMS kernel = kernel_node(gpu, "_Z10vector_addPiii", LARGE);
    CHECK(cuGraphExecKernelNodeSetParams(executable, first, &kernel));
    launch_graph(executable, ROUNDS);
    CHECK(cuGraphNodeSetEnabled(executable, second, 0));
    launch_graph(executable, ROUNDS);
    CHECK(cuGraphNodeSetEnabled(executable, second, 1));
    CHECK(!cuGraphExecUpdate(executable, capture_line(gpu, 2, SMALL), &outcome));
    launch_graph(executable, ROUNDS);
    CHECK(cuGraphExecUpdate(executable, capture_line(gpu, 1, SMALL), &outcome));
    launch_graph(executable, ROUNDS);
    gpu_finish(gpu);
}

/* Two increments, created in either order, and a tripling whose edges list the small one first. */
static CUgraph joined(struct gpu gpu, bool small_first, CUgraphNode *small)
{
    CUgraph graph = new_graph();
    CUgraphNode after[2];
    CUgraphNode join;

    for (int turn = 0; turn < 2; turn++) {
        int which = small_first ? turn : 1 - turn;
        after[which] = add_kernel(graph, NULL, gpu, which ? "_Z10vector_addPiii" : "increment",
                                  which ? LARGE : SMALL);
    }
    const CUDA_KERNEL_NODE_PARAMS kernel = kernel_node(gpu, "triple", LARGE);
    CHECK(cuGraphAddKernelNode(&join, graph, after, 2, &kernel));
    *small = after[0];
    return graph;
}

SCENARIO(graph_updated_from_other_order)
{
    struct gpu gpu = gpu_open(0);
    CUgraphExecUpdateResultInfo outcome;
    CUgraphNode small;
    CUgraphNode unused;
    CUgraphExec executable = instantiate(joined(gpu, true, &small));

    CHECK(cuGraphNodeSetEnabled(executable, small, 0));
    CHECK(cuGraphExecUpdate(executable, joined(gpu, false, &unused), &outcome));
    launch_graph(executable, ROUNDS);
    gpu_finish(gpu);
}

/* The driver does not tell how it pairs the two, and the node that is off could be either. */
SCENARIO(graph_updated_with_two_sinks)
{
    struct gpu gpu = gpu_open(0);
    CUgraph graph = new_graph();
    CUgraphNode first = add_kernel(graph, NULL, gpu, "triple", LARGE);
    CUgraphExecUpdateResultInfo outcome;

    add_kernel(graph, NULL, gpu, "increment", LARGE);
    CUgraphExec executable = instantiate(graph);
    CHECK(cuGraphExecUpdate(executable, graph, &outcome));
    CHECK(cuGraphNodeSetEnabled(executable, first, 0));
    launch_graph(executable, ROUNDS);
    gpu_finish(gpu);
}

/* With a function given, the driver ignores the context, so programs leave it uninitialised. */
SCENARIO(graph_update_with_garbage_context)
{
    struct gpu gpu = gpu_open(0);
    CUgraph graph = new_graph();
    CUgraphNode node = add_kernel(graph, NULL, gpu, "increment", LARGE);
    CUgraphExec executable = instantiate(graph);
    CUDA_KERNEL_NODE_PARAMS kernel = kernel_node(gpu, "triple", LARGE);

    memset(&kernel.ctx, 0x55, sizeof(CUcontext));
    CHECK(cuGraphExecKernelNodeSetParams(executable, node, &kernel));
    launch_graph(executable, ROUNDS);
    gpu_finish(gpu);
}

SCENARIO(graph_with_attributes)
{
    struct gpu gpu = gpu_open(0);
    CUgraph graph = new_graph();
    CUgraphNode node = add_kernel(graph, NULL, gpu, "increment", LARGE);

    CHECK(cuGraphKernelNodeSetAttribute(
        node, CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
        &(CUkernelNodeAttrValue){.accessPolicyWindow.num_bytes = 1000}));
    CHECK(
        cuGraphKernelNodeSetAttribute(node, CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION,
                                      &(CUkernelNodeAttrValue){.preferredClusterDim = {4, 1, 1}}));
    run(gpu, graph);
    printf("attributes %d\n", gpu.data[3]);
}

SCENARIO(recapture)
{
    struct gpu gpu = gpu_open(0);
    CUstream stream = new_stream();
    CUgraph graph = capture_line(gpu, 1, LARGE);

    CHECK(cuStreamBeginRecaptureToGraph(stream, CU_STREAM_CAPTURE_MODE_GLOBAL, graph, NULL, NULL));
    launch(gpu_kernel(gpu, "increment"), stream, gpu.data, LARGE, 0);
    launch(gpu_kernel(gpu, "triple"), stream, gpu.data, LARGE, 0);
    CHECK(cuStreamEndCapture(stream, &graph));
    run(gpu, graph);
}

SCENARIO(graph_child)
{
    struct gpu gpu = gpu_open(0);
    CUgraph graph = new_graph();
    CUgraphNodeParams child = {CU_GRAPH_NODE_TYPE_GRAPH,
                               .graph.graph = capture_line(gpu, 1, SMALL)};
    CUgraphNode node = add_node(graph, add_kernel(graph, NULL, gpu, "triple", LARGE), &child);

    add_kernel(graph, node, gpu, "increment", LARGE);
    CUgraphExec executable = instantiate(graph);
    launch_graph(executable, ROUNDS);
    CHECK(cuGraphExecChildGraphNodeSetParams(executable, node, capture_line(gpu, 1, 2 * LARGE)));
    launch_graph(executable, ROUNDS);
    gpu_finish(gpu);
}

CUgraph conditional_graph(struct gpu gpu)
{
    CUgraph graph = new_graph();
    CUgraphNodeParams branch = {
        CU_GRAPH_NODE_TYPE_CONDITIONAL,
        .conditional = {.type = CU_GRAPH_COND_TYPE_IF, .size = 1, .ctx = gpu.context}};

    CHECK(cuGraphConditionalHandleCreate(&branch.conditional.handle, graph, gpu.context, 1,
                                         CU_GRAPH_COND_ASSIGN_DEFAULT));
    add_node(graph, add_kernel(graph, NULL, gpu, "increment", LARGE), &branch);
    add_kernel(branch.conditional.phGraph_out[0], NULL, gpu, "triple", LARGE);
    return graph;
}

SCENARIO(graph_conditional)
{
    struct gpu gpu = gpu_open(0);
    CUgraph graph = conditional_graph(gpu);

    launch_many(gpu, "_Z10vector_addPiii", ROUNDS, LARGE);
    run(gpu, graph);
    launch_many(gpu, "bulk_copy", ROUNDS, LARGE);
}

static void print_result(void *data)
{
    printf("the host sees %d\n", *(int *)data);
}

SCENARIO(graph_calls_host)
{
    struct gpu gpu = gpu_open(0);
    CUstream stream = new_stream();
    CUgraph graph;

    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    launch(gpu_kernel(gpu, "increment"), stream, gpu.data, LARGE, 0);
    CHECK(cuLaunchHostFunc(stream, print_result, gpu.data));
    CHECK(cuStreamEndCapture(stream, &graph));
    run(gpu, graph);
}

SCENARIO(host_function_between_launches)
{
    struct gpu gpu = gpu_open(0);

    for (int round = 0; round < ROUNDS; round++) {
        launch_many(gpu, "increment", 1, LARGE);
        CHECK(cuLaunchHostFunc_v2(NULL, print_result, gpu.data, 0));
    }
    gpu_finish(gpu);
}

/* WAITER: a branch that ends only once its neighbour has run. */
SCENARIO(graph_branches_wait)
{
    struct gpu gpu = gpu_open(0);
    CUgraph graph = new_graph();

    add_kernel(graph, NULL, gpu, arguments[0], LARGE);
    add_kernel(graph, NULL, gpu, "set_flag", LARGE);
    CUgraphExec executable = instantiate(graph);
    for (int round = 0; round < ROUNDS; round++) {
        gpu.data[1] = 0;
        launch_graph(executable, 1);
        gpu_finish(gpu);
    }
}

static pthread_barrier_t turn;

static void *launch_during_capture(void *data)
{
    struct gpu gpu = *(struct gpu *)data;

    CHECK(cuCtxSetCurrent(gpu.context));
    for (int phase = 0; phase < 3; phase++) {
        launch_many(gpu, phase == 0 ? "tensor_bf16" : "_Z10vector_addPiii", phase == 0 ? 2 : ROUNDS,
                    phase == 0 ? 4096 : LARGE);
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
    }
    return NULL;
}

/* The other thread is being sampled when the capture begins, and meets a new kernel during it. */
SCENARIO(capture_beside_launches)
{
    struct gpu gpu = gpu_open(0);
    CUstream stream = new_stream();
    pthread_t thread;
    CUgraph graph;

    pthread_barrier_init(&turn, NULL, 2);
    CHECK(pthread_create(&thread, NULL, launch_during_capture, &gpu));
    for (int phase = 0; phase < 3; phase++) {
        pthread_barrier_wait(&turn);
        if (phase == 0) {
            CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
            launch(gpu_kernel(gpu, "triple"), stream, gpu.data, LARGE, 0);
        } else if (phase == 1) {
            sleep_ms(300); /* For the recorder's own thread to have its turn. */
            CHECK(cuStreamEndCapture(stream, &graph));
        }
        pthread_barrier_wait(&turn);
    }
    CHECK(pthread_join(thread, NULL));
    run(gpu, graph);
}

/* STEPS: as in decoding, with a step number; and with two sizes in turn. */
SCENARIO(graph_updated_each_step)
{
    struct gpu gpu = gpu_open(0);
    CUgraph graph = new_graph();
    CUgraphNode node = add_kernel(graph, NULL, gpu, "increment", LARGE);
    CUgraphExec executable = instantiate(graph);

    for (int step = 0; step < number(arguments[0]); step++) {
        CUDA_KERNEL_NODE_PARAMS kernel = kernel_node(gpu, "increment", step % 2 ? SMALL : LARGE);
        kernel.kernelParams[2] = &step;
        CHECK(cuGraphExecKernelNodeSetParams(executable, node, &kernel));
        launch_graph(executable, 1);
    }
    gpu_finish(gpu);
}
