#include "tests/overhead/steady_launches.h"

#include "tests/fake_cuda/extras.h"

#include <pthread.h>

enum {
    MAX_THREADS = 64,
    WARM_STEPS = 100
};

static struct gpu gpu;
static CUfunction functions[2];
static pthread_barrier_t warm;
static CUgraph line;
static _Thread_local CUgraphExec graph;

void steady_launch(int steps)
{
    if (line) {
        graph = graph ? graph : instantiate(line);
        launch_graph(graph, steps);
        return;
    }
    for (int step = 0; step < steps; step++) {
        for (unsigned i = 0; i < STEP_LAUNCHES; i++) {
            int n = SMALL * (1 + (int)i / 2);
            cuLaunchKernel(functions[i % 2], 1 + i / 2, 1, 1, BLOCK, 1, 1, 0, NULL,
                           (void *[]){&gpu.data, &n, &step}, NULL);
        }
    }
}

static void *run(void *work)
{
    CHECK(cuCtxSetCurrent(gpu.context));
    steady_launch(WARM_STEPS);
    pthread_barrier_wait(&warm);
    ((void (*)(void))work)();
    return NULL;
}

void steady_run(int thread_count, bool in_graphs, void (*work)(void))
{
    pthread_t threads[MAX_THREADS];

    gpu = gpu_open(0);
    functions[0] = gpu_kernel(gpu, "increment");
    functions[1] = gpu_kernel(gpu, "triple");
    line = in_graphs ? capture_line(gpu, STEP_LAUNCHES / 2, SMALL) : NULL;
    /* The pauses are for the recorder's rankings. */
    for (int round = 0; round < 4; round++) {
        steady_launch(WARM_STEPS);
        sleep_ms(250);
    }
    steady_launch(WARM_STEPS);
    /* Launches queue at the recorder's lock for the moment in which it gives the counters back. */
    while (fake_profiler_is_enabled())
        sleep_ms(20);
    fake_become_null();
    pthread_barrier_init(&warm, NULL, (unsigned)thread_count);
    for (int i = 0; i < thread_count; i++)
        CHECK(pthread_create(&threads[i], NULL, run, (void *)work));
    for (int i = 0; i < thread_count; i++)
        CHECK(pthread_join(threads[i], NULL));
}
