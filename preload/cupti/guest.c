#include "preload/cupti/guest.h"

#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/message.h"
#include "preload/host/process.h"
#include "preload/sampling/counters.h"
#include "preload/sampling/gate.h"
#include "preload/sampling/idle.h"
#include "preload/sampling/window.h"
#include "preload/visit/visit.h"

enum {
    DOMAINS = 16,
    CALLBACK_IDS = 1024,
    KINDS = 128,
};

/* A guest disables its activities first, and flushes their records afterwards. */
#define GRACE_NS (100 * MILLISECONDS)

static _Atomic(CUpti_CallbackFunc) callback;
static _Atomic(void *) callback_data;
static atomic_bool wanted[DOMAINS][CALLBACK_IDS];
static atomic_bool tracing;

/* Under the gate's lock. */
static bool enabled_kinds[KINDS];
static uint64_t counted_until_ns;
static uint64_t last_disable_ns;
static __typeof__(cuptiActivityRegisterTimestampCallback) *set_clock;
static CUpti_TimestampCallbackFunc guest_clock;

bool guest_is_tracing(void)
{
    return tracing;
}

bool guest_wants_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return (unsigned)domain >= DOMAINS || id >= CALLBACK_IDS || wanted[domain][id];
}

void guest_forward_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    CUpti_CallbackFunc function = callback;

    if (function && guest_wants_callback(domain, id))
        function(callback_data, domain, id, data);
}

CUptiResult guest_subscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc function, void *data)
{
    if (!handle)
        return CUPTI_ERROR_INVALID_PARAMETER;
    if (callback)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    callback_data = data;
    callback = function;
    *handle = tracer_subscriber();
    return CUPTI_SUCCESS;
}

void guest_note_callback(bool enabled, uint32_t domain, uint32_t id)
{
    for (uint32_t d = 0; d < DOMAINS; d++) {
        for (uint32_t i = 0; (domain == d || domain == GUEST_ALL) && i < CALLBACK_IDS; i++) {
            if (id != i && id != GUEST_ALL)
                continue;
            wanted[d][i] = enabled;
            if (!enabled && tracer_needs_callback(d, i))
                cupti.EnableCallback(1, tracer_subscriber(), d, i);
        }
    }
}

void guest_unsubscribe(void)
{
    callback = NULL;
    for (uint32_t d = 0; d < DOMAINS; d++)
        for (uint32_t i = 0; i < CALLBACK_IDS; i++)
            if (atomic_exchange(&wanted[d][i], false) && !tracer_needs_callback(d, i))
                cupti.EnableCallback(0, tracer_subscriber(), d, i);
}

/* Under the gate's lock: finishes the recorder's own use of CUPTI. */
static void stand_back(void)
{
    window_release();
    visit_suspend(SUSPENDED_BY_GUEST, true);
    idle_wait_for_last();
    tracer_flush(true);
    table_lock();
    table.run.flags |= RUN_YIELDED;
    table_unlock();
}

static void begin_tracing(void)
{
    if (!tracing) {
        stand_back();
        counted_until_ns = clock_now_ns();
        tracing = true;
    }
    if (guest_clock)
        set_clock(guest_clock);
    last_disable_ns = clock_now_ns();
}

void guest_enabling(CUpti_ActivityKind kind)
{
    gate_lock();
    if (!tracing)
        begin_tracing();
    enabled_kinds[(unsigned)kind % KINDS] = true;
    gate_unlock();
}

void guest_disabled(CUpti_ActivityKind kind)
{
    gate_lock();
    enabled_kinds[(unsigned)kind % KINDS] = false;
    last_disable_ns = clock_now_ns();
    gate_unlock();
}

void guest_finalize(void)
{
    for (unsigned kind = 0; kind < KINDS; kind++) {
        gate_lock();
        if (enabled_kinds[kind])
            cupti.ActivityDisable(kind);
        gate_unlock();
        guest_disabled(kind);
    }
    guest_unsubscribe();
}

void guest_set_clock(void *register_clock, CUpti_TimestampCallbackFunc clock)
{
    gate_lock();
    set_clock = register_clock;
    guest_clock = clock;
    begin_tracing();
    gate_unlock();
}

void guest_takes_counters(void)
{
    gate_lock();
    window_release();
    counters_give_up(REASON_OTHER_PROFILER);
    gate_unlock();
}

void guest_takes_over(void)
{
    guest_takes_counters();
    gate_lock();
    if (tracer_is_attached())
        stand_back();
    if (visit_state() != VISIT_GONE) {
        visit_yield();
        message_degraded(REASON_OTHER_PROFILER, "it loaded a second CUPTI");
    }
    gate_open();
    gate_unlock();
}

static uint64_t CUPTIAPI default_clock(void)
{
    return clock_read_ns(CLOCK_REALTIME);
}

void guest_tick(uint64_t now_ns)
{
    if (!tracing || now_ns < counted_until_ns)
        return;
    table_lock();
    table.run.yielded_ns += now_ns - counted_until_ns;
    table_unlock();
    counted_until_ns = now_ns;
    if (memchr(enabled_kinds, true, sizeof enabled_kinds) || now_ns < last_disable_ns + GRACE_NS)
        return;
    tracer_flush(true);
    tracing = false;
    if (guest_clock)
        set_clock(default_clock);
    visit_suspend(SUSPENDED_BY_GUEST, false);
}
