/* Programs that time themselves, fill the GPU, use a part of it, or whose work drifts. */
#include "case.cuh"

#include <utility>
#include <vector>

enum {
    LARGE = 16 * MILLION
};

/* Times differ between runs, so they go to stderr. */
template <typename Work> static void print_time(Work work)
{
    cudaEvent_t start = nullptr;
    cudaEvent_t end = nullptr;
    float milliseconds = 0;

    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    CHECK(cudaEventRecord(start));
    work();
    CHECK(cudaEventRecord(end));
    CHECK(cudaEventSynchronize(end));
    CHECK(cudaEventElapsedTime(&milliseconds, start, end));
    fprintf(stderr, "timed %f\n", milliseconds);
}

CASE(self_timed)
{
    auto *values = zeroed<float>(LARGE);

    increment<<<BLOCKS, THREADS>>>(values, LARGE, 1);
    print_time([&] {
        for (int i = 0; i < 300; i++)
            increment<<<BLOCKS, THREADS>>>(values, LARGE, 1);
    });
    expect(values, 301.0F);
}

/* 2 * TERMS FLOP and 4 bytes for each thread. It stores nothing, but its code cannot tell. */
template <int TERMS> __global__ void polynomial(float *values)
{
    unsigned i = blockIdx.x * THREADS + threadIdx.x;
    float x = values[i];
    float sum = x;

    for (int term = 0; term < TERMS; term++)
        sum = fmaf(sum, x, 1);
    if (sum < 0)
        values[i] = sum;
}

template <int... STEPS> static void sweep(bool is_timed, std::integer_sequence<int, STEPS...>)
{
    const int n = 8 * LARGE;
    auto *values = zeroed<float>(n);
    cudaFuncAttributes attributes;

    for (auto kernel : {polynomial<32 + 16 * STEPS>...}) {
        auto launch = [&] { kernel<<<n / THREADS, THREADS>>>(values); };
        CHECK(cudaFuncGetAttributes(&attributes, kernel));
        is_timed ? print_time(launch) : launch();
    }
    expect(values, 0.0F);
}

CASE(each_kernel_once)
{
    sweep(argument, std::make_integer_sequence<int, 24>());
}

/* It sizes a cache first, and takes it after some steps. */
CASE(planned_memory)
{
    auto *values = zeroed<float>(LARGE);
    cudaFuncAttributes attributes;
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    void *cache = nullptr;

    CHECK(cudaFuncGetAttributes(&attributes, increment));
    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    for (int i = 0; i < 40; i++) {
        if (i == 20)
            CHECK(cudaMalloc(&cache, free_bytes - (size_t{32} << 20)));
        increment<<<BLOCKS, THREADS>>>(values, LARGE, 1);
    }
    expect(values, 40.0F);
}

