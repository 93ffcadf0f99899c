/* Shares CUPTI with the program's own client. */
#include "preload/visit/internal.h"

/* A client disables its activities first, and flushes their records afterwards. */
#define GRACE_NS (100 * MILLISECONDS)

bool visit_owns(const void *cupti_function)
{
    return dladdr_same_library(cupti_function, (void *)cupti.Subscribe);
}

static uint32_t version_beside(const void *cupti_function)
{
    __typeof__(cuptiGetVersion) *get_version = dlsym_beside(cupti_function, "cuptiGetVersion");
    uint32_t version = UINT32_MAX;

    if (get_version)
        get_version(&version);
    return version;
}

void *client_choose_function(struct visit *visit, const char *symbol, void *found)
{
    if (!tallies.visits || !visit_has_cupti(visit) || visit_owns(found))
        return found;
    uint32_t version = version_beside(found);
    bool is_newer = version > cupti.version;
    /* CUPTI 12 can make way. From 13.0 to 13.2, all records but NVLink's only grow at their end. */
    if (is_newer && (cupti.version < CUPTI_OF_CUDA_13_0 || version >= CUPTI_OF_CUDA_13_3))
        return found;
    if (is_newer)
        visit->client.is_newer = true;
    void *own = dlsym_quiet(cupti.library, symbol);
    return own ? own : found;
}

bool client_can_read(const struct visit *visit, CUpti_ActivityKind kind)
{
    return !visit->client.is_newer || kind != CUPTI_ACTIVITY_KIND_NVLINK;
}

bool client_has_arrived(const struct visit *visit)
{
    return visit->client.has_arrived && visit->tracer.is_attached;
}

bool client_is_tracing(const struct visit *visit)
{
    return visit->client.is_tracing;
}

CUptiResult client_subscribe(struct visit *visit, CUpti_SubscriberHandle *handle,
                             CUpti_CallbackFunc function, void *data)
{
    if (!handle)
        return CUPTI_ERROR_INVALID_PARAMETER;
    if (visit->client.callback)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    visit->client.callback_data = data;
    visit->client.callback = function;
    *handle = visit->tracer.subscriber;
    return CUPTI_SUCCESS;
}

void client_note_callback(struct visit *visit, bool enabled, uint32_t domain, uint32_t id)
{
    for (uint32_t d = 0; d < CALLBACK_DOMAINS; d++) {
        for (uint32_t i = 0; (domain == d || domain == CLIENT_ALL) && i < CALLBACK_IDS; i++) {
            if (id != i && id != CLIENT_ALL)
                continue;
            visit->client.wanted[d][i] = enabled;
            if (!enabled && tracer_needs_callback(d, i))
                cupti.EnableCallback(1, visit->tracer.subscriber, d, i);
        }
    }
}

void client_unsubscribe(struct visit *visit)
{
    visit->client.callback = NULL;
    for (uint32_t d = 0; d < CALLBACK_DOMAINS; d++)
        for (uint32_t i = 0; i < CALLBACK_IDS; i++)
            if (atomic_exchange(&visit->client.wanted[d][i], false) && !tracer_needs_callback(d, i))
                cupti.EnableCallback(0, visit->tracer.subscriber, d, i);
}

void client_set_buffers(struct visit *visit, CUpti_BuffersCallbackRequestFunc requested,
                        CUpti_BuffersCallbackCompleteFunc completed)
{
    visit->client.buffer_completed = completed;
    visit->client.buffer_requested = requested;
}

/* Finishes the recorder's own use of CUPTI. What it traces afterwards stands for the gap. */
static void stand_back(struct visit *visit)
{
    window_release(visit);
    visit_suspend(visit, SUSPENDED_BY_CLIENT, true);
    buffers_flush(&visit->tracer, true); /* Or its records would fill the rest of these. */
    if (visit->state == VISIT_VISITING)
        visit_begin_last_stretch(visit);
    tallies.flags |= RUN_YIELDED;
}

static void yield_for_good(struct visit *visit)
{
    const struct hazards *hazards = &visit->watch->hazards;

    hooks_remove_for_good(visit);
    if (visit->tracer.is_attached) {
        stand_back(visit);
        tracer_detach(visit, !hazards->launched_graph && gate_hold(GATE_PATIENCE_NS) &&
                                 !hazards->may_be_blocked);
        gate_release();
    }
    visit_give_up(visit, REASON_OTHER_PROFILER);
    message_degraded(REASON_OTHER_PROFILER, "it loaded a second CUPTI");
}

void client_note(struct visit *visit, struct client_event event)
{
    struct client *client = &visit->client;

    switch (event.kind) {
    case CLIENT_ARRIVES:
        hooks_remove_for_good(visit);
        visit_stay(visit, PARK_CLIENT);
        client->has_arrived = true;
        return;
    case CLIENT_BRINGS_CUPTI:
    case CLIENT_TAKES_COUNTERS:
        window_release(visit);
        counters_give_up(&visit->counters, REASON_OTHER_PROFILER);
        if (event.kind == CLIENT_BRINGS_CUPTI && visit_has_cupti(visit))
            yield_for_good(visit);
        return;
    case CLIENT_ENABLES:
    case CLIENT_SETS_CLOCK:
        if (event.clock)
            client->clock = event;
        else
            client->enabled[(unsigned)event.activity % ACTIVITY_KINDS] = true;
        if (!client->is_tracing)
            stand_back(visit);
        if ((!atomic_exchange(&client->is_tracing, true) || event.clock) && client->clock.clock)
            client->clock.set_clock(client->clock.clock);
        break;
    case CLIENT_HAS_DISABLED:
        client->enabled[(unsigned)event.activity % ACTIVITY_KINDS] = false;
        break;
    case CLIENT_FINALIZES:
        for (unsigned kind = 0; kind < ACTIVITY_KINDS; kind++)
            if (client->enabled[kind])
                cupti.ActivityDisable(kind);
        memset(client->enabled, 0, sizeof client->enabled);
        client_unsubscribe(visit);
    }
    client->last_change_ns = clock_now_ns();
}

static uint64_t CUPTIAPI default_clock(void)
{
    return clock_read_ns(CLOCK_REALTIME);
}

void client_step(struct visit *visit, uint64_t now_ns)
{
    struct client *client = &visit->client;

    if (!client->is_tracing || memchr(client->enabled, true, sizeof client->enabled) ||
        now_ns < client->last_change_ns + GRACE_NS)
        return;
    buffers_flush(&visit->tracer, true);
    visit_advance(visit, now_ns);
    client->is_tracing = false;
    if (client->clock.clock)
        client->clock.set_clock(default_clock);
    visit_suspend(visit, SUSPENDED_BY_CLIENT, false);
}
