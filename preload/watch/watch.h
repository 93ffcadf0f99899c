/*
 * Times a random share of the launches with CUDA events, wherever CUPTI does not trace them. No
 * call here waits for the GPU, and the recorder launches no kernel of its own for it.
 */
#ifndef ROOFPROBE_WATCH_WATCH_H
#define ROOFPROBE_WATCH_WATCH_H

#include "preload/table/threads.h"

struct timing;

/* All that a launch pays which is only counted. See share_threshold(). */
static inline bool watch_draws(struct thread *thread, uint32_t threshold)
{
    thread->random = thread->random * UINT64_C(6364136223846793005) + 1;
    return thread->random >> 32 >= threshold;
}

/* Whether launches need events for their times now, and may have them. */
bool watch_is_timing(void);

/* Around a launch that the draw has chosen. NULL: it is not timed after all. */
struct timing *watch_begin(struct thread *thread, const struct row_slot *slot, struct place place,
                           CUstream stream);
void watch_end(struct timing *timing, const struct thread *thread, CUstream stream, bool launched);

/* Under the table lock: whether the row is owed one of its first timings, and its chance after. */
bool watch_owes_timing(const struct row *row);
double watch_share(uint64_t launches, double duration_ns, double cost_ns);

/*
 * These two need the gate's lock, which keeps captures from beginning and contexts from ending. The
 * first moves the times of finished launches into their rows.
 */
void watch_collect(void);

/* Before a context ends, or with NULL any of them, and before the counts start anew. */
void watch_release(CUcontext context);

#endif
