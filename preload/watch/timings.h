/*
 * The events of launches that have not been read yet, and the spare events of each context. The
 * lock that guards both is taken only here, and never together with the table's.
 */
#ifndef ROOFPROBE_TIMINGS_H
#define ROOFPROBE_TIMINGS_H

#include "preload/table/rows.h"
#include "preload/watch/reading.h"

/* The work between this event and the next. */
struct mark {
    CUevent event;
    struct row *row; /* NULL if that is no kernel. */
    uint64_t earlier_launches;
};

/* One timed launch of a kernel or a graph. Its last event tells that it has finished. */
struct timing {
    CUcontext context;
    CUstreamCaptureMode capture_mode; /* The thread's own, while the timing is open. */
    struct reading reading;
    uint64_t began_ns;
    uint64_t launches_beside;
    CUgraphExec graph; /* The program's, and what ran in its place. */
    CUgraphExec copy;
    struct timing *next;
    size_t count;
    struct mark marks[];
};

/*
 * Until timing_close(), this thread's calls cannot ruin a capture that another thread begins. NULL
 * if events or memory are short.
 */
struct timing *timing_open(CUcontext context, size_t event_count);

/* is_queued: all its events are in the stream. If not, the timing is given up. */
void timing_close(struct timing *timing, bool is_queued);

/* Makes the stream wait for any copy of this graph that has not finished. */
void timings_order_after(CUgraphExec graph, CUstream stream);

/* Takes out those that have finished, oldest first. Each is then given to timing_release(). */
struct timing *timings_take_finished(void);
void timing_release(struct timing *timing);

/* Destroys the events of one context, or with NULL of all. Unread times are lost. */
void timings_destroy(CUcontext context);

#endif
