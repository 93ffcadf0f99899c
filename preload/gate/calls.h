/*
 * Knows which threads are inside a driver call, and can hold the others out while CUPTI attaches
 * or detaches.
 *
 * A thread raises its own flag and then looks whether calls are held; whoever holds them then waits
 * for the flags to fall. While nobody does, a call writes to nothing that threads share.
 */
#ifndef ROOFPROBE_CALLS_H
#define ROOFPROBE_CALLS_H

#include "preload/host/common.h"

/* One thread's. It is never freed, and another thread takes it over once its own has ended. */
struct caller {
    _Alignas(64) atomic_bool is_inside;
    unsigned depth; /* A callback can call the driver from inside it. */
    atomic_bool is_taken;
    struct caller *next;
};

extern THREAD_LOCAL struct caller *calls_self;
extern atomic_bool calls_are_held;

struct caller *calls_register(void);
void calls_wait(void);

/* Gives what calls_leave() needs. */
static inline struct caller *calls_enter(void)
{
    struct caller *self = calls_self ? calls_self : calls_register();

    if (self && self->depth++ == 0) {
        self->is_inside = true;
        if (calls_are_held)
            calls_wait();
    }
    return self;
}

static inline void calls_leave(struct caller *self)
{
    if (self && --self->depth == 0)
        atomic_store_explicit(&self->is_inside, false, memory_order_release);
}

/* Around a wait for the gate's lock, during which a thread is not in the driver. */
void calls_step_out(void);
void calls_step_in(void);

/* Under the gate's lock. False, with nobody held, if another thread stays inside the driver. */
bool calls_hold(uint64_t patience_ns);
void calls_release(void);

/* Some call can pass unseen, so holding them must fail from now on. */
void calls_note_unseen(void);

#endif
