/* The CUPTI calls of a profiler inside the program; visit/visit.h says what becomes of them. */
#include "preload/interpose/interpose.h"

#define INTERPOSE_CUPTI(symbol, body, parameters, arguments)                                       \
    INTERPOSE_AS(CUptiResult, CUPTI_ERROR_NOT_INITIALIZED, symbol, #symbol, 0, false,              \
                 OUTSIDE_DRIVER, body, parameters, arguments)

#define REAL(symbol) ((__typeof__(symbol) *)call.function)

#define NOTE(...) recorder_note_client((struct client_event){.kind = __VA_ARGS__})

static CUptiResult subscribe(struct call call, CUpti_SubscriberHandle *handle,
                             CUpti_CallbackFunc callback, void *data, void *names)
{
    typedef CUptiResult function(CUpti_SubscriberHandle *, CUpti_CallbackFunc, void *, void *);

    return recorder_has_client(call.function)
               ? client_subscribe(recorder.visit, handle, callback, data)
               : ((function *)call.function)(handle, callback, data, names);
}

INTERPOSE_CUPTI(cuptiSubscribe, subscribe,
                (CUpti_SubscriberHandle * handle, CUpti_CallbackFunc callback, void *data),
                (, handle, callback, data, NULL))
INTERPOSE_CUPTI(cuptiSubscribe_v2, subscribe,
                (CUpti_SubscriberHandle * handle, CUpti_CallbackFunc callback, void *data,
                 void *names),
                (, handle, callback, data, names))

static CUptiResult unsubscribe(struct call call, CUpti_SubscriberHandle handle)
{
    if (!recorder_has_client(call.function))
        return REAL(cuptiUnsubscribe)(handle);
    client_unsubscribe(recorder.visit);
    return CUPTI_SUCCESS;
}

INTERPOSE_CUPTI(cuptiUnsubscribe, unsubscribe, (CUpti_SubscriberHandle handle), (, handle))

static CUptiResult noted(struct call call, CUptiResult result, uint32_t enable, uint32_t domain,
                         uint32_t id)
{
    if (result == CUPTI_SUCCESS && recorder_has_client(call.function))
        client_note_callback(recorder.visit, enable, domain, id);
    return result;
}

static CUptiResult enable_callback(struct call call, uint32_t enable, CUpti_SubscriberHandle handle,
                                   CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return noted(call, REAL(cuptiEnableCallback)(enable, handle, domain, id), enable, domain, id);
}

INTERPOSE_CUPTI(cuptiEnableCallback, enable_callback,
                (uint32_t enable, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain,
                 CUpti_CallbackId id),
                (, enable, handle, domain, id))

static CUptiResult enable_domain(struct call call, uint32_t enable, CUpti_SubscriberHandle handle,
                                 CUpti_CallbackDomain domain)
{
    return noted(call, REAL(cuptiEnableDomain)(enable, handle, domain), enable, domain, CLIENT_ALL);
}

INTERPOSE_CUPTI(cuptiEnableDomain, enable_domain,
                (uint32_t enable, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain),
                (, enable, handle, domain))

static CUptiResult enable_all(struct call call, uint32_t enable, CUpti_SubscriberHandle handle)
{
    return noted(call, REAL(cuptiEnableAllDomains)(enable, handle), enable, CLIENT_ALL, CLIENT_ALL);
}

INTERPOSE_CUPTI(cuptiEnableAllDomains, enable_all, (uint32_t enable, CUpti_SubscriberHandle handle),
                (, enable, handle))

static CUptiResult register_buffers(struct call call, CUpti_BuffersCallbackRequestFunc requested,
                                    CUpti_BuffersCallbackCompleteFunc completed)
{
    if (!requested || !completed || !recorder_has_client(call.function))
        return REAL(cuptiActivityRegisterCallbacks)(requested, completed);
    client_set_buffers(recorder.visit, requested, completed);
    return CUPTI_SUCCESS;
}

INTERPOSE_CUPTI(cuptiActivityRegisterCallbacks, register_buffers,
                (CUpti_BuffersCallbackRequestFunc requested,
                 CUpti_BuffersCallbackCompleteFunc completed),
                (, requested, completed))

static CUptiResult register_clock(struct call call, CUpti_TimestampCallbackFunc clock)
{
    if (!clock || !recorder_has_client(call.function))
        return REAL(cuptiActivityRegisterTimestampCallback)(clock);
    NOTE(CLIENT_SETS_CLOCK, .set_clock = call.function, .clock = clock);
    return CUPTI_SUCCESS;
}

INTERPOSE_CUPTI(cuptiActivityRegisterTimestampCallback, register_clock,
                (CUpti_TimestampCallbackFunc clock), (, clock))

static CUptiResult enable_activity(struct call call, CUpti_ActivityKind kind)
{
    bool is_client = recorder_has_client(call.function);

    if (is_client && !client_can_read(recorder.visit, kind))
        return CUPTI_ERROR_NOT_COMPATIBLE;
    if (is_client)
        NOTE(CLIENT_ENABLES, .activity = kind);
    CUptiResult result = REAL(cuptiActivityEnable)(kind);
    if (is_client && result != CUPTI_SUCCESS)
        NOTE(CLIENT_HAS_DISABLED, .activity = kind);
    return result;
}

INTERPOSE_CUPTI(cuptiActivityEnable, enable_activity, (CUpti_ActivityKind kind), (, kind))

static CUptiResult disable_activity(struct call call, CUpti_ActivityKind kind)
{
    bool is_client = recorder_has_client(call.function);

    /* What a client has not enabled is the recorder's. */
    if (is_client && !client_is_tracing(recorder.visit))
        return CUPTI_SUCCESS;
    CUptiResult result = REAL(cuptiActivityDisable)(kind);
    if (is_client)
        NOTE(CLIENT_HAS_DISABLED, .activity = kind);
    return result;
}

INTERPOSE_CUPTI(cuptiActivityDisable, disable_activity, (CUpti_ActivityKind kind), (, kind))

static CUptiResult finalize(struct call call)
{
    if (!recorder_has_client(call.function))
        return REAL(cuptiFinalize)();
    NOTE(CLIENT_FINALIZES);
    return CUPTI_SUCCESS;
}

INTERPOSE_CUPTI(cuptiFinalize, finalize, (void), ())

static CUptiResult initialize_counters(struct call call,
                                       CUpti_Profiler_Initialize_Params *parameters)
{
    /* CUPTI calls this for itself too, from inside the recorder's calls. */
    if (!recorder_depth && recorder_has_client(call.function))
        NOTE(CLIENT_TAKES_COUNTERS);
    return REAL(cuptiProfilerInitialize)(parameters);
}

INTERPOSE_CUPTI(cuptiProfilerInitialize, initialize_counters,
                (CUpti_Profiler_Initialize_Params * parameters), (, parameters))
