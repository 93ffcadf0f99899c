/* Every call that puts work into a stream, graphs aside. */
#include "tests/fake_cuda/driver/launches.h"

#include "tests/fake_cuda/driver/graphs.h"
#include "tests/fake_cuda/driver/modules.h"
#include "tests/fake_cuda/extras.h"

#define ID(symbol) CUPTI_DRIVER_TRACE_CBID_##symbol
#define DIMENSIONS                                                                                 \
    unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared
#define SHAPE (&(struct shape){{gx, gy, gz}, {bx, by, bz}, .shared_bytes = shared})

bool driver_is_null;

void fake_become_null(void)
{
    driver_is_null = true;
}

struct call call_begin(CUpti_CallbackId id)
{
    static atomic_uint last_correlation;
    struct call call = {id,
                        {.callbackSite = CUPTI_API_ENTER,
                         .context = context_current(),
                         .correlationId = ++last_correlation}};
    const struct tool *tool = gpu_tool;

    if (tool)
        tool->call_back(CUPTI_CB_DOMAIN_DRIVER_API, id, &call.data);
    gpu_lock();
    return call;
}

void call_end(struct call *call)
{
    const struct tool *tool = gpu_tool;

    gpu_unlock();
    call->data.callbackSite = CUPTI_API_EXIT;
    if (!tool)
        return;
    tool->call_back(CUPTI_CB_DOMAIN_DRIVER_API, call->id, &call->data);
    tool->deliver();
}

static CUresult submit(CUpti_CallbackId id, struct operation operation, CUfunction function,
                       CUstream handle, bool per_thread)
{
    struct call call = call_begin(id);
    CUstream stream = stream_resolve(handle, per_thread);
    CUresult result = CUDA_ERROR_INVALID_CONTEXT;

    operation.correlation = call.data.correlationId;
    if (stream && stream->capture)
        result = graph_capture(stream->capture, &operation, function);
    else if (stream)
        result = stream_submit(stream, &operation);
    call_end(&call);
    return result;
}

struct kernel_arguments arguments_read(CUfunction function, void **pointers, void **extra)
{
    /* The recorder's own kernel has only the first. */
    if (function && function->kernel && strstr(function->kernel->behaviour->name, "empty_l2"))
        return (struct kernel_arguments){.data = *(int **)pointers[0]};
    if (!pointers && !extra)
        gpu_trap("a launch with no arguments");
    if (!pointers)
        return *(struct kernel_arguments *)extra[1];
    return (struct kernel_arguments){*(int **)pointers[0], *(int *)pointers[1],
                                     *(int *)pointers[2]};
}

static CUresult launch(CUpti_CallbackId id, CUfunction handle, const struct shape *shape,
                       struct kernel_arguments arguments, CUstream stream, bool per_thread)
{
    CUfunction function = function_resolve(handle);

    if (!function)
        return CUDA_ERROR_INVALID_HANDLE;
    if (shape->grid[0] == 0 || shape->block[0] > 1024)
        return CUDA_ERROR_INVALID_VALUE;
    return submit(
        id, (struct operation){.kernel = function->kernel, .shape = *shape, .arguments = arguments},
        function, stream, per_thread);
}

void shape_set_attribute(struct shape *shape, CUlaunchAttributeID id,
                         const CUlaunchAttributeValue *value)
{
    if (id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        memcpy(shape->cluster, &value->clusterDim, sizeof shape->cluster);
    if (id == CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW)
        shape->window_bytes = value->accessPolicyWindow.num_bytes;
    if (id == CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION)
        shape->preferred_cluster = value->preferredClusterDim.x;
}

static CUresult launch_configured(CUpti_CallbackId id, const CUlaunchConfig *config,
                                  CUfunction function, struct kernel_arguments arguments,
                                  bool per_thread)
{
    struct shape shape = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                          {config->blockDimX, config->blockDimY, config->blockDimZ},
                          .shared_bytes = config->sharedMemBytes};

    for (unsigned i = 0; i < config->numAttrs; i++)
        shape_set_attribute(&shape, config->attrs[i].id, &config->attrs[i].value);
    return launch(id, function, &shape, arguments, config->hStream, per_thread);
}

