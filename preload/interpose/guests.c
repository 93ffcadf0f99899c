/* The CUPTI calls of a profiler inside the program; cupti/guest.h says what becomes of them. */
#include "preload/cupti/buffers.h"
#include "preload/cupti/guest.h"
#include "preload/cupti/tracer.h"
#include "preload/host/process.h"
#include "preload/interpose/dlsym.h"
#include "preload/recorder.h"
#include "preload/sampling/gate.h"
#include "preload/visit/visit.h"

#define INTERPOSE_CUPTI(symbol, body, parameters, arguments)                                       \
    INTERPOSE_AS(CUptiResult, CUPTI_ERROR_NOT_INITIALIZED, symbol, #symbol, 0, false, body,        \
                 parameters, arguments)

#define REAL(symbol) ((__typeof__(symbol) *)call.function)

/* Whether the call goes to the CUPTI that the recorder is subscribed to. */
static bool is_guest(struct call call)
{
    /* CUPTI calls itself too. A guest's callback may run inside the recorder, which is parked. */
    if (recorder_depth || process_on_helper_thread() ? visit_state() != VISIT_PARKED
                                                     : !recorder_attach())
        return false;
    if (recorder_state == RECORDER_OFF || visit_state() == VISIT_GONE)
        return false;
    bool is_ours = dladdr_same_library(call.function, (void *)cupti.Subscribe);
    recorder_depth++;
    if (!is_ours) {
        guest_takes_over();
    } else if (visit_state() != VISIT_PARKED) {
        gate_lock();
        visit_stay(PARK_GUEST);
        gate_unlock();
    }
    recorder_depth--;
    return is_ours && visit_state() == VISIT_PARKED;
}

static CUptiResult subscribe(struct call call, CUpti_SubscriberHandle *handle,
                             CUpti_CallbackFunc callback, void *data)
{
    return is_guest(call) ? guest_subscribe(handle, callback, data)
                          : REAL(cuptiSubscribe)(handle, callback, data);
}

INTERPOSE_CUPTI(cuptiSubscribe, subscribe,
                (CUpti_SubscriberHandle * handle, CUpti_CallbackFunc callback, void *data),
                (, handle, callback, data))

static CUptiResult subscribe_named(struct call call, CUpti_SubscriberHandle *handle,
                                   CUpti_CallbackFunc callback, void *data, void *names)
{
    typedef CUptiResult function(CUpti_SubscriberHandle *, CUpti_CallbackFunc, void *, void *);

    return is_guest(call) ? guest_subscribe(handle, callback, data)
                          : ((function *)call.function)(handle, callback, data, names);
}

INTERPOSE_CUPTI(cuptiSubscribe_v2, subscribe_named,
                (CUpti_SubscriberHandle * handle, CUpti_CallbackFunc callback, void *data,
                 void *names),
                (, handle, callback, data, names))

static CUptiResult unsubscribe(struct call call, CUpti_SubscriberHandle handle)
{
    if (!is_guest(call))
        return REAL(cuptiUnsubscribe)(handle);
    guest_unsubscribe();
    return CUPTI_SUCCESS;
}

INTERPOSE_CUPTI(cuptiUnsubscribe, unsubscribe, (CUpti_SubscriberHandle handle), (, handle))

static CUptiResult noted(struct call call, CUptiResult result, uint32_t enable, uint32_t domain,
                         uint32_t id)
{
    if (result == CUPTI_SUCCESS && is_guest(call))
        guest_note_callback(enable, domain, id);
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
    return noted(call, REAL(cuptiEnableDomain)(enable, handle, domain), enable, domain, GUEST_ALL);
}

INTERPOSE_CUPTI(cuptiEnableDomain, enable_domain,
                (uint32_t enable, CUpti_SubscriberHandle handle, CUpti_CallbackDomain domain),
                (, enable, handle, domain))

static CUptiResult enable_all(struct call call, uint32_t enable, CUpti_SubscriberHandle handle)
{
    return noted(call, REAL(cuptiEnableAllDomains)(enable, handle), enable, GUEST_ALL, GUEST_ALL);
}

INTERPOSE_CUPTI(cuptiEnableAllDomains, enable_all, (uint32_t enable, CUpti_SubscriberHandle handle),
                (, enable, handle))

static CUptiResult register_buffers(struct call call, CUpti_BuffersCallbackRequestFunc requested,
                                    CUpti_BuffersCallbackCompleteFunc completed)
{
    if (!requested || !completed || !is_guest(call))
        return REAL(cuptiActivityRegisterCallbacks)(requested, completed);
    buffers_set_guest(requested, completed);
    return CUPTI_SUCCESS;
}

INTERPOSE_CUPTI(cuptiActivityRegisterCallbacks, register_buffers,
                (CUpti_BuffersCallbackRequestFunc requested,
                 CUpti_BuffersCallbackCompleteFunc completed),
                (, requested, completed))

static CUptiResult register_clock(struct call call, CUpti_TimestampCallbackFunc clock)
{
    if (!clock || !is_guest(call))
        return REAL(cuptiActivityRegisterTimestampCallback)(clock);
    guest_set_clock(call.function, clock);
    return CUPTI_SUCCESS;
}

INTERPOSE_CUPTI(cuptiActivityRegisterTimestampCallback, register_clock,
                (CUpti_TimestampCallbackFunc clock), (, clock))

static CUptiResult enable_activity(struct call call, CUpti_ActivityKind kind)
{
    bool guest = is_guest(call);

    if (guest)
        guest_enabling(kind);
    CUptiResult result = REAL(cuptiActivityEnable)(kind);
    if (guest && result != CUPTI_SUCCESS)
        guest_disabled(kind);
    return result;
}

INTERPOSE_CUPTI(cuptiActivityEnable, enable_activity, (CUpti_ActivityKind kind), (, kind))

static CUptiResult disable_activity(struct call call, CUpti_ActivityKind kind)
{
    bool guest = is_guest(call);

    /* What a guest has not enabled is the recorder's. */
    if (guest && !guest_is_tracing())
        return CUPTI_SUCCESS;
    CUptiResult result = REAL(cuptiActivityDisable)(kind);
    if (guest)
        guest_disabled(kind);
    return result;
}

INTERPOSE_CUPTI(cuptiActivityDisable, disable_activity, (CUpti_ActivityKind kind), (, kind))

static CUptiResult finalize(struct call call)
{
    if (!is_guest(call))
        return REAL(cuptiFinalize)();
    guest_finalize();
    return CUPTI_SUCCESS;
}

INTERPOSE_CUPTI(cuptiFinalize, finalize, (void), ())

static CUptiResult initialize_counters(struct call call,
                                       CUpti_Profiler_Initialize_Params *parameters)
{
    /* CUPTI calls this for itself too, from inside the recorder's calls. */
    if (!recorder_depth && is_guest(call))
        guest_takes_counters();
    return REAL(cuptiProfilerInitialize)(parameters);
}

INTERPOSE_CUPTI(cuptiProfilerInitialize, initialize_counters,
                (CUpti_Profiler_Initialize_Params * parameters), (, parameters))
