/* Programs that go on for long enough for CUPTI to leave. */
#include "case.cuh"

#include <atomic>
#include <chrono>
#include <cudaProfiler.h>
#include <thread>
#include <unistd.h>
#include <vector>

static __global__ void tally(unsigned *count)
{
    atomicAdd(count, 1);
}

static cudaGraphExec_t tallies(unsigned *count, cudaStream_t stream, int nodes)
{
    cudaKernelNodeParams kernel = {
        .func = reinterpret_cast<void *>(tally), .gridDim = 1, .blockDim = 1};
    void *arguments[] = {static_cast<void *>(&count)};
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t node = nullptr;
    cudaGraphExec_t made = nullptr;

    kernel.kernelParams = arguments;
    CHECK(cudaGraphCreate(&graph, 0));
    for (int i = 0; i < nodes; i++) {
        cudaGraphNode_t before = node;
        CHECK(cudaGraphAddKernelNode(&node, graph, &before, i > 0, &kernel));
    }
    CHECK(cudaGraphInstantiate(&made, graph));
    CHECK(cudaGraphUpload(made, stream));
    CHECK(cudaGraphDestroy(graph));
    return made;
}

/* Each round has a new stream and a new graph, and runs one graph that lasts. */
static void churn(unsigned *count, int least_rounds, std::atomic_uint *all_rounds)
{
    const char *until = getenv("RUN_UNTIL_FILE");
    cudaGraphExec_t lasting = tallies(count, new_stream(), 4);

    for (int round = 0; round < least_rounds || (until && access(until, F_OK) != 0); round++) {
        ++*all_rounds;
        cudaStream_t stream = new_stream();
        cudaGraphExec_t passing = tallies(count, stream, 2);
        for (int i = 0; i < 10; i++) {
            for (int j = 0; j < 4; j++)
                tally<<<1, 1, 0, stream>>>(count);
            CHECK(cudaGraphLaunch(lasting, stream));
            CHECK(cudaGraphLaunch(passing, stream));
        }
        CHECK(cudaStreamSynchronize(stream));
        CHECK(cudaGraphExecDestroy(passing));
        CHECK(cudaStreamDestroy(stream));
    }
}

CASE(churning_threads)
{
    auto *count = zeroed<unsigned>(1);
    std::vector<std::thread> threads(8);
    std::atomic_uint rounds = 0;

    if (!isatty(STDIN_FILENO))
        getchar(); /* It waits for its turn on the GPU, as workloads/job.py does. */
    for (auto &thread : threads)
        thread = std::thread(churn, count, argument, &rounds);
    for (auto &thread : threads)
        thread.join();
    expect(count, 100 * rounds);
}

static __global__ void latecomer(float *values, int n)
{
    for (int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < n;
         i += BLOCKS * THREADS)
        values[i] += 1;
}

static void outlast_visit(unsigned *count, int seconds)
{
    using clock = std::chrono::steady_clock;

    for (auto end = clock::now() + std::chrono::seconds(seconds); clock::now() < end;)
        tally<<<1, 1>>>(count);
}

/* Tiny launches for some seconds, and then a kernel that runs once. */
CASE(late_kernel)
{
    auto *values = zeroed<float>(MILLION);

    outlast_visit(zeroed<unsigned>(1), argument);
    latecomer<<<BLOCKS, THREADS>>>(values, MILLION);
    expect(values, 1.0F);
}

static __global__ void await_count(const volatile unsigned *count, unsigned *seen)
{
    for (long long end = clock64() + 10'000'000'000; !*count && clock64() < end;)
        continue;
    *seen = *count;
}

/* cuProfilerStart asks for a trace while a kernel waits for the next launch. */
CASE(late_waiter)
{
    auto *counts = zeroed<unsigned>(3);
    cudaStream_t waiting = new_stream();
    cudaStream_t counting = new_stream();

    tally<<<1, 1>>>(counts);
    await_count<<<1, 1>>>(counts, counts + 2);
    outlast_visit(counts, argument);
    CHECK(cudaDeviceSynchronize());
    await_count<<<1, 1, 0, waiting>>>(counts + 1, counts + 2);
    CHECK(DRIVER(cuProfilerStart)());
    tally<<<1, 1, 0, counting>>>(counts + 1);
    expect(counts + 2, 1U);
}