/* 30 launches on 16 SMs, and then 20 on the whole GPU. */
CASE(partition)
{
    auto *values = zeroed<float>(LARGE);
    CUdevResource all;
    CUdevResource part;
    unsigned parts = 1;
    CUdevResourceDesc description = nullptr;
    CUgreenCtx green = nullptr;
    CUstream stream = nullptr;

    CHECK(DRIVER(cuDeviceGetDevResource)(0, &all, CU_DEV_RESOURCE_TYPE_SM));
    CHECK(DRIVER(cuDevSmResourceSplitByCount)(&part, &parts, &all, nullptr, 0, 16));
    CHECK(DRIVER(cuDevResourceGenerateDesc)(&description, &part, 1));
    CHECK(DRIVER(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
    CHECK(DRIVER(cuGreenCtxStreamCreate)(&stream, green, CU_STREAM_NON_BLOCKING, 0));
    for (int i = 0; i < 30; i++)
        increment<<<BLOCKS, THREADS, 0, stream>>>(values, LARGE, 1);
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaStreamDestroy(stream));
    CHECK(DRIVER(cuGreenCtxDestroy)(green));
    for (int i = 0; i < 20; i++)
        increment<<<BLOCKS, THREADS>>>(values, LARGE, 1);
    expect(values, 50.0F);
}

static __global__ void increment_some(float *values, const int *count)
{
    for (int i = static_cast<int>(blockIdx.x * THREADS + threadIdx.x); i < *count;
         i += BLOCKS * THREADS)
        values[i] += 1;
}

/* The counts lie on the GPU, and grow from 64 million by 80,000 a launch. */
CASE(drift)
{
    const int launches = 200;
    auto *values = zeroed<float>(size_t{5} * LARGE);
    int *counts = zeroed<int>(launches);
    std::vector<int> on_host(launches);

    for (int i = 0; i < launches; i++)
        on_host[i] = 4 * LARGE + i * (LARGE / launches);
    CHECK(cudaMemcpy(counts, on_host.data(), launches * sizeof(int), cudaMemcpyDefault));
    for (int i = 0; i < launches; i++)
        increment_some<<<BLOCKS, THREADS>>>(values, counts + i);
    expect(values, float{launches});
}

/* It fills an array of 64 by 16 elements of 16 bytes. */
CASE(batch_to_array)
{
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
    cudaArray_t array = nullptr;
    void *copy_batch = nullptr;
    size_t failed = 0;
    CUDA_MEMCPY3D_BATCH_OP copy = {};

    CHECK(cudaMallocArray(&array, &format, 64, 16));
    copy.src.type = CU_MEMCPY_OPERAND_TYPE_POINTER;
    copy.src.op.ptr.ptr = reinterpret_cast<CUdeviceptr>(zeroed<float4>(size_t{64} * 16));
    copy.dst.type = CU_MEMCPY_OPERAND_TYPE_ARRAY;
    copy.dst.op.array.array = reinterpret_cast<CUarray>(array);
    copy.extent = {64, 16, 1};
    copy.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
    CHECK(cudaGetDriverEntryPointByVersion("cuMemcpy3DBatchAsync", &copy_batch, 12080,
                                           cudaEnableDefault));
    CHECK(reinterpret_cast<PFN_cuMemcpy3DBatchAsync_v12080>(copy_batch)(1, &copy, &failed, 0,
                                                                        new_stream()));
    increment<<<1, THREADS>>>(nullptr, 0, 1);
    CHECK(cudaDeviceSynchronize());
}

/* Each round makes 6 copies of 21 KiB in all, and 2 memsets of 5 KiB. */
CASE(transfers)
{
    const size_t kib = 1024;
    auto *first = zeroed<char>(64 * kib);
    auto *second = zeroed<char>(64 * kib);
    std::vector<char> pageable(64 * kib);
    void *pinned = nullptr;
    cudaStream_t stream = new_stream();

    CHECK(cudaMallocHost(&pinned, 64 * kib));
    for (int round = 0; round < argument; round++) {
        CHECK(cudaMemcpy(first, pageable.data(), kib, cudaMemcpyHostToDevice));
        CHECK(cudaMemcpyAsync(first, pinned, 2 * kib, cudaMemcpyDefault, stream));
        CHECK(cudaMemcpyAsync(second, first, 3 * kib, cudaMemcpyDeviceToDevice, stream));
        CHECK(cudaMemcpyAsync(pinned, second, 4 * kib, cudaMemcpyDeviceToHost, stream));
        CHECK(cudaMemcpy(pageable.data(), second, 5 * kib, cudaMemcpyDefault));
        CHECK(cudaMemcpy2DAsync(first, 2 * kib, pinned, kib, kib, 6, cudaMemcpyDefault, stream));
        CHECK(cudaMemsetAsync(first, 0, kib, stream));
        CHECK(cudaMemset2D(second, 2 * kib, 0, kib, 4));
        increment<<<1, THREADS, 0, stream>>>(nullptr, 0, 1);
    }
    CHECK(cudaDeviceSynchronize());
}
