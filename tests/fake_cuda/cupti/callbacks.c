/* The one subscriber, and the tie to the driver. */
#include "tests/fake_cuda/cupti/tool.h"

enum {
    CALLBACK_IDS = 1024
};

static _Atomic(CUpti_CallbackFunc) subscriber;
static _Atomic(void *) subscriber_data;
static atomic_bool enabled[CUPTI_CB_DOMAIN_SIZE][CALLBACK_IDS];

static atomic_bool has_ended;
static atomic_int threads_inside;
static _Thread_local bool is_inside;

static void check_correlation(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    static _Thread_local bool entered_watched;
    bool is_watched = enabled[CUPTI_CB_DOMAIN_DRIVER_API][id] || !subscriber;

    if (call->callbackSite == CUPTI_API_ENTER)
        entered_watched = is_watched && subscriber;
    else if (entered_watched && !is_watched && !activity_traces(OPERATION_KERNEL))
        gpu_trap("callbacks and activities went off during a call: its correlation id sticks");
}

static void count_callers(const CUpti_CallbackData *call)
{
    bool enters = call->callbackSite == CUPTI_API_ENTER;

    if (enters != is_inside)
        threads_inside += enters ? 1 : -1;
    is_inside = enters;
}

static void call_back(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    CUpti_CallbackFunc function = subscriber;

    if (has_ended)
        gpu_trap("after deinitializing, CUPTI 12.8 is deaf and slow until it is unsubscribed");
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
        check_correlation(id, data);
        count_callers(data);
    }
    if (function && enabled[domain][id])
        function(subscriber_data, domain, id, data);
}

static const struct tool tool = {call_back, activity_deliver, activity_traces, activity_record};

bool tool_attach(void)
{
    const struct tool *attached = NULL;

    if ((gpu_only_tool && gpu_only_tool != &tool) ||
        (!atomic_compare_exchange_strong(&gpu_tool, &attached, &tool) && attached != &tool))
        return false;
    if (FAKE_CUPTI_VERSION >= 130000)
        gpu_only_tool = &tool;
    return true;
}

void tool_wait_for_gpu(const char *if_it_waits_too)
{
    CUcontext context = context_current();

    gpu_lock();
    if (context && !context_advance(context))
        gpu_hang(if_it_waits_too);
    gpu_unlock();
}

static CUpti_SubscriberHandle the_handle(void)
{
    return (CUpti_SubscriberHandle)&subscriber;
}

static void enable_domain(bool enable, unsigned domain)
{
    for (size_t id = 0; id < CALLBACK_IDS; id++)
        enabled[domain][id] = enable;
}

void callbacks_end_with_profiler(void)
{
    if (!subscriber)
        gpu_trap("with no subscriber, deinitializing CUPTI 12.8 leaves its hooks in");
    if (activity_traces(OPERATION_KERNEL) || threads_inside > is_inside)
        gpu_trap("deinitializing CUPTI 12.8 frees what launches and the trace are using");
    activity_reset();
    has_ended = true;
}

static void unsubscribe(void)
{
    subscriber = NULL;
    has_ended = false;
    for (unsigned domain = 0; domain < CUPTI_CB_DOMAIN_SIZE; domain++)
        enable_domain(false, domain);
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    RETURN_IF_TOLD_TO_FAIL();
    *version = FAKE_CUPTI_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc function, void *data)
{
    RETURN_IF_TOLD_TO_FAIL();
    if (!gpu_tool)
        tool_wait_for_gpu("attaching waits for work that waits for the program");
    if (subscriber || !tool_attach())
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscriber_data = data;
    subscriber = function;
    *handle = the_handle();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle handle)
{
    RETURN_IF_TOLD_TO_FAIL();
    if (handle != the_handle())
        return CUPTI_ERROR_INVALID_PARAMETER;
    unsubscribe();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    RETURN_IF_TOLD_TO_FAIL();
    if (handle != the_handle() || domain >= CUPTI_CB_DOMAIN_SIZE || id >= CALLBACK_IDS)
        return CUPTI_ERROR_INVALID_PARAMETER;
    enabled[domain][id] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle handle,
                              CUpti_CallbackDomain domain)
{
    RETURN_IF_TOLD_TO_FAIL();
    if (handle != the_handle() || domain >= CUPTI_CB_DOMAIN_SIZE)
        return CUPTI_ERROR_INVALID_PARAMETER;
    enable_domain(enable, domain);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize(void)
{
    const struct tool *attached = &tool;

    RETURN_IF_TOLD_TO_FAIL();
    if (threads_inside > is_inside)
        gpu_trap("cuptiFinalize while another thread is inside the driver");
    unsubscribe();
    activity_reset();
    if (atomic_compare_exchange_strong(&gpu_tool, &attached, NULL))
        gpu_finalizations++;
    return CUPTI_SUCCESS;
}
