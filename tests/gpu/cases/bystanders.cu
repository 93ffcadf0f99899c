/* Threads that are inside CUDA, but never launch, while the counters are taken and given back. */
#include "case.cuh"

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

enum {
    ELEMENTS = 16 * MILLION,
    ROUND_SHAPES = 8,
    ROUND_STEPS = 2000,
    PAUSE_MS = 800 /* Long enough for a rank to give the counters back. */
};

/* What a thread of Gloo does for a reduction, without a rest. */
static void copy_until(const std::atomic<bool> *done)
{
    cudaStream_t stream = new_stream();
    int *on_device = zeroed<int>(1);
    int *pinned = nullptr;

    CHECK(cudaMallocHost(&pinned, 2 * sizeof *pinned));
    for (pinned[0] = 1; !*done; pinned[0]++) {
        cudaEvent_t event = nullptr;
        CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        CHECK(cudaMemcpyAsync(on_device, pinned, sizeof *pinned, cudaMemcpyDefault, stream));
        CHECK(cudaMemcpyAsync(pinned + 1, on_device, sizeof *pinned, cudaMemcpyDefault, stream));
        CHECK(cudaEventRecord(event, stream));
        CHECK(cudaStreamWaitEvent(stream, event));
        CHECK(cudaStreamSynchronize(stream));
        CHECK(cudaEventDestroy(event));
        CHECK(pinned[1] != pinned[0]);
    }
}

/* What a library does when it is first used. The profiler has a hook in every load. */
static void load_until(const std::atomic<bool> *done)
{
    static const char code[] = ".version 7.8\n.target sm_75\n.address_size 64\n"
                               ".visible .entry nothing() { ret; }\n";

    CHECK(cudaFree(nullptr));
    while (!*done) {
        CUmodule module = nullptr;
        CUfunction function = nullptr;
        CHECK(DRIVER(cuModuleLoadData)(&module, code));
        CHECK(DRIVER(cuModuleGetFunction)(&function, module, "nothing"));
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
}

static void allocate_until(const std::atomic<bool> *done)
{
    while (!*done) {
        cudaStream_t stream = new_stream();
        void *memory = nullptr;
        CHECK(cudaMalloc(&memory, MILLION));
        CHECK(cudaFree(memory));
        CHECK(cudaStreamDestroy(stream));
    }
}

/* Each round brings a crowd of new shapes, which want the counters. */
CASE(rounds_beside_bystanders)
{
    float *values = zeroed<float>(ELEMENTS);
    std::atomic<bool> done{false};
    std::vector<std::thread> threads;

    for (auto *chore : {copy_until, copy_until, load_until, allocate_until})
        threads.emplace_back(chore, &done);
    for (int round = 0; round < argument; round++) {
        for (int i = 0; i < ROUND_STEPS * ROUND_SHAPES; i++)
            increment<<<BLOCKS + round * ROUND_SHAPES + i % ROUND_SHAPES, THREADS>>>(values,
                                                                                     ELEMENTS, 1);
        CHECK(cudaStreamSynchronize(nullptr));
        std::this_thread::sleep_for(std::chrono::milliseconds(PAUSE_MS));
    }
    done = true;
    for (std::thread &thread : threads)
        thread.join();
    expect(values, static_cast<float>(argument * ROUND_STEPS * ROUND_SHAPES));
}
