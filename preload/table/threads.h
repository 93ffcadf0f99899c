/*
 * Each launching thread finds its rows in caches of its own and counts there, so a steady launch
 * takes no lock, allocates nothing and writes to no shared memory.
 */
#ifndef ROOFPROBE_THREADS_H
#define ROOFPROBE_THREADS_H

#include "preload/table/graphs.h"

enum {
    STREAM_SLOTS = 64,
    GRAPH_SLOTS = 128,
    SHAPE_SLOTS = 512,
    ROW_SLOTS = 1024,
    LAST_LAUNCHES = 8,
};

struct stream_slot {
    CUstream stream;
    unsigned generation;
    struct place place;
};

struct graph_slot {
    CUgraphExec handle;
    unsigned generation;
    struct graph *graph;
};

struct shape_slot {
    CUfunction handle;
    struct device *device;
    struct launch_shape shape;
    unsigned generation;
    struct family *family;
    struct row_slot *last_row; /* Tried first, as most shapes have one row. May be NULL. */
};

struct row_slot {
    struct family *family;
    uint64_t signature;
    struct range *range;
    struct row *row;
    _Atomic uint64_t launches; /* Only its thread writes it. */
    uint64_t harvested;
};

struct thread {
    atomic_bool launching; /* See sampling/gate.h. */
    atomic_uint launch_count;
    _Atomic(CUstream) launched_on;
    uint64_t id; /* Random, as a thread's address and number may be given out again. */
    uint64_t random;
    _Atomic(struct row *) last_launches[LAST_LAUNCHES];
    unsigned harvested_count;
    unsigned evictions;
    struct thread *next;
    struct stream_slot last_stream; /* A copy, which is tried before any hash is worked out. */
    struct stream_slot streams[STREAM_SLOTS];
    struct graph_slot graphs[GRAPH_SLOTS];
    struct shape_slot shapes[SHAPE_SLOTS];
    struct row_slot rows[ROW_SLOTS];
};

/* The innermost NVTX range that this thread is in, or NULL. */
extern THREAD_LOCAL struct range *thread_range;

/* Changes whenever a stream or context handle may have come to mean something else. */
extern atomic_uint streams_generation;

/* The calling thread's. These four give NULL when they fail. */
struct thread *thread_self(void);
const struct place *thread_find_place(struct thread *thread, CUstream stream);
struct graph *thread_find_graph(struct thread *thread, CUgraphExec handle);
struct row_slot *thread_find_row(struct thread *thread, CUfunction handle, struct place place,
                                 const struct launch_shape *shape, struct arguments arguments);

static inline void thread_note_launch(struct thread *thread, struct row *row)
{
    unsigned count = PEEK(thread->launch_count);

    atomic_store_explicit(&thread->last_launches[count % LAST_LAUNCHES], row, memory_order_release);
    POKE(thread->launch_count, count + 1);
}

/* The rest need the table lock. This one moves the threads' counts into the rows. */
void threads_harvest(void);
bool threads_any_launching(void);

/* A sum that changes when another thread launches on this stream; UINT64_MAX while one does. */
uint64_t threads_beside(const struct thread *asker, CUstream stream);

/* The rows launched last as of the last harvest, oldest first. Returns how many. */
size_t threads_last_launches(struct row *rows[LAST_LAUNCHES]);

#endif
