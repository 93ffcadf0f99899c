/* Programs that go on for long enough for CUPTI to leave. */
#include "tests/scenarios/programs/scenario.h"

#include <cudaProfiler.h>
#include <pthread.h>
#include <time.h>

enum {
    THREADS = 8
};

static void outlast_visit(struct gpu gpu)
{
    CUgraphExec graph = instantiate(capture_line(gpu, 4, SMALL));

    for (int step = 0; step < 400; step++) {
        launch_many(gpu, "increment", 200, SMALL);
        launch_graph(graph, 10);
        sleep_ms(2);
    }
}

static void *outlast_on_thread(void *shared)
{
    struct gpu gpu = *(struct gpu *)shared;

    CHECK(cuCtxSetCurrent(gpu.context));
    gpu.data = device_memory(2 * sizeof *gpu.data);
    for (int step = 0; step < 300; step++) {
        launch_many(gpu, "increment", 200, SMALL);
        sleep_ms(2);
    }
    return NULL;
}

SCENARIO(threads_outlast_visit)
{
    struct gpu gpu = gpu_open(0);
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, outlast_on_thread, &gpu));
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL));
    gpu_finish(gpu);
}

struct lane {
    struct gpu gpu;
    CUstream stream;
};

static void *launch_tiny(void *own)
{
    const struct lane *lane = own;
    CUfunction function = gpu_kernel(lane->gpu, "increment");

    CHECK(cuCtxSetCurrent(lane->gpu.context));
    for (int i = 0; i < 500; i++) {
        launch(function, lane->stream, lane->gpu.data, 1000, 0);
        for (clock_t end = clock() + 8; clock() < end;)
            continue;
    }
    return NULL;
}

/* ROUNDS: each has new threads, whose kernels end long before their next launch. */
SCENARIO(rounds_of_threads)
{
    struct gpu gpu = gpu_open(0);
    pthread_t threads[THREADS];
    struct lane lanes[THREADS];

    for (int i = 0; i < THREADS; i++)
        lanes[i] = (struct lane){gpu, new_stream()};
    for (int round = 0; round < number(arguments[0]); round++) {
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_create(&threads[i], NULL, launch_tiny, &lanes[i]));
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_join(threads[i], NULL));
    }
    gpu_finish(gpu);
}

/* Late in the run, an argument of each kernel changes for good, as uninitialised bytes do. */
SCENARIO(arguments_change_once)
{
    struct gpu gpu = gpu_open(0);
    CUfunction functions[] = {gpu_kernel(gpu, "increment"), gpu_kernel(gpu, "triple")};

    for (int step = 0; step < 1200; step++) {
        for (int i = 0; i < 100; i++)
            launch(functions[i % 2], NULL, gpu.data, i % 2 ? SMALL : LARGE, step >= 800);
        CHECK(cuCtxSynchronize());
        sleep_ms(3);
    }
    gpu_finish(gpu);
}

/* load|context|start: what it does once CUPTI has left. A kernel that runs once comes last. */
SCENARIO(after_visit)
{
    struct gpu gpu = gpu_open(0);

    outlast_visit(gpu);
    if (strcmp(arguments[0], "load") == 0)
        gpu = gpu_use_current();
    else if (strcmp(arguments[0], "context") == 0)
        gpu = gpu_open(1);
    else
        CHECK(cuProfilerStart());
    launch_many(gpu, "tensor_bf16", 1, 4096);
    gpu_finish(gpu);
}

/* context|reset|pause: it gives CUPTI a cause to stay while the counters are held. */
SCENARIO(stays_after_sample)
{
    struct gpu gpu = gpu_open(0);

    launch_many(gpu, "increment", 6, LARGE);
    if (strcmp(arguments[0], "reset") == 0)
        CHECK(cuDevicePrimaryCtxReset(0));
    if (strcmp(arguments[0], "pause") == 0) {
        CHECK(cuProfilerStop());
        sleep_ms(6000);
        CHECK(cuProfilerStart());
    } else {
        gpu = gpu_open(strcmp(arguments[0], "context") == 0);
    }
    launch_many(gpu, "triple", 20, LARGE);
    gpu_finish(gpu);
}

/* RESETS: before each, it launches a grid that has not come before. */
SCENARIO(resets_often)
{
    for (unsigned grid = 1; grid <= (unsigned)number(arguments[0]); grid++) {
        struct gpu gpu = gpu_open(0);
        launch_grid(gpu_kernel(gpu, "increment"), grid, gpu.data, LARGE, 1);
        CHECK(cuDevicePrimaryCtxReset(0));
    }
}

