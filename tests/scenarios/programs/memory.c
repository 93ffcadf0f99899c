/* One launch beside each kind of memory. */
#include "tests/scenarios/programs/scenario.h"

enum {
    BYTES = 4096,
};

static void launch_once(struct gpu gpu)
{
    launch_many(gpu, "increment", 1, LARGE);
    gpu_finish(gpu);
}

/* LOCATION_TYPE COMPRESSION, then the LOCATION_TYPE, ID and FLAGS of an access to it. */
SCENARIO(virtual_memory)
{
    struct gpu gpu = gpu_open(0);
    const CUmemAllocationProp properties = {
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .location.type = (CUmemLocationType)number(arguments[0]),
        .allocFlags.compressionType = (unsigned char)number(arguments[1])};
    const CUmemAccessDesc access = {{(CUmemLocationType)number(arguments[2]), number(arguments[3])},
                                    (CUmemAccess_flags)number(arguments[4])};
    CUmemGenericAllocationHandle handle;

    CHECK(cuMemCreate(&handle, BYTES, &properties, 0));
    CHECK(cuMemSetAccess(0, BYTES, &access, 1));
    launch_once(gpu);
}

/* LOCATION_TYPE ALLOCATION_TYPE */
SCENARIO(memory_pool)
{
    struct gpu gpu = gpu_open(0);
    const CUmemPoolProps properties = {.location.type = (CUmemLocationType)number(arguments[0]),
                                       .allocType = (CUmemAllocationType)number(arguments[1])};
    CUmemoryPool pool;

    CHECK(cuMemPoolCreate(&pool, &properties));
    launch_once(gpu);
}

/* FLAGS */
SCENARIO(registered_memory)
{
    static char memory[BYTES];
    struct gpu gpu = gpu_open(0);

    CHECK(cuMemHostRegister(memory, BYTES, (unsigned)number(arguments[0])));
    launch_once(gpu);
}

/* managed|managed_variable|peer_pool|adapter|newer_function */
SCENARIO(memory_from)
{
    const CUmemAccessDesc peer = {{CU_MEM_LOCATION_TYPE_DEVICE, 1},
                                  CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    struct gpu gpu = gpu_open(0);
    CUdeviceptr memory;
    void *function;

    if (strcmp(arguments[0], "managed") == 0)
        CHECK(cuMemAllocManaged(&memory, BYTES, CU_MEM_ATTACH_GLOBAL));
    else if (strcmp(arguments[0], "managed_variable") == 0)
        CHECK(cuLibraryGetManaged(&memory, NULL, NULL, "total"));
    else if (strcmp(arguments[0], "peer_pool") == 0)
        CHECK(cuMemPoolSetAccess(NULL, &peer, 1));
    else if (strcmp(arguments[0], "adapter") == 0)
        CHECK(cuPointerSetAttribute(&(int){1}, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, 0));
    else
        CHECK(cuGetProcAddress("cuInit", &function, 99000, 0, NULL));
    launch_once(gpu);
}

/* CUBIN: it is only loaded, beside the module that launches. */
SCENARIO(memory_in_module)
{
    static char image[1 << 20];
    struct gpu gpu = gpu_open(0);
    FILE *file = fopen(arguments[0], "rb");
    CUmodule module;

    CHECK(!file || fread(image, 1, sizeof image, file) == sizeof image);
    fclose(file);
    CHECK(cuModuleLoadData(&module, image));
    launch_once(gpu);
}
