/*
 * Keeps other threads from launching while one is sampled.
 *
 * A thread raises its own flag and then looks at the gate; whoever closes the gate then waits for
 * the flags to fall. Launches that find it closed queue at its lock, which also guards the
 * sampler's state and every change to CUPTI's. The table lock is taken after this one.
 */
#ifndef ROOFPROBE_GATE_H
#define ROOFPROBE_GATE_H

#include "preload/host/clock.h"
#include "preload/sampling/give_way.h"
#include "preload/table/threads.h"

extern atomic_bool gate_closed;

static inline bool gate_pass(struct thread *thread)
{
    give_way();
    thread->launching = true;
    if (!gate_closed)
        return true;
    POKE(thread->launching, false);
    return false;
}

static inline void gate_leave(struct thread *thread)
{
    atomic_store_explicit(&thread->launching, false, memory_order_release);
}

/* A thread may take it again: a guest's callback can call CUPTI from inside a sampled launch. */
void gate_lock(void);
bool gate_try_lock(uint64_t patience_ns);
void gate_unlock(void);

/* Under the lock. False if some thread stays inside the driver; the gate is closed either way. */
#define GATE_PATIENCE_NS (50 * MILLISECONDS)
bool gate_close(uint64_t patience_ns);
void gate_open(void);

#endif
