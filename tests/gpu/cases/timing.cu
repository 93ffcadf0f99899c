/* Programs whose times from events are held against the trace. */
#include "case.cuh"

__global__ void count_down(float *values, int turns)
{
    float value = values[threadIdx.x];

    for (int i = 0; i < turns; i++)
        value = value * value;
    values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

/* Kernels of about 25 to 200 microseconds. The argument 1 waits for each, so that the GPU is idle
 * at the next, and 2 puts them in a graph. */
CASE(ladder)
{
    const int steps = 1500;
    float *values = zeroed<float>(size_t{64} * MILLION);
    float *zeros = zeroed<float>(size_t{128} * THREADS);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;

    auto step = [&] {
        for (int size : {1, 2, 4}) {
            count_down<<<128, THREADS, 0, stream>>>(zeros, size * 10000);
            if (argument == 1)
                CHECK(cudaStreamSynchronize(stream));
            increment<<<BLOCKS, THREADS, 0, stream>>>(values, size * 16 * MILLION, 1);
            if (argument == 1)
                CHECK(cudaStreamSynchronize(stream));
        }
    };
    if (argument == 2) {
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        step();
        CHECK(cudaStreamEndCapture(stream, &graph));
        CHECK(cudaGraphInstantiate(&executable, graph));
    }
    for (int i = 0; i < steps; i++) {
        if (executable)
            CHECK(cudaGraphLaunch(executable, stream));
        else
            step();
    }
    expect(values, 3.0F * steps);
}

/* Only the driver's order among the launches of one graph keeps them from losing an increment. */
CASE(graph_across_streams)
{
    cudaStream_t streams[] = {new_stream(), new_stream()};
    float *values = zeroed<float>(size_t{16} * MILLION);
    float *total = zeroed<float>(THREADS);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;

    CHECK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
    CHECK(cudaMemcpyAsync(values, total, sizeof(float), cudaMemcpyDeviceToDevice, streams[0]));
    increment<<<32, THREADS, 0, streams[0]>>>(values, 16 * MILLION, 1);
    CHECK(cudaMemcpyAsync(total, values, sizeof(float), cudaMemcpyDeviceToDevice, streams[0]));
    CHECK(cudaMemsetAsync(values, 0, sizeof(float), streams[0]));
    CHECK(cudaStreamEndCapture(streams[0], &graph));
    CHECK(cudaGraphInstantiate(&executable, graph));
    for (int i = 0; i < 60; i++)
        CHECK(cudaGraphLaunch(executable, streams[i / 3 % 2]));
    expect(total, 60.0F);
}
