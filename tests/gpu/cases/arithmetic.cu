/* Arithmetic that the counters alone misjudge. Each kernel runs on BLOCKS * THREADS threads. */
#include "case.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

enum {
    TURNS = 512,
    LAUNCHES = 12
};

#define OWN_ELEMENT (values[blockIdx.x * THREADS + threadIdx.x])

// A kernel takes its arguments by value, and the macros' arguments are types.
// NOLINTBEGIN(performance-unnecessary-value-param, bugprone-macro-parentheses)
#define ONCE(name, type, operation)                                                                \
    __global__ void name(type *values, type by)                                                    \
    {                                                                                              \
        OWN_ELEMENT = operation(OWN_ELEMENT, by);                                                  \
    }

#define CHAIN(name, type, fma)                                                                     \
    __global__ void name(type *values, type by)                                                    \
    {                                                                                              \
        type value = OWN_ELEMENT;                                                                  \
        _Pragma("unroll 8") for (int turn = 0; turn < TURNS; turn++) value = fma(value, by, by);   \
        OWN_ELEMENT = value;                                                                       \
    }

ONCE(add_half, half, __hadd)
ONCE(add_half2, half2, __hadd2)
ONCE(multiply_half, half, __hmul)
ONCE(multiply_half2, half2, __hmul2)
CHAIN(chain_half, half, __hfma)
CHAIN(chain_half2, half2, __hfma2)

#if !defined __CUDA_ARCH__ || __CUDA_ARCH__ >= 800
ONCE(add_bfloat2, nv_bfloat162, __hadd2)
ONCE(multiply_bfloat, nv_bfloat16, __hmul)
CHAIN(chain_bfloat, nv_bfloat16, __hfma)
CHAIN(chain_bfloat2, nv_bfloat162, __hfma2)
#endif

/* The data decides which loop a thread runs, so the code cannot tell the FLOP. */
__global__ void chain_either(half2 *values, half2 by, int turns)
{
    half2 value = OWN_ELEMENT;

    if (__low2float(value) < 0) {
        for (int turn = 0; turn < turns; turn++)
            value.x = __hfma(value.x, by.x, by.y);
    } else {
        for (int turn = 0; turn < turns; turn++)
            value = __hfma2(value, by, by);
    }
    OWN_ELEMENT = value;
}
// NOLINTEND(performance-unnecessary-value-param, bugprone-macro-parentheses)

template <typename T> static void launch_zeroed(void (*kernel)(T *, T))
{
    T *values = zeroed<T>(size_t{BLOCKS} * THREADS);

    for (int i = 0; i < LAUNCHES; i++)
        kernel<<<BLOCKS, THREADS>>>(values, T{});
}

CASE(halves)
{
    half2 *values = zeroed<half2>(size_t{BLOCKS} * THREADS);

    for (auto *kernel : {add_half, multiply_half, chain_half})
        launch_zeroed(kernel);
    for (auto *kernel : {add_half2, multiply_half2, chain_half2})
        launch_zeroed(kernel);
#ifndef __CUDA_ARCH__
    for (auto *kernel : {multiply_bfloat, chain_bfloat})
        launch_zeroed(kernel);
    for (auto *kernel : {add_bfloat2, chain_bfloat2})
        launch_zeroed(kernel);
#endif
    for (int i = 0; i < LAUNCHES; i++)
        chain_either<<<BLOCKS, THREADS>>>(values, half2{}, TURNS);
    expect(reinterpret_cast<int *>(values), 0);
}

/* Every turn has a BF16 product of 4,096 FLOP a warp, and every eighth an INT8 one of 8,192. */
__global__ void two_products(int *values, int turns, unsigned operand)
{
#if __CUDA_ARCH__ >= 800
    float sums[4] = {};
    int counts[4] = {};

    for (int turn = 0; turn < turns; turn++) {
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
                     "{%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3};"
                     : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                     : "r"(operand));
        if (turn % 8 == 0)
            asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, "
                         "{%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3};"
                         : "+r"(counts[0]), "+r"(counts[1]), "+r"(counts[2]), "+r"(counts[3])
                         : "r"(operand));
    }
    for (int i = 0; i < 4; i++)
        OWN_ELEMENT |= __float_as_int(sums[i]) | counts[i];
#else
    OWN_ELEMENT = turns * static_cast<int>(operand);
#endif
}

CASE(predicated_products)
{
    int *values = zeroed<int>(size_t{BLOCKS} * THREADS);

    for (int i = 0; i < 40; i++)
        two_products<<<BLOCKS, THREADS>>>(values, TURNS, 0);
    expect(values, 0);
}

__global__ void shift_and_xor(unsigned *values, int turns)
{
    unsigned state = OWN_ELEMENT;

    for (int turn = 0; turn < turns; turn++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    OWN_ELEMENT = state;
}

CASE(integers)
{
    unsigned *values = zeroed<unsigned>(size_t{BLOCKS} * THREADS);

    for (int i = 0; i < LAUNCHES; i++)
        shift_and_xor<<<BLOCKS, THREADS>>>(values, 4 * TURNS);
    expect(values, 0U);
}
