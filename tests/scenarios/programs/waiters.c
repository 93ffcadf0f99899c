/* Work that cannot run alone, and memory that a replay must leave alone. */
#include "tests/scenarios/programs/scenario.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    ROUNDS = 6
};

static int *host_memory(void)
{
    void *memory;

    CHECK(cuMemHostAlloc(&memory, 4096, CU_MEMHOSTALLOC_DEVICEMAP));
    return memory;
}

/* WAITER early|late [LAUNCHES afterwards]: when the stream is made whose kernel ends the wait. */
SCENARIO(wait_for_stream)
{
    struct gpu gpu = gpu_open(0);
    CUstream other = strcmp(arguments[1], "early") == 0 ? new_stream() : NULL;

    for (int round = 0; round < ROUNDS; round++) {
        gpu.data[1] = 0;
        launch_many(gpu, arguments[0], 1, SMALL);
        other = other ? other : new_stream();
        launch(gpu_kernel(gpu, "set_flag"), other, gpu.data, SMALL, 0);
        gpu_finish(gpu);
    }
    for (int round = 0; arguments[2] && round < number(arguments[2]); round++) {
        launch_many(gpu, "triple", 1, LARGE);
        sleep_ms(10);
    }
    gpu_finish(gpu);
}

/* WAITER pinned|plain: a kernel is being sampled when it comes, and a new one comes behind it. */
SCENARIO(wait_for_host)
{
    struct gpu gpu = gpu_open(0);

    if (strcmp(arguments[1], "pinned") == 0)
        gpu.data = host_memory();
    launch_many(gpu, "increment", 2, LARGE);
    for (int round = 0; round < ROUNDS; round++) {
        gpu.data[1] = 0;
        launch_many(gpu, arguments[0], 1, SMALL);
        launch_many(gpu, "triple", 1, LARGE);
        gpu.data[1] = 1;
        gpu_finish(gpu);
    }
}

SCENARIO(stream_waits_for_host)
{
    struct gpu gpu = gpu_open(0);
    int *flag = host_memory();

    launch_many(gpu, "increment", 2, LARGE);
    CHECK(cuStreamWaitValue32(NULL, (CUdeviceptr)flag, 1, CU_STREAM_WAIT_VALUE_GEQ));
    launch_many(gpu, "triple", 2, LARGE);
    *flag = 1;
    gpu_finish(gpu);
}

/* first|again: the kernel outlives the recorder's wish to give the counters back, and the program.
 */
SCENARIO(persistent_kernel)
{
    struct gpu gpu = gpu_open(0);

    gpu.data[1] = 1;
    launch_many(gpu, "wait_on_volatile", strcmp(arguments[0], "again") == 0, SMALL);
    CHECK(cuCtxSynchronize());
    gpu.data[1] = 0;
    launch_many(gpu, "increment", ROUNDS, LARGE);
    gpu_finish(gpu);
    launch(gpu_kernel(gpu, "wait_on_volatile"), new_stream(), gpu.data, SMALL, 0);
    sleep_ms(1800);
}

/* PERCENT LAUNCHES */
SCENARIO(memory_in_use)
{
    struct gpu gpu = gpu_open(0);
    size_t free_bytes = free_memory();

    device_memory(free_bytes / 100 * (size_t)number(arguments[0]));
    launch_many(gpu, "increment", number(arguments[1]), LARGE);
    gpu_finish(gpu);
}

static void *launch_once(void *gpu)
{
    CHECK(cuCtxSetCurrent(((struct gpu *)gpu)->context));
    launch_many(*(struct gpu *)gpu, "increment", 1, LARGE);
    return NULL;
}

/* primary|created: how the first thread, which could be copying meanwhile, got its context. */
SCENARIO(second_thread)
{
    CUcontext context;
    pthread_t thread;

    CHECK(cuInit(0));
    bool is_primary = strcmp(arguments[0], "primary") == 0;
    if (!is_primary)
        CHECK(cuCtxCreate_v4(&context, NULL, 0, 0));
    struct gpu gpu = is_primary ? gpu_open(0) : gpu_use_current();
    CHECK(pthread_create(&thread, NULL, launch_once, &gpu));
    CHECK(pthread_join(thread, NULL));
    gpu_finish(gpu);
}

static atomic_bool has_launched_all;

static void *keep_loading(void *context)
{
    CUmodule module;

    CHECK(cuCtxSetCurrent(context));
    while (!has_launched_all) {
        CHECK(cuModuleLoadData(&module, cubin()));
        CHECK(cuModuleUnload(module));
    }
    return NULL;
}

SCENARIO(loading_thread)
{
    struct gpu gpu = gpu_open(0);
    pthread_t thread;

    CHECK(pthread_create(&thread, NULL, keep_loading, gpu.context));
    sleep_ms(20);
    launch_many(gpu, "increment", 40, LARGE);
    has_launched_all = true;
    CHECK(pthread_join(thread, NULL));
    gpu_finish(gpu);
}

/* The counters are with the first context, whose kernel goes on waiting while the second ends. */
SCENARIO(other_context_ends)
{
    struct gpu gpu = gpu_open(0);

    launch_many(gpu, "increment", ROUNDS, LARGE);
    launch_many(gpu, "wait_on_volatile", 1, SMALL);
    gpu_open(1);
    CHECK(cuDevicePrimaryCtxRelease(1));
    gpu.data[1] = 1;
    gpu_finish(gpu);
}

/* WAITER|value: a line of nodes, the middle one of which waits for the host. */
SCENARIO(graph_waits_for_host)
{
    struct gpu gpu = gpu_open(0);
    CUstream stream = new_stream();
    CUgraph graph;

    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    launch(gpu_kernel(gpu, "increment"), stream, gpu.data, LARGE, 0);
    if (strcmp(arguments[0], "value") == 0)
        CHECK(cuStreamWaitValue32(stream, (CUdeviceptr)&gpu.data[1], 1, CU_STREAM_WAIT_VALUE_GEQ));
    else
        launch(gpu_kernel(gpu, arguments[0]), stream, gpu.data, SMALL, 0);
    launch(gpu_kernel(gpu, "triple"), stream, gpu.data, LARGE, 0);
    CHECK(cuStreamEndCapture(stream, &graph));
    CUgraphExec executable = instantiate(graph);
    for (int round = 0; round < ROUNDS; round++) {
        gpu.data[1] = 0;
        launch_graph(executable, 1);
        gpu.data[1] = 1;
        gpu_finish(gpu);
    }
}
