#include "preload/gate/calls.h"

#include "preload/host/process.h"
#include "preload/sampling/gate.h"

#include <errno.h>
#include <stdlib.h>

/* CUPTI may need the loader's lock, which a constructor that calls the driver holds. */
#define LONGEST_HOLD_NS (3 * SECONDS)

THREAD_LOCAL struct caller *calls_self;
atomic_bool calls_are_held;

static struct {
    _Atomic(struct caller *) first;
    atomic_bool is_incomplete;
    pthread_key_t exit_key;
    pthread_once_t has_key;
} callers = {.has_key = PTHREAD_ONCE_INIT};

/* A cancelled thread ends inside its call. */
static void thread_ended(void *data)
{
    struct caller *caller = data;

    calls_self = NULL;
    caller->depth = 0;
    caller->is_inside = false;
    caller->is_taken = false;
}

static void create_exit_key(void)
{
    pthread_key_create(&callers.exit_key, thread_ended);
}

struct caller *calls_register(void)
{
    struct caller *caller = callers.first;
    int saved_errno = errno;

    while (caller && atomic_exchange(&caller->is_taken, true))
        caller = caller->next;
    if (!caller && (caller = aligned_alloc(_Alignof(struct caller), sizeof *caller))) {
        *caller = (struct caller){.is_taken = true, .next = callers.first};
        while (!atomic_compare_exchange_weak(&callers.first, &caller->next, caller))
            continue;
    }
    if (caller) {
        pthread_once(&callers.has_key, create_exit_key);
        pthread_setspecific(callers.exit_key, caller);
    } else {
        calls_note_unseen();
    }
    errno = saved_errno;
    return calls_self = caller;
}

void calls_step_out(void)
{
    if (calls_self && calls_self->depth == 1)
        calls_self->is_inside = false;
}

void calls_step_in(void)
{
    if (calls_self && calls_self->depth == 1)
        calls_self->is_inside = true;
}

/* CUPTI's own threads pass, since detaching waits for them. */
void calls_wait(void)
{
    int saved_errno = errno;

    if (!process_on_helper_thread() && gate_try_lock(LONGEST_HOLD_NS))
        gate_unlock();
    errno = saved_errno;
}

bool calls_hold(uint64_t patience_ns)
{
    uint64_t deadline_ns = clock_now_ns() + patience_ns;

    if (callers.is_incomplete)
        return false;
    calls_are_held = true;
    for (const struct caller *caller = callers.first; caller; caller = caller->next) {
        while (caller != calls_self && caller->is_inside) {
            if (clock_now_ns() > deadline_ns) {
                calls_release();
                return false;
            }
            clock_sleep(10 * MICROSECONDS);
        }
    }
    return true;
}

void calls_release(void)
{
    calls_are_held = false;
}

void calls_note_unseen(void)
{
    callers.is_incomplete = true;
}
