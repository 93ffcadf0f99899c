#include "preload/visit/internal.h"

#include <sched.h>

/* Work that waits for nobody ends by itself, and the GPU loses nothing while it is awaited. */
#define PATIENCE_NS (10 * SECONDS)
#define GLANCE_NS (30 * MICROSECONDS)
#define FIRST_REST_NS (200 * MILLISECONDS)
#define LONGEST_REST_NS (120 * SECONDS)

static CUresult poll_event(CUevent event, uint64_t patience_ns)
{
    uint64_t began_ns = clock_now_ns();
    CUresult result;

    while ((result = driver.event_query(event)) == CUDA_ERROR_NOT_READY) {
        uint64_t waited_ns = clock_now_ns() - began_ns;
        if (waited_ns > patience_ns)
            break;
        if (waited_ns > MILLISECONDS)
            clock_sleep(50 * MICROSECONDS);
        else
            sched_yield();
    }
    return result;
}

static bool wait_for_context(CUcontext context, uint64_t patience_ns)
{
    IN_CONTEXT(current, context);
    CUevent event;

    if (!current || driver.event_create(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return false;
    CUresult result = driver.context_record_event(context, event);
    if (result == CUDA_SUCCESS)
        result = poll_event(event, patience_ns);
    driver.event_destroy(event);
    tallies.flags |= driver_is_fault(result) ? RUN_GPU_FAULT : 0;
    return result == CUDA_SUCCESS;
}

bool idle_wait(struct visit *visit, CUcontext context, uint64_t patience_ns)
{
    uint64_t end_ns = clock_now_ns() + patience_ns;
    bool is_known = false;
    bool is_idle = true;

    /* An event for the whole context would ruin a capture. */
    if (visit->watch->hazards.captures)
        return false;
    if (context)
        return wait_for_context(context, patience_ns);
    if (visit->watch->hazards.may_be_blocked && patience_ns > BLOCKED_PATIENCE_NS)
        end_ns -= patience_ns - BLOCKED_PATIENCE_NS;
    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++) {
        uint64_t now_ns = visit->idle.contexts[i] ? clock_now_ns() : 0;
        is_known |= now_ns != 0;
        is_idle &= !now_ns ||
                   wait_for_context(visit->idle.contexts[i], now_ns < end_ns ? end_ns - now_ns : 0);
    }
    return is_known && is_idle;
}

static bool knows_every_context(const struct visit *visit)
{
    unsigned known = 0;

    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++)
        known += visit->idle.contexts[i] != NULL;
    return known >= visit->contexts;
}

bool idle_take(struct visit *visit, CUcontext context)
{
    struct idle *idle = &visit->idle;
    atomic_bool *may_be_blocked = &visit->watch->hazards.may_be_blocked;
    bool resting = clock_now_ns() < idle->rest_until_ns;

    if (gate_close(resting ? 0 : GATE_PATIENCE_NS) &&
        idle_wait(visit, context,
                  resting           ? GLANCE_NS
                  : *may_be_blocked ? BLOCKED_PATIENCE_NS
                                    : PATIENCE_NS)) {
        /* That says nothing of other contexts, and one of them may be where a waiter runs. */
        if (!idle->has_several_contexts || (!context && knows_every_context(visit)))
            *may_be_blocked = false;
        idle->rest_ns = idle->rest_until_ns = 0;
        return true;
    }
    if (resting)
        return false;
    /* The first failure costs no rest: the next launch may be the one that ends the wait. */
    idle->rest_until_ns = clock_now_ns() + idle->rest_ns;
    idle->rest_ns += idle->rest_ns < LONGEST_REST_NS ? idle->rest_ns + FIRST_REST_NS : 0;
    return false;
}

void idle_note_place(struct idle *idle, struct place place)
{
    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++)
        idle->has_several_contexts |= idle->contexts[i] && idle->contexts[i] != place.context;
    idle->contexts[place.device->facts.ordinal] = place.context;
}

void idle_forget(struct idle *idle, CUcontext context)
{
    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++)
        if (!context || idle->contexts[i] == context)
            idle->contexts[i] = NULL;
}
