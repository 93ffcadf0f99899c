// The machine code that the recorder's scan sees. driver/behaviours.c says what the kernels do.
#include <cstdio>

#ifdef WITH_MANAGED_VARIABLE
__managed__ int total;
#endif

#define KERNEL(name) extern "C" __global__ void name(int *data, int n, int step)

__global__ void vector_add(int *data, int n, int step)
{
    data[threadIdx.x] += data[n] + step;
}

#define HARMLESS(name)                                                                             \
    KERNEL(name)                                                                                   \
    {                                                                                              \
        data[threadIdx.x] += n + step;                                                             \
    }

HARMLESS(increment)
HARMLESS(triple)
HARMLESS(data_dependent)
HARMLESS(set_flag)
HARMLESS(out_of_bounds)
HARMLESS(hidden_wait)
HARMLESS(ncclDevKernel_AllReduce)
HARMLESS(nvshmemi_barrier)
HARMLESS(bulk_copy)
HARMLESS(texture_read)

#define PRODUCT(name)                                                                              \
    KERNEL(name)                                                                                   \
    {                                                                                              \
        asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"       \
            : "+r"(data[0]), "+r"(data[1])                                                         \
            : "r"(n), "r"(step));                                                                  \
    }

PRODUCT(tensor_bf16)
PRODUCT(tensor_fp8)

KERNEL(say)
{
    printf("step %d\n", step);
}

KERNEL(wait_on_volatile)
{
    while (!static_cast<volatile int *>(data)[1])
        continue;
    data[0]++;
}

KERNEL(wait_on_atomic)
{
    while (!atomicAdd(&data[1], 0))
        continue;
    data[0]++;
}

KERNEL(take_lock)
{
    while (atomicCAS(&data[2], 0, 1))
        continue;
    data[0]++;
    atomicExch(&data[2], 0);
}
