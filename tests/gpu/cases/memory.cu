/*
 * One launch that adds 1 in place, on each kind of memory. A replay that does not restore the kind
 * leaves more than 1. Managed memory is left to the stand-ins, as it can hang a shared GPU.
 */
#include "case.cuh"

enum {
    COUNT = 1 << 20,
    BYTES = COUNT * sizeof(float),
    SIDE = 1 << 10,
};

static void increment_once(void *memory)
{
    auto *values = static_cast<float *>(memory);

    CHECK(cudaMemset(values, 0, BYTES));
    CHECK(cudaDeviceSynchronize());
    increment<<<BLOCKS, THREADS>>>(values, COUNT, 1);
    expect(values, 1.0F);
    expect(values + COUNT - 1, 1.0F);
}

CASE(memory_pitched)
{
    void *memory = nullptr;
    size_t pitch = 0;

    CHECK(cudaMallocPitch(&memory, &pitch, SIDE * sizeof(float), SIDE));
    increment_once(memory);
}

__device__ float variable[COUNT];

CASE(memory_variable)
{
    void *memory = nullptr;

    CHECK(cudaGetSymbolAddress(&memory, variable));
    increment_once(memory);
}

CASE(memory_pinned)
{
    void *memory = nullptr;

    CHECK(cudaHostAlloc(&memory, BYTES, static_cast<unsigned>(argument)));
    increment_once(memory);
}

CASE(memory_registered)
{
    void *memory = aligned_alloc(4096, BYTES);

    CHECK(cudaHostRegister(memory, BYTES, static_cast<unsigned>(argument)));
    increment_once(memory);
}

CASE(memory_default_pool)
{
    void *memory = nullptr;

    CHECK(cudaMallocAsync(&memory, BYTES, nullptr));
    increment_once(memory);
}

/* The argument is a cudaMemLocationType. */
CASE(memory_pool)
{
    const cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 0},
                                      cudaMemAccessFlagsProtReadWrite};
    cudaMemPoolProps properties = {};
    cudaMemPool_t pool = nullptr;
    void *memory = nullptr;

    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = static_cast<cudaMemLocationType>(argument);
    CHECK(cudaMemPoolCreate(&pool, &properties));
    if (argument != cudaMemLocationTypeDevice)
        CHECK(cudaMemPoolSetAccess(pool, &access, 1));
    CHECK(cudaMallocFromPoolAsync(&memory, BYTES, pool, nullptr));
    increment_once(memory);
}

/* The allocation is mapped `views` times in a row, and the last view is returned. */
static void *map_virtual(CUmemAllocationProp properties, size_t views)
{
    const CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, 0},
                                    CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle = 0;
    CUdeviceptr first = 0;

    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    CHECK(cudaFree(nullptr));
    CHECK(DRIVER(cuMemCreate)(&handle, BYTES, &properties, 0));
    CHECK(DRIVER(cuMemAddressReserve)(&first, size_t{8} * BYTES, 0, 0, 0));
    for (size_t view = 0; view < views; view++)
        CHECK(DRIVER(cuMemMap)(first + view * BYTES, BYTES, 0, handle, 0));
    CHECK(DRIVER(cuMemSetAccess)(first, views * BYTES, &access, 1));
    CHECK(DRIVER(cuMemRelease)(handle));
    return reinterpret_cast<void *>(first + (views - 1) * BYTES); // NOLINT(*-no-int-to-ptr)
}

/* The argument is a CUmemLocationType. */
CASE(memory_virtual)
{
    CUmemAllocationProp properties = {};

    properties.location.type = static_cast<CUmemLocationType>(argument);
    increment_once(map_virtual(properties, 1));
}

/* Ready to be shared, as PyTorch's expandable segments are, and mapped twice. */
CASE(memory_virtual_aliased)
{
    CUmemAllocationProp properties = {};

    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    increment_once(map_virtual(properties, 2));
}

CASE(memory_of_graph)
{
    cudaStream_t stream = new_stream();
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    void *memory = nullptr;

    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK(cudaMallocAsync(&memory, BYTES, stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&executable, graph));
    CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaDeviceSynchronize());
    increment_once(memory);
}

/* Device memory, or with the argument 1 pinned memory. */
CASE(memory_of_other_context)
{
    void *memory = nullptr;

    CHECK(cudaFree(nullptr));
    CUcontext other = new_context();
    CHECK(argument ? cudaMallocHost(&memory, BYTES) : cudaMalloc(&memory, BYTES));
    CHECK(DRIVER(cuCtxPopCurrent)(&other));
    increment_once(memory);
}

__global__ void take_from_heap(float **place)
{
    *place = static_cast<float *>(malloc(sizeof(float)));
    **place = 0;
}

__global__ void increment_in_heap(float *const *place, float *copy)
{
    *copy = ++**place;
}

CASE(memory_heap)
{
    float **place = zeroed<float *>(1);
    float *copy = zeroed<float>(1);

    take_from_heap<<<1, 1>>>(place);
    increment_in_heap<<<1, 1>>>(place, copy);
    expect(copy, 1.0F);
}

__global__ void increment_surface(cudaSurfaceObject_t surface, float *copy)
{
    *copy = surf2Dread<float>(surface, 0, 0) + 1;
    surf2Dwrite(*copy, surface, 0, 0);
}

/* A plain array, or with the argument 1 a level of a mipmapped one. */
CASE(memory_array)
{
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    const float zero = 0;
    float *copy = zeroed<float>(1);
    cudaMipmappedArray_t levels = nullptr;
    cudaResourceDesc resource = {};
    cudaArray_t *array = &resource.res.array.array;
    cudaSurfaceObject_t surface = 0;

    if (argument) {
        CHECK(cudaMallocMipmappedArray(&levels, &format, {SIDE, SIDE, 0}, 2,
                                       cudaArraySurfaceLoadStore));
        CHECK(cudaGetMipmappedArrayLevel(array, levels, 1));
    } else {
        CHECK(cudaMallocArray(array, &format, SIDE, SIDE, cudaArraySurfaceLoadStore));
    }
    resource.resType = cudaResourceTypeArray;
    CHECK(cudaMemcpy2DToArray(*array, 0, 0, &zero, sizeof zero, sizeof zero, 1, cudaMemcpyDefault));
    CHECK(cudaCreateSurfaceObject(&surface, &resource));
    increment_surface<<<1, 1>>>(surface, copy);
    expect(copy, 1.0F);
}
