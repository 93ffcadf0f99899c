/* The recorder takes a driver without these for an old one. No scenario gives it cause to call
 * them. */
#include "tests/fake_cuda/driver/gpu.h"

#define UNSIMULATED(symbol, ...)                                                                   \
    CUresult symbol(__VA_ARGS__)                                                                   \
    {                                                                                              \
        gpu_trap(#symbol " is not simulated");                                                     \
    }
#define RECTANGLE(type)                                                                            \
    CUdeviceptr to, size_t pitch, type value, size_t width, size_t height, CUstream stream

UNSIMULATED(cuArray3DGetDescriptor_v2, CUDA_ARRAY3D_DESCRIPTOR *layout, CUarray array)
UNSIMULATED(cuMemcpy3DAsync_v2, const CUDA_MEMCPY3D *copy, CUstream stream)
UNSIMULATED(cuMemsetD8Async, CUdeviceptr to, unsigned char value, size_t count, CUstream stream)
UNSIMULATED(cuMemsetD16Async, CUdeviceptr to, unsigned short value, size_t count, CUstream stream)
UNSIMULATED(cuMemsetD2D8Async, RECTANGLE(unsigned char))
UNSIMULATED(cuMemsetD2D16Async, RECTANGLE(unsigned short))
UNSIMULATED(cuMemsetD2D32Async, RECTANGLE(unsigned))
