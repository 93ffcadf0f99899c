#include "preload/cupti/tracer.h"

#include "preload/cupti/buffers.h"
#include "preload/cupti/guest.h"
#include "preload/cupti/records.h"
#include "preload/cupti/tags.h"
#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/process.h"
#include "preload/interpose/route.h"
#include "preload/table/kernels.h"

static const CUpti_CallbackId launch_callbacks[] = {
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernelMultiDevice,
    CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
    CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch_ptsz,
    CUPTI_DRIVER_TRACE_CBID_cuLaunch,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchGrid,
    CUPTI_DRIVER_TRACE_CBID_cuLaunchGridAsync,
};

static const CUpti_ActivityKind transfer_kinds[] = {
    CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

static CUpti_SubscriberHandle subscriber;
static atomic_bool attached;
static atomic_bool tracing;
static atomic_bool kernels_paused;
static uint64_t clock_offset_ns;

static bool is_module_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return domain == CUPTI_CB_DOMAIN_RESOURCE && (id == CUPTI_CBID_RESOURCE_MODULE_LOADED ||
                                                  id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
}

bool tracer_needs_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API)
        return is_module_callback(domain, id);
    for (size_t i = 0; i < COUNT_OF(launch_callbacks); i++)
        if (launch_callbacks[i] == id)
            return true;
    return false;
}

static void on_module(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    const CUpti_ModuleResourceData *module = resource->resourceDescriptor;

    if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
        kernels_generation++;
    else if (!module || !modules_add(module->pCubin, module->cubinSize))
        process_use.shared_memory = true;
}

static void on_launch(uint32_t correlation)
{
    if (tracing) {
        tags_add(correlation);
    } else if (!recorder_depth) {
        table_lock();
        table.run.missed_launches++;
        table_unlock();
    }
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    const CUpti_CallbackData *call = data;

    (void)unused;
    if (is_module_callback(domain, id))
        on_module(id, data);
    else if (tracer_needs_callback(domain, id) && call->callbackSite == CUPTI_API_ENTER)
        on_launch(call->correlationId);
    guest_forward_callback(domain, id, data);
}

static CUptiResult subscribe(void)
{
    /* One buffer for all threads keeps the records near the order in which the work ran. */
    uint8_t per_thread = 0;
    size_t size = sizeof per_thread;
    uint64_t now_ns = 0;
    CUptiResult result = cupti.Subscribe(&subscriber, on_callback, NULL);

    if (result != CUPTI_SUCCESS)
        return result;
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                         CUPTI_CBID_RESOURCE_MODULE_LOADED);
    cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                         CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
    /*
     * These stay on between bursts. If they and the activities all go off while a thread is inside
     * a call, that thread's launches share one correlation id from then on.
     */
    for (size_t i = 0; i < COUNT_OF(launch_callbacks) && result == CUPTI_SUCCESS; i++)
        result =
            cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, launch_callbacks[i]);
    cupti.ActivitySetAttribute(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, &size, &per_thread);
    if (cupti.GetTimestamp(&now_ns) == CUPTI_SUCCESS)
        clock_offset_ns = now_ns - clock_now_ns();
    if (result == CUPTI_SUCCESS)
        result = cupti.ActivityRegisterCallbacks(buffers_requested, buffers_completed);
    if (result != CUPTI_SUCCESS)
        cupti.Unsubscribe(subscriber);
    return result;
}

enum reason tracer_load(void)
{
    int driver_version = 0;

    driver.version(&driver_version);
    return cupti_load(config.cupti, driver_version);
}

enum reason tracer_attach(void)
{
    CUptiResult result = subscribe();

    attached = result == CUPTI_SUCCESS;
    if (attached)
        return REASON_NONE;
    return cupti_reason(result) == REASON_OTHER_PROFILER ? REASON_OTHER_PROFILER
                                                         : REASON_CUPTI_FAILED;
}

void tracer_detach(bool finalizes)
{
    tracer_stop();
    tracer_flush(true);
    attached = false;
    cupti.Unsubscribe(subscriber);
    if (!finalizes)
        return;
    /* The runtime calls back through private tables of the driver, where no thread is held. */
    clock_sleep(MILLISECONDS);
    cupti_keep_libraries();
    cupti.Finalize();
    buffers_take_back();
    table_lock();
    records_forget_attachment();
    table_unlock();
}

bool tracer_is_attached(void)
{
    return attached;
}

CUpti_SubscriberHandle tracer_subscriber(void)
{
    return subscriber;
}

bool tracer_start(void)
{
    CUptiResult result = CUPTI_SUCCESS;

    if (!attached || tracing)
        return tracing;
    /* Tagging starts first and ends last, so that every record finds its tag. */
    tracing = true;
    if (!kernels_paused)
        result = cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    for (size_t i = 0; i < COUNT_OF(transfer_kinds) && result == CUPTI_SUCCESS; i++)
        result = cupti.ActivityEnable(transfer_kinds[i]);
    if (result != CUPTI_SUCCESS)
        tracer_stop();
    return tracing;
}

void tracer_stop(void)
{
    if (!tracing)
        return;
    cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    for (size_t i = 0; i < COUNT_OF(transfer_kinds); i++)
        cupti.ActivityDisable(transfer_kinds[i]);
    tracing = false;
}

void tracer_pause_kernels(bool paused)
{
    if (tracing && paused && !kernels_paused)
        tracer_flush(false);
    if (tracing && paused != kernels_paused)
        (paused ? cupti.ActivityDisable
                : cupti.ActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    kernels_paused = paused;
}

bool tracer_skips_kernels(void)
{
    return kernels_paused;
}

void tracer_flush(bool forced)
{
    size_t dropped = 0;

    if (!attached || !(forced || buffers_are_out()))
        return;
    /* One unfinished kernel holds back every later buffer, so its time is given up for theirs. */
    forced |= buffers_running_out();
    cupti.ActivityFlushAll(forced ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    if (cupti.ActivityGetNumDroppedRecords(NULL, 0, &dropped) != CUPTI_SUCCESS || dropped == 0)
        return;
    table_lock();
    table.run.dropped_records += dropped;
    table_unlock();
}

uint64_t tracer_clock_ns(uint64_t host_ns)
{
    return clock_offset_ns ? host_ns + clock_offset_ns : 0;
}
