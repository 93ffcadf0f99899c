/* The recorder's subscription to CUPTI, and activity tracing. */
#include "preload/code/scan.h"
#include "preload/visit/internal.h"

enum {
    MAX_KEPT_BYTES = 8 << 20,
    MAX_CUBIN_BYTES = 4 << 20,
};

THREAD_LOCAL struct launching launching;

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

struct module {
    struct tracer *tracer;
    const CUpti_ModuleResourceData *data;
    struct kept_cubin *copy;
};

static void note_kernel(const struct scanned_kernel *kernel, void *data)
{
    struct module *module = data;
    size_t size = module->data->cubinSize;
    bool has_lines = kernel->flags & SCAN_LINE_INFORMATION;

    if (has_lines && !module->copy && size <= MAX_CUBIN_BYTES &&
        module->tracer->kept_cubin_bytes + size <= MAX_KEPT_BYTES &&
        (module->copy = malloc(sizeof *module->copy + size))) {
        module->tracer->kept_cubin_bytes += module->copy->size = size;
        memcpy(module->copy->image, module->data->pCubin, size);
    }
    if (kernel->flags & CODE_POLLS && !selection_trusts(kernel->name, NULL))
        tallies.has_waiting_code = true;
    table_add_code(kernel->name, kernel->flags, kernel->half_mix, has_lines ? module->copy : NULL);
}

static void on_module(struct visit *visit, CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    struct module module = {&visit->tracer, resource->resourceDescriptor, NULL};

    if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING)
        visit->watch->kernel_changes++;
    else if (!module.data ||
             !scan_cubin(module.data->pCubin, module.data->cubinSize, note_kernel, &module))
        tallies.has_waiting_code = visit->watch->hazards.shared_memory = true;
}

static void CUPTIAPI on_callback(void *own, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    struct visit *visit = own;
    const CUpti_CallbackData *call = data;
    CUpti_CallbackFunc forward = visit->client.callback;

    if (is_module_callback(domain, id)) {
        on_module(visit, id, data);
    } else if (tracer_needs_callback(domain, id) && call->callbackSite == CUPTI_API_ENTER) {
        if (visit->tracer.is_tracing)
            table_tag_launch(call->correlationId, launching.row, launching.graph);
        else if (!recorder_depth)
            tallies.missed_launches++;
    }
    if (forward && ((unsigned)domain >= CALLBACK_DOMAINS || id >= CALLBACK_IDS ||
                    visit->client.wanted[domain][id]))
        forward(visit->client.callback_data, domain, id, data);
}

enum reason tracer_attach(struct visit *visit)
{
    CUpti_SubscriberHandle *subscriber = &visit->tracer.subscriber;
    /* One buffer for all threads keeps the records near the order in which the work ran. */
    uint8_t per_thread = 0;
    size_t size = sizeof per_thread;
    uint64_t now_ns = 0;
    CUptiResult result = cupti.Subscribe(subscriber, on_callback, visit);

    if (result != CUPTI_SUCCESS)
        return cupti_reason(result) == REASON_OTHER_PROFILER ? REASON_OTHER_PROFILER
                                                             : REASON_CUPTI_FAILED;
    cupti.EnableCallback(1, *subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                         CUPTI_CBID_RESOURCE_MODULE_LOADED);
    cupti.EnableCallback(1, *subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                         CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
    /*
     * These stay on while it is parked. If they and the activities all go off while a thread is
     * inside a call, that thread's launches share one correlation id from then on.
     */
    for (size_t i = 0; i < COUNT_OF(launch_callbacks); i++)
        TRY(cupti.EnableCallback(1, *subscriber, CUPTI_CB_DOMAIN_DRIVER_API, launch_callbacks[i]));
    cupti.ActivitySetAttribute(CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER, &size, &per_thread);
    if (cupti.GetTimestamp(&now_ns) == CUPTI_SUCCESS)
        tallies.trace_offset_ns = now_ns - clock_now_ns();
    if (TRY(buffers_register(&visit->client)) != CUPTI_SUCCESS) {
        cupti.Unsubscribe(*subscriber);
        return REASON_CUPTI_FAILED;
    }
    visit->tracer.is_attached = true;
    tallies.visits++;
    return REASON_NONE;
}

/* The runtime calls back through private tables of the driver, where no thread is held. */
static void let_callbacks_end(void)
{
    clock_sleep(MILLISECONDS);
}

/* Once it has unsubscribed, they would stay. */
static void remove_hooks(struct visit *visit)
{
    cupti_keep_libraries();
    if (visit->counters.has_hooks)
        let_callbacks_end();
    counters_remove_hooks(&visit->counters);
}

void tracer_detach(struct visit *visit, bool finalizes)
{
    visit->tracer.is_attached = false;
    if (finalizes)
        remove_hooks(visit);
    cupti.Unsubscribe(visit->tracer.subscriber);
    if (!finalizes)
        return;
    let_callbacks_end();
    cupti.Finalize();
    buffers_take_back();
}

enum reason tracer_renew(struct visit *visit)
{
    remove_hooks(visit);
    tracer_detach(visit, false);
    /* A later one may go on filling them. */
    if (cupti.version < CUPTI_OF_CUDA_13_0)
        buffers_take_back();
    return tracer_attach(visit);
}

bool tracer_start(struct visit *visit)
{
    struct tracer *tracer = &visit->tracer;
    CUptiResult result = CUPTI_SUCCESS;
    OTHERS_HELD;

    /* Tagging starts first and ends last, so that every record finds its tag. */
    tracer->is_tracing = true;
    if (!tracer->skips_kernels)
        result = cupti.ActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    for (size_t i = 0; i < COUNT_OF(transfer_kinds); i++)
        TRY(cupti.ActivityEnable(transfer_kinds[i]));
    if (result != CUPTI_SUCCESS)
        tracer_stop(visit);
    return tracer->is_tracing;
}

bool tracer_can_stop(const struct visit *visit)
{
    return cupti.stops_without_waiting || !visit->watch->hazards.may_be_blocked;
}

void tracer_stop(struct visit *visit)
{
    if (!visit->tracer.is_tracing)
        return;
    OTHERS_HELD;
    if (tracer_can_stop(visit))
        cupti.ActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    for (size_t i = 0; i < COUNT_OF(transfer_kinds); i++)
        cupti.ActivityDisable(transfer_kinds[i]);
    visit->tracer.is_tracing = false;
}

void tracer_skip_kernels(struct tracer *tracer, bool skips)
{
    if (tracer->is_tracing && skips != tracer->skips_kernels) {
        OTHERS_HELD;
        if (skips)
            buffers_flush(tracer, false);
        (skips ? cupti.ActivityDisable
               : cupti.ActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    }
    tracer->skips_kernels = skips;
    table_note_untraced(skips);
}

bool visit_skips_kernels(const struct visit *visit)
{
    return visit->tracer.skips_kernels;
}
