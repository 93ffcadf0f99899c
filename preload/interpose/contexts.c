/* The calls that make a context, use it on a thread, or end it. */
#include "preload/interpose/interpose.h"

/* Any CUDA work on a thread begins with making a context current there. */
WATCH(cuCtxSetCurrent, 4000, UNREAD, recorder_note_thread(), NOTHING)
WATCH(cuCtxPushCurrent_v2, 4000, UNREAD, recorder_note_thread(), NOTHING)

static void creating(void)
{
    recorder_note_thread();
    recorder_expect_context();
}

WATCH(cuCtxCreate_v2, 3020, UNREAD, creating(), recorder_note_context())
WATCH(cuCtxCreate_v3, 11040, UNREAD, creating(), recorder_note_context())
WATCH(cuCtxCreate_v4, 12050, UNREAD, creating(), recorder_note_context())
WATCH(cuGreenCtxCreate, 12040, UNREAD, recorder_expect_context(), recorder_note_context())

static void ended(void)
{
    recorder.watch.kernel_changes++;
    recorder.watch.stream_changes++;
}

WATCH(cuCtxDestroy_v2, 4000, (CUcontext context), (, context), recorder_end_context(context),
      ended())
WATCH(cuGreenCtxDestroy, 12040, UNREAD, recorder_end_context(NULL), ended())

/* Libraries retain and release the primary context often; only the last release ends it. */
static struct primary {
    _Atomic(CUcontext) context;
    atomic_int holders;
} primaries[PROFILE_MAX_DEVICES];

static struct primary *primary(CUdevice device)
{
    return &primaries[(unsigned)device % PROFILE_MAX_DEVICES];
}

static void retaining(CUdevice device)
{
    if (primary(device)->holders == 0)
        recorder_expect_context();
}

static void retained(CUdevice device, CUcontext context)
{
    primary(device)->context = context;
    if (primary(device)->holders++ == 0)
        recorder_note_context();
}

static void releasing(CUdevice device)
{
    if (--primary(device)->holders <= 0)
        recorder_end_context(primary(device)->context);
}

static void released(CUdevice device)
{
    if (primary(device)->holders <= 0)
        ended();
}

WATCH(cuDevicePrimaryCtxRetain, 7000, (CUcontext * context, CUdevice device), (, context, device),
      retaining(device), retained(device, *context))
WATCH(cuDevicePrimaryCtxRelease, 7000, (CUdevice device), (, device), releasing(device),
      released(device))
WATCH(cuDevicePrimaryCtxRelease_v2, 11000, (CUdevice device), (, device), releasing(device),
      released(device))
WATCH(cuDevicePrimaryCtxReset, 7000, (CUdevice device), (, device),
      recorder_end_context(primary(device)->context), ended())
WATCH(cuDevicePrimaryCtxReset_v2, 11000, (CUdevice device), (, device),
      recorder_end_context(primary(device)->context), ended())
