#include "preload/sampling/gate.h"

#include "preload/gate/calls.h"

#include <pthread.h>

atomic_bool gate_closed;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void gate_lock(void)
{
    calls_step_out();
    pthread_mutex_lock(&lock);
    calls_step_in();
}

bool gate_try_lock(uint64_t patience_ns)
{
    calls_step_out();
    bool has_lock = clock_lock_within(&lock, patience_ns);
    calls_step_in();
    return has_lock;
}

void gate_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

bool gate_close(uint64_t patience_ns)
{
    uint64_t deadline_ns = clock_now_ns() + patience_ns;

    gate_closed = true;
    for (;;) {
        table_lock();
        bool clear = !threads_any_launching();
        table_unlock();
        if (clear || clock_now_ns() > deadline_ns)
            return clear;
        clock_sleep(10 * MICROSECONDS);
    }
}

void gate_open(void)
{
    gate_closed = false;
}
