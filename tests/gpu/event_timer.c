/*
 * Times launches with CUDA events, while no tracing or counters touch the kernels: the reference
 * for the recorder's times in a program that cannot time its own. The driver loads it through
 * CUDA_INJECTION64_PATH. It writes "name<TAB>grid<TAB>nanoseconds" to the file in EVENT_TIMES, for
 * every launch but a kernel's first and the last PENDING.
 */
#include <stdbool.h> /* Some versions of cupti.h need it first. */

#include <cupti.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PENDING = 2048
};

struct timed_launch {
    const char *name; /* CUPTI keeps it. */
    CUlaunchConfig config;
    CUevent began;
    CUevent ended;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *output;
static void *functions_seen;
static struct timed_launch pending[PENDING];
static unsigned count;
static atomic_uint *submitted; /* The count, where the GPU can read it. */
static bool timing;

static void check(CUresult result)
{
    if (result == CUDA_SUCCESS)
        return;
    fprintf(stderr, "event timer: a driver call failed with error %d\n", result);
    abort();
}

static int compare_handles(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void write_time(const struct timed_launch *launch)
{
    float milliseconds;

    check(cuEventSynchronize(launch->ended));
    check(cuEventElapsedTime(&milliseconds, launch->began, launch->ended));
    fprintf(output, "%s\t(%u, %u, %u)\t%.0f\n", launch->name, launch->config.gridDimX,
            launch->config.gridDimY, launch->config.gridDimZ, 1e6 * milliseconds);
}

static void begin(const char *name, CUfunction function, CUlaunchConfig config)
{
    struct timed_launch *launch = &pending[count % PENDING];

    /* A first launch loads the kernel, which can wait for the stream that is held below. */
    timing = tfind(function, &functions_seen, compare_handles);
    if (!timing) {
        tsearch(function, &functions_seen, compare_handles);
        return;
    }
    if (!submitted) {
        check(cuMemHostAlloc((void **)&submitted, sizeof *submitted, CU_MEMHOSTALLOC_DEVICEMAP));
        *submitted = 0;
    }
    if (launch->name) {
        write_time(launch);
    } else {
        check(cuEventCreate(&launch->began, CU_EVENT_DEFAULT));
        check(cuEventCreate(&launch->ended, CU_EVENT_DEFAULT));
    }
    launch->name = name;
    launch->config = config;
    /* An idle GPU would stamp the first event at once, and count the host's time to launch. */
    check(cuStreamWaitValue32(config.hStream, (CUdeviceptr)submitted, count + 1,
                              CU_STREAM_WAIT_VALUE_GEQ));
    check(cuEventRecord(launch->began, config.hStream));
}

static void end(void)
{
    const struct timed_launch *launch = &pending[count % PENDING];

    if (!timing)
        return;
    check(cuEventRecord(launch->ended, launch->config.hStream));
    *submitted = ++count;
}

static void CUPTIAPI on_launch(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                               const void *data)
{
    const CUpti_CallbackData *call = data;
    const cuLaunchKernel_params *plain = call->functionParams;
    const cuLaunchKernelEx_params *configured = call->functionParams;

    (void)unused, (void)domain;
    if (call->callbackSite == CUPTI_API_EXIT) {
        end();
        pthread_mutex_unlock(&lock);
        return;
    }
    pthread_mutex_lock(&lock);
    if (id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx)
        begin(call->symbolName, configured->f, *configured->config);
    else
        begin(call->symbolName, plain->f,
              (CUlaunchConfig){.gridDimX = plain->gridDimX,
                               .gridDimY = plain->gridDimY,
                               .gridDimZ = plain->gridDimZ,
                               .hStream = plain->hStream});
}

int InitializeInjection(void);

int InitializeInjection(void)
{
    const char *path = getenv("EVENT_TIMES");
    CUpti_SubscriberHandle subscriber;

    return path && (output = fopen(path, "w")) &&
           cuptiSubscribe(&subscriber, on_launch, NULL) == CUPTI_SUCCESS &&
           cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                               CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel) == CUPTI_SUCCESS &&
           cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                               CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx) == CUPTI_SUCCESS;
}
