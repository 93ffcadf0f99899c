/* The driver's deprecated ways to launch. */
#include "preload/interpose/interpose.h"

/* One call starts kernels on several devices, which wait for each other and share one record id. */
static CUresult launch_on_devices(struct call call, CUDA_LAUNCH_PARAMS *list, unsigned count,
                                  unsigned flags)
{
    struct launch launch = {0};

    launch_begin(&launch, NULL, NULL, (struct arguments){0}, NULL);
    CUresult result =
        ((PFN_cuLaunchCooperativeKernelMultiDevice_v9000)call.function)(list, count, flags);
    for (unsigned i = 0; launch.thread && result == CUDA_SUCCESS && i < count; i++) {
        const struct launch_shape shape = {
            {list[i].gridDimX, list[i].gridDimY, list[i].gridDimZ},
            {list[i].blockDimX, list[i].blockDimY, list[i].blockDimZ},
            {0, 0, 0},
            list[i].sharedMemBytes};
        const struct place *place =
            thread_find_place(&recorder.watch, launch.thread, list[i].hStream);
        struct row_slot *slot =
            place ? launch_find_row(&launch, list[i].function, *place, &shape,
                                    (struct arguments){list[i].kernelParams, NULL})
                  : NULL;
        if (launch.delay.began_ns)
            delay_end(&launch.delay, NULL, 0);
        if (!slot)
            continue;
        table_count(slot->row, thread_range, slot->threads, false, 0);
        slot->row->reason = REASON_COMMUNICATION;
    }
    launch_end(&launch, &result);
    return result;
}

INTERPOSE(cuLaunchCooperativeKernelMultiDevice, 9000, INSIDE_LAUNCH, launch_on_devices,
          (CUDA_LAUNCH_PARAMS * list, unsigned count, unsigned flags), (, list, count, flags))

/* Before CUDA 4, the block shape and shared memory were state of the function. */
static void set_shape(CUfunction function, size_t first, size_t count, const unsigned *values)
{
    struct kernel *kernel = watch_find_kernel(&recorder.watch, function);

    for (size_t i = 0; kernel && i < count; i++)
        kernel->legacy_shape[first + i] = values[i];
}

WATCH(cuFuncSetBlockShape, 2000, (CUfunction function, unsigned x, unsigned y, unsigned z),
      (, function, x, y, z), NOTHING, set_shape(function, 0, 3, (unsigned[]){x, y, z}))
WATCH(cuFuncSetSharedSize, 2000, (CUfunction function, unsigned bytes), (, function, bytes),
      NOTHING, set_shape(function, 3, 1, &bytes))

/* The other two have fewer parameters, and too many do no harm. */
static CUresult launch_grid_on(struct call call, CUfunction function, int width, int height,
                               CUstream stream)
{
    struct launch_shape shape = {.grid = {(uint32_t)width, (uint32_t)height, 1}};
    const struct kernel *kernel = NULL;
    struct launch launch = {0};
    CUresult result;

    AS_RECORDER(kernel = watch_find_kernel(&recorder.watch, function));
    for (size_t i = 0; kernel && i < 3; i++)
        shape.block[i] = kernel->legacy_shape[i];
    shape.dynamic_shared_bytes = kernel ? kernel->legacy_shape[3] : 0;
    do {
        launch_begin(&launch, function, &shape, (struct arguments){0}, stream);
        result = ((PFN_cuLaunchGridAsync_v2000)call.function)(function, width, height, stream);
    } while (launch_end(&launch, &result));
    return result;
}

INTERPOSE(cuLaunchGridAsync, 2000, INSIDE_LAUNCH, launch_grid_on,
          (CUfunction function, int width, int height, CUstream stream),
          (, function, width, height, stream))
INTERPOSE(cuLaunchGrid, 2000, INSIDE_LAUNCH, launch_grid_on,
          (CUfunction function, int width, int height), (, function, width, height, NULL))
INTERPOSE(cuLaunch, 2000, INSIDE_LAUNCH, launch_grid_on, (CUfunction function),
          (, function, 1, 1, NULL))
