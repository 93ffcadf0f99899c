/*
 * clang 14 includes this header, which CUDA 12 dropped. That makes it the place for what else
 * clang-tidy needs to read today's .cu files.
 */
#define __maxnreg__(count)
#ifndef __noinline__
#define __noinline__ __attribute__((noinline))
#endif

template <typename... Arguments> __device__ void __nv_tex_surf_handler(Arguments...);
template <typename T> __device__ T __ldcg(const T *);
template <typename T> __device__ T __ldcs(const T *);
template <typename T> __device__ T surf2Dread(unsigned long long, int, int);
template <typename T> __device__ void surf2Dwrite(T, unsigned long long, int, int);
