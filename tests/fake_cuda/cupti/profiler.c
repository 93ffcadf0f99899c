/* The rules that an H100 showed and the documentation does not give. */
#include "tests/fake_cuda/cupti/profiler.h"

#include <cupti_target.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

static atomic_bool initialized;
static CUpti_RangeProfiler_Object profilers[DEVICE_COUNT];

static void count(CUcontext context, struct work work)
{
    CUpti_RangeProfiler_Object *profiler = &profilers[context->device];

    if (profiler->range_kind == CUPTI_AutoRange && profiler->range_count < profiler->max_ranges) {
        profiler->ranges[profiler->range_count++] = work;
    } else if (profiler->range_kind == CUPTI_UserRange && profiler->range_count) {
        struct work *sum = &profiler->ranges[profiler->range_count - 1];
        sum->duration_ns += work.duration_ns;
        sum->read_bytes += work.read_bytes;
        sum->write_bytes += work.write_bytes;
    }
}

/* Takes the lock. These calls wait for the GPU. */
static CUptiResult wait_for_context(CUcontext context)
{
    gpu_lock();
    if (!context)
        gpu_trap("a range profiler was used after it was disabled");
    if (context_is_capturing(context))
        gpu_trap("the range profiler was used during a capture");
    if (!context_advance(context))
        gpu_hang("the range profiler waits for work that waits for the program");
    context->synchronized_ns = context->latest_ns;
    return context->fault ? CUPTI_ERROR_UNKNOWN : CUPTI_SUCCESS;
}

/* Processes with the same FAKE_CUPTI_RESERVATION share a GPU, whose counters only one can have. */
static bool reserve(int *file)
{
    const char *path = getenv("FAKE_CUPTI_RESERVATION");

    *file = path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (*file < 0 || flock(*file, LOCK_EX | LOCK_NB) == 0)
        return true;
    close(*file);
    return false;
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    initialized = tool_attach();
    return initialized ? CUPTI_SUCCESS : CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
}

CUptiResult cuptiProfilerDeInitialize(CUpti_Profiler_DeInitialize_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    if (FAKE_CUPTI_VERSION < 130000)
        callbacks_end_with_profiler();
    gpu_be_slow(30);
    initialized = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    call->pChipName = "GH100";
    return initialized ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_INITIALIZED;
}

CUpti_RangeProfiler_Object *profiler_of(CUcontext context)
{
    return &profilers[context->device];
}

CUptiResult profiler_open(CUcontext context)
{
    CUpti_RangeProfiler_Object *profiler = profiler_of(context);
    int reservation = -1;
    CUptiResult result = wait_for_context(context);

    if (!initialized)
        result = CUPTI_ERROR_NOT_INITIALIZED;
    if (result == CUPTI_SUCCESS && (profiler->context || !reserve(&reservation)))
        result = CUPTI_ERROR_HARDWARE_BUSY;
    if (result == CUPTI_SUCCESS) {
        *profiler = (CUpti_RangeProfiler_Object){.context = context, .reservation = reservation};
        context->count = count;
    }
    gpu_unlock();
    return result;
}

void profiler_close(CUpti_RangeProfiler_Object *profiler)
{
    wait_for_context(profiler->context);
    profiler->context->counting = COUNTING_OFF;
    profiler->context->count = NULL;
    profiler->context = NULL;
    if (profiler->reservation >= 0)
        close(profiler->reservation);
    gpu_unlock();
}

static void start(CUpti_RangeProfiler_Object *profiler)
{
    CUcontext context = profiler->context;
    bool is_patched = profiler->config.patched_passes >> profiler->cursor & 1;

    profiler->began_with_replay |= profiler->replays && !profiler->has_started;
    profiler->has_started = true;
    if (profiler->replays && (!profiler->began_with_replay || profiler->cursor))
        gpu_trap("a replay in a session that began without one, or that is not at pass 0");
    profiler->passes = profiler->replays ? UINT64_MAX : UINT64_C(1) << profiler->cursor;
    profiler->range_count = 0;
    context->replay_passes = (unsigned)profiler->config.pass_count;
    context->slowed &= profiler->replays || is_patched;
    context->counting = profiler->replays                         ? COUNTING_REPLAY
                        : profiler->range_kind == CUPTI_UserRange ? COUNTING_USER_RANGE
                        : is_patched                              ? COUNTING_PATCHED
                                                                  : COUNTING_HARDWARE;
}

static void expect_no_loads(void)
{
    if (gpu_slow_loads)
        gpu_trap("a pass starts or stops while another thread loads code, which can deadlock");
}

CUptiResult profiler_start(CUpti_RangeProfiler_Object *profiler, bool selective)
{
    expect_no_loads();
    CUptiResult result = wait_for_context(profiler->context);

    if (!profiler->data || profiler->context->counting)
        gpu_trap("a start with no configuration, or a second one");
    if (result == CUPTI_SUCCESS)
        start(profiler);
    profiler->context->out_of_range = profiler->selective = selective;
    gpu_unlock();
    return result;
}

CUptiResult profiler_stop(CUpti_RangeProfiler_Object *profiler)
{
    expect_no_loads();
    CUptiResult result = wait_for_context(profiler->context);

    if (!profiler->context->counting)
        gpu_trap("a stop without a start");
    profiler->context->counting = COUNTING_OFF;
    if (!profiler->replays)
        profiler->cursor = (profiler->cursor + 1) % profiler->config.pass_count;
    gpu_unlock();
    return result;
}

void profiler_set_in_range(CUpti_RangeProfiler_Object *profiler, bool in_range)
{
    gpu_lock();
    if (!profiler->context || !profiler->context->counting)
        gpu_trap("a range outside a pass");
    profiler->context->out_of_range = profiler->selective && !in_range;
    if (in_range && profiler->range_kind == CUPTI_UserRange)
        profiler->ranges[profiler->range_count++] = (struct work){0};
    gpu_unlock();
}

void profiler_decode(CUpti_RangeProfiler_Object *profiler)
{
    struct data_image *data = profiler->data;

    gpu_lock();
    if (profiler->range_count && data->range_count)
        gpu_trap("ranges decoded into an image that holds others are mixed up with those");
    data->config = profiler->config;
    data->passes = profiler->passes;
    data->range_count = profiler->range_count;
    memcpy(data->ranges, profiler->ranges, data->range_count * sizeof *data->ranges);
    gpu_unlock();
}
