// Examples for the code scan. A kernel's name begins with what the scan must find in it.
#include <cassert>
#include <cstdio>

// They never run, share one signature, and paste assembly together.
// NOLINTBEGIN(bugprone-*, misc-unused-parameters, readability-non-const-parameter)

#define KERNEL(name) extern "C" __global__ void name(int *p, int n)

#define SPIN(name, reading)                                                                        \
    KERNEL(name)                                                                                   \
    {                                                                                              \
        while (!(reading))                                                                         \
            continue;                                                                              \
        p[1] = n;                                                                                  \
    }

#define SPIN_ON(name, instruction)                                                                 \
    SPIN(name, [=] {                                                                               \
        int value;                                                                                 \
        asm volatile(instruction : "=r"(value) : "l"(p) : "memory");                               \
        return value;                                                                              \
    }())

__device__ volatile int flag;

static __device__ __noinline__ int peek(int *p)
{
    return *static_cast<volatile int *>(p);
}

static __device__ __noinline__ int spin(int *p)
{
    while (!atomicAdd(p, 0))
        continue;
    return 1;
}

__device__ int (*readers[])(int *) = {peek, spin};

SPIN(spins_on_volatile, *static_cast<volatile int *>(p))
SPIN(spins_on_variable, flag)
SPIN(spins_and_sleeps, (__nanosleep(100), *static_cast<volatile int *>(p)))
SPIN(spins_on_system_atomic, atomicAdd_system(p, 0))
SPIN_ON(spins_on_acquire, "ld.acquire.sys.global.b32 %0, [%1];")
SPIN_ON(spins_on_generic, "ld.volatile.b32 %0, [%1];")
SPIN_ON(spins_on_mmio, "ld.mmio.relaxed.sys.global.b32 %0, [%1];")
SPIN_ON(polls_acquire, "ld.acquire.gpu.global.b32 %0, [%1];")
SPIN_ON(polls_relaxed, "ld.relaxed.gpu.global.b32 %0, [%1];")
SPIN_ON(polls_generic_atomic, "atom.add.u32 %0, [%1], 1;")
SPIN_ON(polls_half_atomic, "atom.global.add.noftz.f16x2 %0, [%1], %0;")
SPIN(polls_add, atomicAdd(p, 0))
SPIN(polls_or, atomicOr(p, 0))
SPIN(polls_exchange, atomicExch(p, 0))
SPIN(polls_compare, atomicCAS(p, 1, 2))
SPIN(polls_wide_compare, atomicCAS(reinterpret_cast<unsigned long long *>(p), 1, 2))
SPIN(polls_float, atomicAdd(reinterpret_cast<float *>(p), 1.0F) > 9)
SPIN(polls_double, atomicAdd(reinterpret_cast<double *>(p), 1.0) > 9)
SPIN(polls_behind_fence, (__threadfence(), *p))
SPIN(polls_around_a_call, peek(p))

#if __CUDA_ARCH__ >= 900
SPIN_ON(spins_on_multimem, "multimem.ld_reduce.relaxed.sys.global.add.u32 %0, [%1];")
SPIN_ON(spins_on_float_multimem,
        "{ .reg .f32 f; multimem.ld_reduce.relaxed.sys.global.add.f32 f, [%1]; mov.b32 %0, f; }")

KERNEL(awaits_producer)
{
    cudaGridDependencySynchronize();
    p[0] += n;
}
#endif

#if __CUDA_ARCH__ >= 1000 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1209
SPIN_ON(spins_on_256_bits, "{ .reg .b32 r<8>; ld.volatile.global.v8.b32 {r0, r1, r2, r3, r4, r5, "
                           "r6, r7}, [%1]; xor.b32 r0, r0, r3; xor.b32 %0, r0, r7; }")

KERNEL(plain_loop_of_256_bits)
{
    for (int i = 0; i < n; i++)
        asm volatile(
            "{ .reg .b32 r<8>; ld.global.v8.b32 {r0, r1, r2, r3, r4, r5, r6, r7}, [%0];"
            "st.global.v8.b32 [%0 + 32], {r7, r1, r2, r3, r4, r5, r6, r0}; }" ::"l"(p + 16 * i)
            : "memory");
}
#endif

KERNEL(polls_inside_a_call)
{
    p[1] = spin(p);
}

KERNEL(polls_through_a_pointer)
{
    p[1] = readers[n](p);
}

KERNEL(polls_in_a_long_loop)
{
    float x = n;

    while (!*static_cast<volatile int *>(p)) {
#pragma unroll
        for (int i = 0; i < 400; i++)
            x = x * x + 1;
    }
    p[1] = x;
}

KERNEL(plain_loop)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        p[i] += __ldg(p + n + i);
}

KERNEL(plain_reduction)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        atomicAdd(p + i % 7, i);
}

KERNEL(plain_single_look)
{
    p[1] = *static_cast<volatile int *>(p) + atomicAdd(p + 2, n);
}

KERNEL(plain_spin_in_shared_memory)
{
    __shared__ volatile int ready;

    ready = n;
    while (!ready)
        continue;
    p[0] = 1;
}

KERNEL(asserts)
{
    assert(p[0] < n);
}

KERNEL(effects_printf)
{
    printf("%d\n", p[n]);
}

KERNEL(effects_malloc)
{
    *reinterpret_cast<void **>(p) = malloc(n);
}

#define ARITHMETIC(name, instruction)                                                              \
    KERNEL(name)                                                                                   \
    {                                                                                              \
        asm(instruction : "+r"(p[0]) : "r"(p[1]), "r"(p[2]));                                      \
    }