/* An allocation that is only just too large takes the counters' memory, and then CUPTI's. */
SCENARIO(asks_too_much)
{
    struct gpu gpu = gpu_open(0);
    size_t free_bytes = free_memory();
    CUdeviceptr memory;

    launch_many(gpu, "increment", 6, LARGE);
    printf("%d\n", cuMemAlloc(&memory, free_bytes + (32 << 20)) == CUDA_ERROR_OUT_OF_MEMORY);
    gpu_finish(gpu);
}

/* load|start: it gives CUPTI a cause to come back while a kernel waits for a later launch. */
SCENARIO(waits_after_visit)
{
    struct gpu gpu = gpu_open(0);
    CUfunction waiter = gpu_kernel(gpu, "wait_on_volatile");
    CUfunction setter = gpu_kernel(gpu, "set_flag");
    CUstream streams[] = {new_stream(), new_stream()};
    CUmodule module;

    launch(setter, streams[0], gpu.data, SMALL, 0);
    launch(waiter, streams[0], gpu.data, SMALL, 0);
    outlast_visit(gpu);
    gpu_finish(gpu);
    gpu.data[1] = 0;
    launch(waiter, streams[0], gpu.data, SMALL, 0);
    CHECK(strcmp(arguments[0], "load") == 0 ? cuModuleLoadData(&module, cubin())
                                            : cuProfilerStart());
    launch(setter, streams[1], gpu.data, SMALL, 0);
    gpu_finish(gpu);
}

/* leave|pause|exit: the trace would end while a kernel waits. */
SCENARIO(waits_during_visit)
{
    struct gpu gpu = gpu_open(0);
    struct gpu beside = gpu;

    beside.data = device_memory(2 * sizeof *gpu.data);
    launch(gpu_kernel(gpu, "wait_on_volatile"), new_stream(), gpu.data, SMALL, 0);
    if (strcmp(arguments[0], "exit") == 0)
        return;
    if (strcmp(arguments[0], "pause") == 0)
        CHECK(cuProfilerStop());
    CUstream stream = new_stream();
    for (int step = 0; step < 400; step++) {
        for (int i = 0; i < 200; i++)
            launch(gpu_kernel(gpu, "increment"), stream, beside.data, SMALL, 0);
        sleep_ms(4);
    }
    gpu.data[1] = 1;
    gpu_finish(gpu);
}

/* A graph with a conditional node runs before CUPTI leaves, and after it has come back. */
SCENARIO(conditional_across_visits)
{
    struct gpu gpu = gpu_open(0);
    CUgraphExec graph = instantiate(conditional_graph(gpu));
    CUmodule module;

    launch_graph(graph, 20);
    outlast_visit(gpu);
    CHECK(cuModuleLoadData(&module, cubin()));
    launch_graph(graph, 30);
    gpu_finish(gpu);
}

SCENARIO(loads_without_end)
{
    struct gpu gpu = gpu_open(0);

    for (int step = 0; step < 1400; step++) {
        CUmodule module;
        CHECK(cuModuleLoadData(&module, cubin()));
        CHECK(cuModuleUnload(module));
        launch_many(gpu, "increment", 1000, SMALL);
    }
    gpu_finish(gpu);
}

/* STEPS: each sets memory once in 50 launches. */
SCENARIO(sets_between_launches)
{
    struct gpu gpu = gpu_open(0);

    for (int step = 0; step < number(arguments[0]); step++) {
        CHECK(cuMemsetD32Async((CUdeviceptr)gpu.data, 0, 1, NULL));
        launch_many(gpu, "increment", 50, SMALL);
        sleep_ms(step % 8 == 0);
    }
    gpu_finish(gpu);
}

/* The update comes between two samples of a kernel, and the graph runs again only at the end. */
SCENARIO(update_under_counters)
{
    struct gpu gpu = gpu_open(0);
    CUgraph source = capture_line(gpu, 1, SMALL);
    CUgraphExec graph = instantiate(source);
    CUgraphExecUpdateResultInfo outcome;

    launch_graph(graph, 40);
    for (int i = 0; i < 40; i++) {
        launch_many(gpu, "increment", 1, LARGE);
        CHECK(cuGraphExecUpdate(graph, source, &outcome));
    }
    outlast_visit(gpu);
    launch_graph(graph, 1);
    gpu_finish(gpu);
}

/* One kernel each from an image that was read at run time, from the program, and from a file. */
SCENARIO(origins)
{
    static char in_the_file[1 << 20] = {1};
    struct gpu gpu = gpu_open(0);

    launch_many(gpu, "increment", 3, SMALL);
    CHECK(cuModuleLoadData(&gpu.module, memcpy(in_the_file, cubin(), sizeof in_the_file)));
    launch_many(gpu, "triple", 3, SMALL);
    CHECK(cuModuleLoad(&gpu.module, KERNELS_CUBIN));
    launch_many(gpu, "tensor_bf16", 3, 64);
    gpu_finish(gpu);
}
