/* Small CUDA programs for the GPU suite. Each checks its own result and prints it. */
#ifndef ROOFPROBE_CASE_CUH
#define ROOFPROBE_CASE_CUH

#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <cudaTypedefs.h>
#include <cuda_runtime.h>

#define CHECK(call) check((call), #call, __LINE__)

inline void check(int result, const char *call, int line)
{
    if (result == 0)
        return;
    printf("line %d: %s gave %d\n", line, call, result);
    exit(1);
}

/* A driver function, found as frameworks find them. */
#define DRIVER(name) (reinterpret_cast<decltype(&(name))>(driver_function(#name)))

inline void *driver_function(const char *name)
{
    void *function = nullptr;

    CHECK(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault));
    return function;
}

/* It becomes current. From CUDA 12.5 on, the name stands for this form. */
inline CUcontext new_context()
{
    auto create = reinterpret_cast<PFN_cuCtxCreate_v12050>(driver_function("cuCtxCreate"));
    CUcontext context = nullptr;

    CHECK(create(&context, nullptr, 0, 0));
    return context;
}

template <typename T> T *zeroed(size_t count)
{
    T *memory = nullptr;

    CHECK(cudaMalloc(&memory, count * sizeof(T)));
    CHECK(cudaMemset(memory, 0, count * sizeof(T)));
    CHECK(cudaDeviceSynchronize());
    return memory;
}

inline cudaStream_t new_stream()
{
    cudaStream_t stream = nullptr;

    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

template <typename T> void expect(const T *on_device, T expected)
{
    T value;

    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(&value, on_device, sizeof value, cudaMemcpyDefault));
    printf("value %.0f\n", static_cast<double>(value));
    CHECK(value != expected);
}

enum {
    BLOCKS = 1024,
    THREADS = 256,
    MILLION = 1000000
};

/* n FLOP and 8n bytes, on any grid. */
__global__ void increment(float *values, int n, float by);

extern "C" void plugin_work(); /* 15 increments. */

/* That work, and the same under the profiler GUEST, with the CUPTI that GUEST_CUPTI names. */
void work_before_and_under_guest();

struct test_case {
    const char *name;
    void (*run)(int argument);
    const test_case *next;

    test_case(const char *case_name, void (*function)(int)) noexcept;
};

#define CASE(name)                                                                                 \
    static void run_##name(int argument);                                                          \
    static const test_case case_##name(#name, run_##name);                                         \
    static void run_##name([[maybe_unused]] int argument)

#endif