#define ON_SCALARS(instruction)                                                                    \
    "{ .reg .b16 a, b, c; mov.b32 {a, _}, %1; mov.b32 {b, _}, %2; mov.b32 {c, _}, %0;" instruction \
    "mov.b32 %0, {c, c}; }"

// The digit is the FLOP of one thread.
ARITHMETIC(half_2_add, "add.f16x2 %0, %1, %2;")
ARITHMETIC(half_2_subtract, "sub.f16x2 %0, %1, %2;")
ARITHMETIC(half_2_multiply, "mul.f16x2 %0, %1, %2;")
ARITHMETIC(half_4_fma, "fma.rn.f16x2 %0, %1, %2, %0;")
ARITHMETIC(half_1_add, ON_SCALARS("add.f16 c, a, b;"))
ARITHMETIC(half_1_multiply, ON_SCALARS("mul.f16 c, a, b;"))
ARITHMETIC(half_2_fma, ON_SCALARS("fma.rn.f16 c, a, b, c;"))
ARITHMETIC(moves_negated, "neg.f16x2 %0, %1;")

KERNEL(half_2_add_parameter)
{
    asm("add.f16x2 %0, %0, %1;" : "+r"(p[0]) : "r"(n));
}

KERNEL(half_4_fma_immediate)
{
    asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(p[0]) : "r"(p[1]), "r"(0x42004400));
}

KERNEL(loop_of_half_fma)
{
    int value = p[0];

    for (int i = 0; i < n; i++)
        asm("fma.rn.f16x2 %0, %0, %0, %0;" : "+r"(value));
    p[0] = value;
}

ARITHMETIC(moves_to_float, "{ .reg .f16 low, high; mov.b32 {low, high}, %1; cvt.f32.f16 %0, low; }")

#define PRODUCT(name, instruction, operands)                                                       \
    KERNEL(tensor_##name)                                                                          \
    {                                                                                              \
        asm volatile(instruction " " operands ";"                                                  \
                     : "+r"(p[0]), "+r"(p[1]), "+r"(p[2]), "+r"(p[3])                              \
                     : "r"(p[4]), "l"(*reinterpret_cast<long *>(p + 6)));                          \
    }
#define MMA "mma.sync.aligned."
#define SMALL "{%0, %1}, {%4}, {%4}, {%0, %1}"
#define MEDIUM "{%0, %1, %2, %3}, {%4, %4}, {%4}, {%0, %1, %2, %3}"
#define LARGE "{%0, %1, %2, %3}, {%4, %4, %4, %4}, {%4, %4}, {%0, %1, %2, %3}"
#define SPARSE "{%0, %1, %2, %3}, {%4, %4}, {%4, %4}, {%0, %1, %2, %3}, %4, 0"
#define WGMMA "wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned."
#define GROUP(rest)                                                                                \
    "{%0, %1, %2, %3}, %5, %5, " rest "; wgmma.commit_group.sync.aligned;"                         \
    "wgmma.wait_group.sync.aligned 0"

PRODUCT(fp16, MMA "m16n8k8.row.col.f32.f16.f16.f32", MEDIUM)
PRODUCT(int8, MMA "m8n8k16.row.col.s32.s8.s8.s32", SMALL)
PRODUCT(int4, MMA "m8n8k32.row.col.s32.s4.s4.s32", SMALL)
PRODUCT(bits, MMA "m8n8k128.row.col.s32.b1.b1.s32.xor.popc", SMALL)

#if __CUDA_ARCH__ >= 800
ARITHMETIC(half_4_bf16, "fma.rn.bf16x2 %0, %1, %2, %0;")
ARITHMETIC(half_2_bf16_add,
           "{ .reg .b32 one; mov.b32 one, 0x3f803f80; fma.rn.bf16x2 %0, %1, one, %2; }")
PRODUCT(bf16, MMA "m16n8k16.row.col.f32.bf16.bf16.f32", LARGE)
PRODUCT(tf32, MMA "m16n8k4.row.col.f32.tf32.tf32.f32", MEDIUM)
PRODUCT(sparse, "mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", SPARSE)

KERNEL(tensor_fp64)
{
    double *d = reinterpret_cast<double *>(p);

    asm(MMA "m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"
        : "+d"(d[0]), "+d"(d[1])
        : "d"(d[2]));
}
#endif

#if __CUDA_ARCH__ >= 890
PRODUCT(fp8, MMA "m16n8k32.row.col.f32.e4m3.e4m3.f32", LARGE)
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
PRODUCT(group_bf16, WGMMA "m64n8k16.f32.bf16.bf16", GROUP("1, 1, 1, 0, 0"))
PRODUCT(group_fp8, WGMMA "m64n8k32.f32.e4m3.e4m3", GROUP("1, 1, 1"))
PRODUCT(group_int8, WGMMA "m64n8k32.s32.s8.s8", GROUP("1"))
PRODUCT(group_bits, WGMMA "m64n8k256.s32.b1.b1.and.popc", GROUP("1"))
#endif

#ifdef __CUDA_ARCH_FEAT_SM120_ALL
PRODUCT(fp4, MMA "kind::mxf4.block_scale.scale_vec::2X.m16n8k64.row.col.f32.e2m1.e2m1.f32.ue8m0",
        LARGE ", %4, {0, 0}, %4, {0, 0}")
#endif

#ifdef __CUDA_ARCH_FEAT_SM100_ALL
PRODUCT(fifth_generation, "tcgen05.mma.cta_group::1.kind::f16", "[%4], %5, %5, %4, 1")
#endif

// NOLINTEND(bugprone-*, misc-unused-parameters, readability-non-const-parameter)
