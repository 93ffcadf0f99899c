/* Programs that give CUPTI a cause to stay just after a sample, and then launch from eight threads.
 */
#include "case.cuh"

#include <algorithm>
#include <chrono>
#include <cudaProfiler.h>
#include <thread>
#include <vector>

using clock_type = std::chrono::steady_clock;

static __global__ void count_up(unsigned *count)
{
    atomicAdd(count, 1);
}

static __global__ void persist(const volatile int *stop)
{
    for (long long end = clock64() + 20'000'000'000; !*stop && clock64() < end;)
        continue;
}

static void launch_some(cudaStream_t stream, unsigned *count)
{
    for (int i = 0; i < 400; i++)
        count_up<<<1, 1, 0, stream>>>(count);
    CHECK(cudaStreamSynchronize(stream));
}

/* The counters are given back within that time. The fastest round goes to standard error. */
static void launch_from_threads(unsigned *count, int seconds)
{
    std::vector<cudaStream_t> streams(8);
    auto fastest = clock_type::duration::max();
    unsigned launches = 0;
    unsigned counted = 0;

    std::generate(streams.begin(), streams.end(), new_stream);
    for (auto end = clock_type::now() + std::chrono::seconds(seconds); clock_type::now() < end;) {
        std::vector<std::thread> threads;
        auto began = clock_type::now();
        threads.reserve(streams.size());
        for (cudaStream_t stream : streams)
            threads.emplace_back(launch_some, stream, count);
        for (std::thread &thread : threads)
            thread.join();
        fastest = std::min(fastest, clock_type::now() - began);
        launches += 400 * streams.size();
    }
    CHECK(cudaMemcpyAsync(&counted, count, sizeof counted, cudaMemcpyDefault, streams[0]));
    CHECK(cudaStreamSynchronize(streams[0]));
    CHECK(counted != launches);
    fprintf(stderr, "fastest round: %f\n", std::chrono::duration<double>(fastest).count());
}

CASE(threads_after_sample)
{
    plugin_work();
    launch_from_threads(zeroed<unsigned>(1), argument);
}

CASE(threads_after_pause)
{
    plugin_work();
    CHECK(DRIVER(cuProfilerStop)());
    launch_from_threads(zeroed<unsigned>(1), argument);
}

CASE(threads_after_reset)
{
    plugin_work();
    CHECK(cudaDeviceReset());
    launch_from_threads(zeroed<unsigned>(1), argument);
}

CASE(threads_after_second_context)
{
    plugin_work();
    CUcontext context = new_context();
    CHECK(DRIVER(cuCtxPopCurrent)(&context));
    launch_from_threads(zeroed<unsigned>(1), argument);
}

CASE(threads_after_guest)
{
    work_before_and_under_guest();
    launch_from_threads(zeroed<unsigned>(1), argument);
}

CASE(threads_beside_persistent_kernel)
{
    auto *count = zeroed<unsigned>(1);
    auto *stop = zeroed<int>(1);
    cudaFuncAttributes attributes;

    CHECK(cudaFuncGetAttributes(&attributes, count_up)); /* Loading it would wait for the GPU. */
    plugin_work();
    persist<<<1, 1, 0, new_stream()>>>(stop);
    launch_from_threads(count, argument);
    const int one = 1;
    CHECK(cudaMemcpyAsync(stop, &one, sizeof one, cudaMemcpyDefault, new_stream()));
    CHECK(cudaDeviceSynchronize());
}
