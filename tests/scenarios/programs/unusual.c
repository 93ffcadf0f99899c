/* Programs that change their shapes, time themselves, fill the GPU or use a part of it. */
#include "tests/scenarios/programs/scenario.h"

/* It sizes a cache first, and takes it after some steps. */
SCENARIO(planned_memory)
{
    struct gpu gpu = gpu_open(0);
    size_t free_bytes = free_memory();

    launch_many(gpu, "increment", 10, LARGE);
    device_memory(free_bytes - (32 << 20));
    launch_many(gpu, "increment", 10, LARGE);
    gpu_finish(gpu);
}

/* LAUNCHES [other]: they lie between two events, in their stream or another. It prints to stderr.
 */
SCENARIO(self_timed)
{
    struct gpu gpu = gpu_open(0);
    CUstream stream = arguments[1] ? new_stream() : NULL;
    CUevent events[2];
    float milliseconds;

    for (int i = 0; i < 2; i++)
        CHECK(cuEventCreate(&events[i], CU_EVENT_DEFAULT));
    CHECK(cuEventRecord(events[0], stream));
    launch_many(gpu, "increment", number(arguments[0]), 40 * LARGE);
    CHECK(cuEventRecord(events[1], stream));
    gpu_finish(gpu);
    CHECK(cuEventElapsedTime(&milliseconds, events[0], events[1]));
    fprintf(stderr, "timed %f\n", (double)milliseconds);
}

/* The flag is up for its first launches. Later ones wait for a stream that is made after them. */
SCENARIO(late_wait)
{
    struct gpu gpu = gpu_open(0);

    for (int round = 0; round < 8; round++) {
        gpu.data[1] = round < 4;
        launch_many(gpu, "wait_on_atomic", 1, LARGE);
        if (round >= 4)
            launch(gpu_kernel(gpu, "set_flag"), new_stream(), gpu.data, SMALL, 0);
        gpu_finish(gpu);
    }
}

static void launch_sized(struct gpu gpu, const char *name, int n, unsigned height)
{
    CHECK(cuLaunchKernel(gpu_kernel(gpu, name), (unsigned)n / 10000, height, 1, BLOCK, 1, 1, 0,
                         NULL, (void *[]){&gpu.data, &n, &n}, NULL));
}

/* ROUNDS: each times a kernel of a million blocks, with a graph after it. */
SCENARIO(times_many_blocks)
{
    struct gpu gpu = gpu_open(0);
    CUgraphExec graph;
    CUevent events[2];
    float milliseconds;

    CHECK(cuGraphInstantiate(&graph, capture_line(gpu, 1, SMALL), 0));
    for (int i = 0; i < 2; i++)
        CHECK(cuEventCreate(&events[i], CU_EVENT_DEFAULT));
    for (int round = 0; round < number(arguments[0]); round++) {
        CHECK(cuEventRecord(events[0], NULL));
        launch_sized(gpu, "triple", 40 * LARGE, 10);
        CHECK(cuGraphLaunch(graph, NULL));
        CHECK(cuEventRecord(events[1], NULL));
        CHECK(cuCtxSynchronize());
        CHECK(cuEventElapsedTime(&milliseconds, events[0], events[1]));
    }
    gpu_finish(gpu);
}

/* STEPS SHAPES: each step has a size of its own, with so many shapes of one kernel and one of
 * another. */
SCENARIO(changing_shapes)
{
    struct gpu gpu = gpu_open(0);
    int shapes = number(arguments[1]);

    for (int step = 0; step < number(arguments[0]); step++) {
        int n = LARGE + step * 37 % 1009 * (LARGE / 500);
        for (int shape = 1; shape <= shapes; shape++)
            for (int layer = 0; layer < 2; layer++)
                launch_sized(gpu, "increment", n, (unsigned)shape);
        launch_sized(gpu, "triple", 8 * n, 1);
        CHECK(cuCtxSynchronize());
        sleep_ms(8);
    }
    gpu_finish(gpu);
}

/* CALLS: in each, one kernel's grid grows with every fourth token, as attention's does. */
SCENARIO(growing_shapes)
{
    struct gpu gpu = gpu_open(0);

    for (int token = 0; token < 120 * number(arguments[0]); token++) {
        for (int layer = 0; layer < 6; layer++) {
            launch_many(gpu, "increment", 40, SMALL);
            launch_sized(gpu, "triple", LARGE / 10 + token % 120 / 4 * 10000, 1);
        }
        CHECK(cuCtxSynchronize());
        sleep_ms(10);
    }
    gpu_finish(gpu);
}

/* STEPS: each has a grid of its own, and an argument that is not used changes within it. */
SCENARIO(changing_shapes_and_noise)
{
    struct gpu gpu = gpu_open(0);

    for (int step = 0; step < number(arguments[0]); step++) {
        int n = LARGE + step * 10000;
        for (int i = 0; i < 40; i++)
            launch_grid(gpu_kernel(gpu, "increment"), (unsigned)n / 10000, gpu.data, n, i / 2);
        CHECK(cuCtxSynchronize());
        sleep_ms(8);
    }
    gpu_finish(gpu);
}

/* STEPS: every sixth brings a new value in an argument that the kernel does not use. */
SCENARIO(changing_arguments)
{
    struct gpu gpu = gpu_open(0);

    for (int step = 0; step < number(arguments[0]); step++) {
        launch(gpu_kernel(gpu, "increment"), NULL, gpu.data, LARGE, step / 6);
        sleep_ms(4);
    }
    gpu_finish(gpu);
}

SCENARIO(partition)
{
    struct gpu gpu = gpu_open(0);
    CUstream stream;

    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the stand-in's handle is the number of SMs. */
    CHECK(cuGreenCtxStreamCreate(&stream, (CUgreenCtx)16, CU_STREAM_NON_BLOCKING, 0));
    for (int i = 0; i < 10; i++)
        launch(gpu_kernel(gpu, "increment"), stream, gpu.data, LARGE, 0);
    launch_many(gpu, "increment", 20, LARGE);
    gpu_finish(gpu);
}

/* STEPS: each has a copy from pageable memory, one to pinned memory and a memset; then in a graph.
 */
SCENARIO(copies)
{
    static char pageable[2000];
    struct gpu gpu = gpu_open(0);
    CUdeviceptr target = (CUdeviceptr)device_memory(4096);
    CUstream stream = new_stream();
    void *pinned;
    CUgraph graph;

    CHECK(cuMemHostAlloc(&pinned, 4096, 0));
    for (int step = 0; step <= number(arguments[0]); step++) {
        if (step == number(arguments[0]))
            CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
        CHECK(cuMemcpyAsync(target, (CUdeviceptr)pageable, sizeof pageable, stream));
        launch(gpu_kernel(gpu, "increment"), stream, gpu.data, SMALL, 0);
        CHECK(cuMemcpyAsync((CUdeviceptr)pinned, target, 100, stream));
        CHECK(cuMemsetD32Async(target, 0, 10, stream));
    }
    CHECK(cuStreamEndCapture(stream, &graph));
    launch_graph(instantiate(graph), number(arguments[0]));
    gpu_finish(gpu);
}

__attribute__((noinline)) static void seldom_caller(struct gpu gpu)
{
    launch(gpu_kernel(gpu, "triple"), NULL, gpu.data, SMALL, 0);
    CHECK(0); /* Not a tail call. */
}

SCENARIO(callers)
{
    struct gpu gpu = gpu_open(0);

    seldom_caller(gpu);
    launch_graph(instantiate(capture_line(gpu, 1, LARGE)), 20);
    gpu_finish(gpu);
}