#define LAUNCHES(suffix, per_thread)                                                               \
    CUresult cuLaunchKernel##suffix(CUfunction function, DIMENSIONS, CUstream stream,              \
                                    void **pointers, void **extra)                                 \
    {                                                                                              \
        return driver_is_null                                                                      \
                   ? CUDA_SUCCESS                                                                  \
                   : launch(ID(cuLaunchKernel##suffix), function, SHAPE,                           \
                            arguments_read(function, pointers, extra), stream, per_thread);        \
    }                                                                                              \
    CUresult cuLaunchCooperativeKernel##suffix(CUfunction function, DIMENSIONS, CUstream stream,   \
                                               void **pointers)                                    \
    {                                                                                              \
        return launch(ID(cuLaunchCooperativeKernel##suffix), function, SHAPE,                      \
                      arguments_read(function, pointers, NULL), stream, per_thread);               \
    }                                                                                              \
    CUresult cuLaunchKernelEx##suffix(const CUlaunchConfig *config, CUfunction function,           \
                                      void **pointers, void **extra)                               \
    {                                                                                              \
        return launch_configured(ID(cuLaunchKernelEx##suffix), config, function,                   \
                                 arguments_read(function, pointers, extra), per_thread);           \
    }

LAUNCHES(, false)
LAUNCHES(_ptsz, true)

CUresult fake_launch_privately(CUfunction function, void **pointers)
{
    return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, pointers, NULL);
}

CUresult cuLaunchCooperativeKernelMultiDevice(CUDA_LAUNCH_PARAMS *list, unsigned count,
                                              unsigned flags)
{
    struct call call = call_begin(ID(cuLaunchCooperativeKernelMultiDevice));

    for (const CUDA_LAUNCH_PARAMS *one = list; one < list + count; one++)
        stream_submit(one->hStream,
                      &(struct operation){
                          .kernel = one->function->kernel,
                          .shape = {.grid = {one->gridDimX, 1, 1}, .block = {one->blockDimX, 1, 1}},
                          .arguments = arguments_read(one->function, one->kernelParams, NULL),
                          .correlation = call.data.correlationId});
    call_end(&call);
    return CUDA_SUCCESS;
}

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z)
{
    memcpy(function->legacy_shape.block, (int[]){x, y, z}, sizeof function->legacy_shape.block);
    return CUDA_SUCCESS;
}

CUresult cuParamSetv(CUfunction function, int offset, void *value, unsigned bytes)
{
    memcpy((char *)&function->legacy_arguments + offset, value, bytes);
    return CUDA_SUCCESS;
}

static CUresult launch_grid(CUpti_CallbackId id, CUfunction function, int width, int height,
                            CUstream stream)
{
    struct shape shape = function->legacy_shape;

    memcpy(shape.grid, (int[]){width, height, 1}, sizeof shape.grid);
    return launch(id, function, &shape, function->legacy_arguments, stream, false);
}

CUresult cuLaunch(CUfunction function)
{
    return launch_grid(ID(cuLaunch), function, 1, 1, NULL);
}

CUresult cuLaunchGrid(CUfunction function, int width, int height)
{
    return launch_grid(ID(cuLaunchGrid), function, width, height, NULL);
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream)
{
    return launch_grid(ID(cuLaunchGridAsync), function, width, height, stream);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    const struct operation copy = {
        .kind = OPERATION_COPY, .target = (void *)to, .source = (void *)from, .bytes = bytes};

    gpu_block_in_copy();
    return submit(ID(cuMemcpyAsync), copy, NULL, stream, false);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream)
{
    const struct operation set = {
        .kind = OPERATION_SET, .target = (void *)to, .value = value, .bytes = 4 * count};

    return submit(ID(cuMemsetD32Async), set, NULL, stream, false);
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data)
{
    const struct operation call = {
        .kind = OPERATION_HOST, .host_function = function, .target = data};

    return submit(ID(cuLaunchHostFunc), call, NULL, stream, false);
}

CUresult cuLaunchHostFunc_v2(CUstream stream, CUhostFn function, void *data, unsigned mode)
{
    CUcontext context = context_current();

    if (context->counting)
        gpu_trap("a host function may block the stream while the profiler is stopped");
    return cuLaunchHostFunc(stream, function, data);
}

CUresult cuStreamWaitValue32_v2(CUstream stream, CUdeviceptr word, cuuint32_t value, unsigned flags)
{
    const struct operation wait = {.kind = OPERATION_WAIT, .target = (void *)word, .value = value};

    return submit(ID(cuStreamWaitValue32_v2), wait, NULL, stream, false);
}
