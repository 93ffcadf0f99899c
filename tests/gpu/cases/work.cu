/* Kernels whose work is easy to get wrong. */
#include "case.cuh"

#include <cuda/barrier>

CASE(two_sizes)
{
    float *values = zeroed<float>(size_t{64} * MILLION);

    for (int i = 0; i < 40; i++)
        increment<<<BLOCKS, THREADS>>>(values, i % 2 ? 64 * MILLION : 16 * MILLION, 1);
    expect(values, 40.0F);
}

/* As in training, a step has many heavy shapes, far apart among light launches. */
CASE(crowd)
{
    float *values = zeroed<float>(size_t{64} * MILLION);

    for (int step = 0; step < 150; step++) {
        for (int size = 21; size <= 40; size++) {
            increment<<<BLOCKS + size, THREADS>>>(values, size * MILLION, 1);
            for (int light = 0; light < 9; light++)
                increment<<<1, THREADS>>>(values, THREADS, 1);
        }
        CHECK(cudaDeviceSynchronize());
    }
    expect(values, 30000.0F);
}

CASE(changing_argument)
{
    float *values = zeroed<float>(size_t{16} * MILLION);

    for (int step = 1; step <= 200; step++)
        increment<<<BLOCKS, THREADS>>>(values, 16 * MILLION, static_cast<float>(step));
    expect(values, 20100.0F);
}

__global__ void increment_some(float *values, const int *n)
{
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < static_cast<unsigned>(*n);
         i += gridDim.x * blockDim.x)
        values[i] += 1;
}

CASE(data_dependent)
{
    float *values = zeroed<float>(size_t{64} * MILLION);
    int *count = zeroed<int>(1);

    for (int i = 0; i < 40; i++) {
        int n = i % 2 ? 64 * MILLION : 8 * MILLION;
        CHECK(cudaMemcpy(count, &n, sizeof n, cudaMemcpyHostToDevice));
        increment_some<<<BLOCKS, THREADS>>>(values, count);
    }
    expect(values, 40.0F);
}

CASE(overlapping_streams)
{
    cudaStream_t streams[] = {new_stream(), new_stream()};
    float *values[] = {zeroed<float>(size_t{16} * MILLION), zeroed<float>(size_t{16} * MILLION)};

    for (int i = 0; i < 80; i++)
        increment<<<32, THREADS, 0, streams[i % 2]>>>(values[i % 2], 16 * MILLION, 1);
    expect(values[0], 40.0F);
}

__global__ void dependent(float *values, int n)
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
    cudaGridDependencySynchronize();
#endif
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < static_cast<unsigned>(n);
         i += gridDim.x * blockDim.x)
        values[i] += 1;
}

CASE(dependent_launch)
{
    float *values = zeroed<float>(size_t{16} * MILLION);
    cudaLaunchAttribute early = {};
    cudaLaunchConfig_t config = {128, THREADS, 0, new_stream(), &early, 1};

    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    for (int i = 0; i < 40; i++)
        CHECK(cudaLaunchKernelEx(&config, dependent, values, 16 * MILLION));
    expect(values, 40.0F);
}

__global__ void producer(float *values, int n)
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < static_cast<unsigned>(n);
         i += gridDim.x * blockDim.x)
        values[i] += 1;
}

/* A tiny kernel starts beside a long one and waits for it. The argument 1 puts them in a graph,
 * and 2 makes so many steps that they are timed in bursts. */
CASE(early_consumer)
{
    const int steps = argument == 2 ? 30000 : 200;
    const int n = argument == 2 ? 8 * MILLION : 64 * MILLION;
    float *large = zeroed<float>(size_t{64} * MILLION);
    float *small = zeroed<float>(THREADS);
    cudaLaunchAttribute early = {};
    cudaLaunchConfig_t config = {1, THREADS, 0, new_stream(), &early, 1};
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;

    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    auto step = [&] {
        producer<<<512, THREADS, 0, config.stream>>>(large, n);
        CHECK(cudaLaunchKernelEx(&config, dependent, small, int{THREADS}));
    };
    if (argument == 1) {
        CHECK(cudaStreamBeginCapture(config.stream, cudaStreamCaptureModeGlobal));
        step();
        CHECK(cudaStreamEndCapture(config.stream, &graph));
        CHECK(cudaGraphInstantiate(&executable, graph));
    }
    for (int i = 0; i < steps; i++) {
        if (executable)
            CHECK(cudaGraphLaunch(executable, config.stream));
        else
            step();
    }
    expect(small, static_cast<float>(steps));
}

enum {
    TILE = 1024
};

/* Reads a tile with one asynchronous copy, which is a bulk (TMA) one from Hopper on. */
__global__ void bulk_copy(const float *from, float *to)
{
    using barrier = cuda::barrier<cuda::thread_scope_block>;
    alignas(16) __shared__ float tile[TILE];
    alignas(barrier) __shared__ char storage[sizeof(barrier)];
    auto *arrived = reinterpret_cast<barrier *>(storage);
    size_t first = size_t{blockIdx.x} * TILE;

    if (threadIdx.x == 0)
        init(arrived, TILE);
    __syncthreads();
    if (threadIdx.x == 0)
        cuda::memcpy_async(tile, from + first, cuda::aligned_size_t<16>(sizeof tile), *arrived);
    arrived->arrive_and_wait();
    to[first + threadIdx.x] = tile[threadIdx.x] + 1;
}

__global__ void fetch_texture(cudaTextureObject_t from, float *to)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;

    to[i] += tex1Dfetch<float>(from, static_cast<int>(i));
}

CASE(bulk_and_texture)
{
    const size_t count = size_t{BLOCKS} * TILE;
    float *from = zeroed<float>(count);
    float *to = zeroed<float>(count);
    cudaResourceDesc resource = {};
    cudaTextureDesc description = {};
    cudaTextureObject_t texture = 0;

    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {from, cudaCreateChannelDesc<float>(), count * sizeof(float)};
    CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
    for (int i = 0; i < 10; i++) {
        bulk_copy<<<BLOCKS, TILE>>>(from, to);
        fetch_texture<<<BLOCKS, TILE>>>(texture, to);
    }
    expect(to, 1.0F);
}

/* Its first launches do a tenth of the work, as in a warm-up, and no argument shows it. */
CASE(warm_up)
{
    float *values = zeroed<float>(size_t{80} * MILLION);
    int *count = zeroed<int>(1);

    for (int i = 0; i < 3000; i++) {
        int n = i < 5 ? 8 * MILLION : 80 * MILLION;
        CHECK(cudaMemcpy(count, &n, sizeof n, cudaMemcpyHostToDevice));
        increment_some<<<BLOCKS, THREADS>>>(values, count);
    }
    expect(values, 3000.0F);
}
