/* The start of CUDA, the look-up of its functions, and the end of handles that the recorder keeps.
 */
#include "preload/cupti/guest.h"
#include "preload/cupti/tracer.h"
#include "preload/host/process.h"
#include "preload/interpose/dlsym.h"
#include "preload/interpose/watch.h"
#include "preload/sampling/counters.h"
#include "preload/sampling/gate.h"
#include "preload/sampling/idle.h"
#include "preload/sampling/sampler.h"
#include "preload/sampling/window.h"
#include "preload/table/kernels.h"
#include "preload/visit/visit.h"
#include "preload/watch/watch.h"

static CUresult initialize(struct call call, unsigned flags)
{
    CUresult result = ((PFN_cuInit_v2000)call.function)(flags);

    if (result == CUDA_SUCCESS && !recorder_depth)
        recorder_attach();
    return result;
}

INTERPOSE(cuInit, 2000, initialize, (unsigned flags), (, flags))

static CUresult reroute(CUresult result, const char *name, int version, void **function)
{
    static _Atomic(PFN_cuGetProcAddress_v12000) look_up;

    if (result != CUDA_SUCCESS || recorder_depth || !name || !function || !*function)
        return result;
    /* A function from a later header may make a kind of memory that nothing here watches. */
    if (version > DRIVER_NEWEST_KNOWN)
        process_use.unrestored_memory = true;
    if (!look_up && driver_library())
        look_up = (PFN_cuGetProcAddress_v12000)dlsym_quiet(driver_library(), "cuGetProcAddress_v2");
    if (look_up)
        *function = route_offer_named(name, *function, look_up);
    return result;
}

static CUresult find_function_v1(struct call call, const char *name, void **function, int version,
                                 cuuint64_t flags)
{
    return reroute(((PFN_cuGetProcAddress_v11030)call.function)(name, function, version, flags),
                   name, version, function);
}

INTERPOSE(cuGetProcAddress, 11030, find_function_v1,
          (const char *name, void **function, int version, cuuint64_t flags),
          (, name, function, version, flags))

static CUresult find_function(struct call call, const char *name, void **function, int version,
                              cuuint64_t flags, CUdriverProcAddressQueryResult *status)
{
    return reroute(
        ((PFN_cuGetProcAddress_v12000)call.function)(name, function, version, flags, status), name,
        version, function);
}

INTERPOSE(cuGetProcAddress_v2, 12000, find_function,
          (const char *name, void **function, int version, cuuint64_t flags,
           CUdriverProcAddressQueryResult *status),
          (, name, function, version, flags, status))

static CUresult start_profiling(struct call call)
{
    CUresult result = ((CUresult(*)(void))call.function)();

    AS_RECORDER(recorder_resume());
    return result;
}

INTERPOSE(cuProfilerStart, 4000, start_profiling, (void), ())

static CUresult stop_profiling(struct call call)
{
    AS_RECORDER(recorder_pause());
    return ((CUresult(*)(void))call.function)();
}

INTERPOSE(cuProfilerStop, 4000, stop_profiling, (void), ())

static void module_ending(const void *owner)
{
    sampler_interrupt();
    kernels_unloading(owner);
}

WATCH(cuModuleUnload, 2000, (CUmodule module), (, module), module_ending(module),
      kernels_generation++)
WATCH(cuLibraryUnload, 12000, (CUlibrary library), (, library), module_ending(library),
      kernels_generation++)
WATCH(cuStreamDestroy_v2, 4000, (CUstream stream), (, stream), streams_generation++, NOTHING)

static void green_context_ending(void)
{
    gate_lock();
    watch_release(NULL);
    gate_unlock();
    streams_generation++;
}

WATCH(cuGreenCtxDestroy, 12040, (CUgreenCtx context), (, context), green_context_ending(), NOTHING)

/* Libraries retain and release the primary context often; only the last release ends it. */
static struct primary {
    _Atomic(CUcontext) context;
    atomic_int holders;
} primaries[PROFILE_MAX_DEVICES];

static struct primary *primary(CUdevice device)
{
    return &primaries[(unsigned)device % PROFILE_MAX_DEVICES];
}

/* The counters must not outlive their context, and its records go with it. */
static void context_ending(CUcontext context)
{
    gate_lock();
    visit_note_context_end();
    window_close();
    idle_wait_for_last();
    watch_release(context);
    /* Releasing waits for the GPU. For its own context, so will the call that is being made. */
    if (context == session.context)
        counters_release();
    idle_note_context(NULL);
    if (!guest_is_tracing())
        tracer_flush(false);
    sampler_let_pass(NULL);
}

static void context_ended(void)
{
    kernels_unloading(NULL);
    streams_generation++;
}

WATCH(cuCtxDestroy_v2, 4000, (CUcontext context), (, context), context_ending(context),
      context_ended())
WATCH(cuDevicePrimaryCtxReset, 7000, (CUdevice device), (, device),
      context_ending(primary(device)->context), context_ended())
WATCH(cuDevicePrimaryCtxReset_v2, 11000, (CUdevice device), (, device),
      context_ending(primary(device)->context), context_ended())

static void retained(CUdevice device, CUcontext context)
{
    primary(device)->context = context;
    if (primary(device)->holders++ == 0)
        visit_note_context();
}

static void releasing(CUdevice device)
{
    if (--primary(device)->holders <= 0)
        context_ending(primary(device)->context);
}

static void released(CUdevice device)
{
    if (primary(device)->holders <= 0)
        context_ended();
}

WATCH(cuDevicePrimaryCtxRetain, 7000, (CUcontext * context, CUdevice device), (, context, device),
      NOTHING, retained(device, *context))
WATCH(cuGreenCtxCreate, 12040,
      (CUgreenCtx * made, CUdevResourceDesc resources, CUdevice device, unsigned flags),
      (, made, resources, device, flags), NOTHING, visit_note_context())
WATCH(cuDevicePrimaryCtxRelease, 7000, (CUdevice device), (, device), releasing(device),
      released(device))
WATCH(cuDevicePrimaryCtxRelease_v2, 11000, (CUdevice device), (, device), releasing(device),
      released(device))
