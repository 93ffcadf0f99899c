/*
 * The driver's ways to launch a kernel. The runtime's (cudaLaunchKernel, __cudaLaunchKernel and
 * the rest) all end here, linked statically or not, so interposing them too could only count twice
 * or, with two runtimes in one process, call the wrong one.
 */
#include "preload/interpose/route.h"
#include "preload/launch.h"

#define DIMENSIONS                                                                                 \
    unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,                  \
        unsigned shared_bytes
#define PASS_DIMENSIONS gx, gy, gz, bx, by, bz, shared_bytes
#define SHAPE                                                                                      \
    {                                                                                              \
        {gx, gy, gz}, {bx, by, bz}, {0, 0, 0}, shared_bytes                                        \
    }

/* Inlining all that they call takes a good part off the cost of a counted launch. */
#define FLATTENED __attribute__((flatten))

FLATTENED static CUresult launch_kernel(struct call call, CUfunction function, DIMENSIONS,
                                        CUstream stream, void **pointers, void **extra)
{
    const struct launch_shape shape = SHAPE;
    struct launch launch;
    CUresult result;

    launch_prepare(&launch);
    do {
        launch_begin(&launch, function, &shape, (struct arguments){pointers, extra},
                     call_stream(call, stream));
        result = ((PFN_cuLaunchKernel_v4000)call.function)(function, PASS_DIMENSIONS, stream,
                                                           pointers, extra);
    } while (launch_end(&launch, &result));
    return result;
}

INTERPOSE_STREAMED(cuLaunchKernel, 4000, launch_kernel,
                   (CUfunction function, DIMENSIONS, CUstream stream, void **pointers,
                    void **extra),
                   (, function, PASS_DIMENSIONS, stream, pointers, extra))

static CUresult launch_cooperative(struct call call, CUfunction function, DIMENSIONS,
                                   CUstream stream, void **pointers)
{
    const struct launch_shape shape = SHAPE;
    struct launch launch;
    CUresult result;

    launch_prepare(&launch);
    do {
        launch_begin(&launch, function, &shape, (struct arguments){pointers, NULL},
                     call_stream(call, stream));
        result = ((PFN_cuLaunchCooperativeKernel_v9000)call.function)(function, PASS_DIMENSIONS,
                                                                      stream, pointers);
    } while (launch_end(&launch, &result));
    return result;
}

INTERPOSE_STREAMED(cuLaunchCooperativeKernel, 9000, launch_cooperative,
                   (CUfunction function, DIMENSIONS, CUstream stream, void **pointers),
                   (, function, PASS_DIMENSIONS, stream, pointers))

static struct launch_shape configured_shape(const CUlaunchConfig *config)
{
    struct launch_shape shape = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                                 {config->blockDimX, config->blockDimY, config->blockDimZ},
                                 {0, 0, 0},
                                 config->sharedMemBytes};

    for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
        if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            memcpy(shape.cluster, &config->attrs[i].value.clusterDim, sizeof shape.cluster);
    return shape;
}

FLATTENED static CUresult launch_configured(struct call call, const CUlaunchConfig *config,
                                            CUfunction function, void **pointers, void **extra)
{
    PFN_cuLaunchKernelEx_v11060 real = (PFN_cuLaunchKernelEx_v11060)call.function;
    struct launch launch;
    CUresult result;

    if (!config)
        return real(config, function, pointers, extra);
    const struct launch_shape shape = configured_shape(config);
    launch_prepare(&launch);
    do {
        launch_begin(&launch, function, &shape, (struct arguments){pointers, extra},
                     call_stream(call, config->hStream));
        result = real(config, function, pointers, extra);
    } while (launch_end(&launch, &result));
    return result;
}

INTERPOSE_STREAMED(cuLaunchKernelEx, 11060, launch_configured,
                   (const CUlaunchConfig *config, CUfunction function, void **pointers,
                    void **extra),
                   (, config, function, pointers, extra))
