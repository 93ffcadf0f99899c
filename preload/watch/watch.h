/*
 * What the recorder does for the whole run, with the driver alone: it finds each launch's row, and
 * times a random share of the launches with CUDA events. No call here waits for the GPU.
 */
#ifndef ROOFPROBE_WATCH_H
#define ROOFPROBE_WATCH_H

#include "preload/calls/calls.h"
#include "preload/gate/gate.h"
#include "preload/policy/policy.h"
#include "preload/watch/graph.h"

enum {
    STREAM_SLOTS = 64,
    GRAPH_SLOTS = 128,
    SHAPE_SLOTS = 512,
    PLAIN_ARGUMENTS = 6,
    MAX_EVENTS = 1 << 14,
    RECENT_COPIES = 256,
};

/* What the program has done with CUDA, as far as the safety of a sample depends on it. */
struct hazards {
    atomic_uint cuda_threads;
    atomic_uint captures;
    atomic_bool host_memory;       /* Pinned or registered, so kernels can reach it. */
    atomic_bool shared_memory;     /* Peer, IPC, imported or managed: others may write it. */
    atomic_bool unrestored_memory; /* Of a kind that a replay is not known to put back. */
    atomic_bool launched_graph;
    atomic_bool graph_objects; /* User objects, which live only as long as their graph runs. */
    /* Work that may wait for something has been queued since the GPU was last seen idle. */
    atomic_bool may_be_blocked;
};

/* Start with zeros. Each lock is taken only in the file of its name. */
struct watch {
    struct hazards hazards;
    /* Each changes whenever a handle of its kind may have come to mean something else. */
    atomic_uint kernel_changes, stream_changes, graph_changes;
    _Atomic(struct device *) first_device;
    atomic_bool has_several_devices;
    atomic_bool is_superseded; /* A trace gives the times, or events would show in another's. */
    struct {
        pthread_mutex_t lock;
        struct graph *by_handle;
        atomic_size_t payload_bytes;
    } graphs;
    struct timings {
        pthread_mutex_t lock;
        struct timing *pending; /* The newest first. */
        size_t event_count;     /* Spare or in use. */
        size_t spare_count;
        struct spare_event {
            CUcontext context;
            CUevent event;
        } spares[MAX_EVENTS];
    } timings;
    struct timers_state {
        pthread_mutex_t lock;
        struct timer *by_event;
        atomic_uint count;    /* Of the program's events that take times. */
        atomic_uint recorded; /* Those of them that a time may yet be read from. */
        atomic_uint open;     /* Those that were recorded since a time was last read. */
        bool are_on_several_streams;
        uint64_t stream; /* Of the last that was recorded. */
        uint64_t stream_changes, readings, pauses;
        double paused_ns; /* Of the pauses that have been read. */
    } timers;
    struct {
        pthread_mutex_t lock;
        struct captured *by_node;
    } captures;
    _Atomic uint64_t callers_ns; /* What sampling stacks has cost. */
    _Atomic uint64_t recent_copies[RECENT_COPIES];
    struct row_timings {
        _Atomic uint8_t begun, lost; /* Of its first ones. */
        _Atomic float shortest_ns;   /* Of its readings, the dropped ones too; or 0. */
    } rows[PROFILE_MAX_ROWS];
};

/*
 * A launching thread's caches, with which a steady launch takes no lock and allocates nothing. When
 * the thread ends, the next new one takes them over.
 */
struct thread {
    atomic_bool is_taken;
    struct thread *next;
    uint64_t id; /* Random, as a thread's address and number may be given out again. */
    uint64_t random;
    unsigned evictions;
    struct stream_slot {
        CUstream stream;
        unsigned generation;
        struct place place;
    } last_stream, streams[STREAM_SLOTS];
    struct graph_slot {
        CUgraphExec handle;
        unsigned generation;
        struct graph *graph;
    } graphs[GRAPH_SLOTS];
    struct shape_slot {
        CUfunction handle;
        struct device *device;
        struct launch_shape shape;
        unsigned generation;
        uint32_t call, sm_count;
        struct family *family;
        uint64_t threads;
        struct row_slot *last_row; /* Tried first, as most shapes have one row. May be NULL. */
        /* That row's arguments, if they are a few numbers and addresses. That spares a hash. */
        struct row *plain_row;
        uint8_t plain_count, plain_is_wide;
        struct {
            uint64_t value, mask;
        } plain[PLAIN_ARGUMENTS];
    } shapes[SHAPE_SLOTS];
    struct thread_counts counts;
};

/* The innermost NVTX range that this thread is in, or NULL. */
extern THREAD_LOCAL struct range *thread_range;

/* These give NULL when they fail. So does thread_find_shape() for one that is not in the cache. */
struct thread *thread_self(void);
const struct place *thread_find_place(struct watch *watch, struct thread *thread, CUstream stream);
struct graph *thread_find_graph(struct watch *watch, struct thread *thread, CUgraphExec handle);
struct shape_slot *thread_find_shape(const struct watch *watch, struct thread *thread,
                                     CUfunction handle, struct place place,
                                     const struct launch_shape *shape);
struct shape_slot *thread_add_shape(struct watch *watch, struct thread *thread, CUfunction handle,
                                    struct place place, const struct launch_shape *shape,
                                    struct arguments arguments);
struct row_slot *thread_find_row(struct thread *thread, struct shape_slot *shape,
                                 struct arguments arguments);

static inline void thread_note_launch(struct thread *thread, struct row *row)
{
    unsigned count = PEEK(thread->counts.launches);

    atomic_store_explicit(&thread->counts.last_launches[count % LAST_LAUNCHES], row,
                          memory_order_release);
    POKE(thread->counts.launches, count + 1);
}

/* All that timing costs a launch which is only counted. See share_threshold(). */
static inline bool thread_draws(struct thread *thread, uint32_t threshold)
{
    thread->random = thread->random * UINT64_C(6364136223846793005) + 1;
    return thread->random >> 32 >= threshold;
}

/* Whether work on this stream goes into a graph instead of running. */
bool watch_is_captured(const struct watch *watch, CUstream stream);

/* Each asks the driver at first sight, and gives NULL for a bad handle. */
struct device *watch_find_device(struct watch *watch, CUcontext context);
struct kernel *watch_find_kernel(struct watch *watch, CUfunction handle);
struct family *watch_find_family(struct watch *watch, CUfunction handle, struct place place,
                                 const struct launch_shape *shape, struct arguments arguments,
                                 uint32_t call);

/* The SMs of the stream's green context, or 0. */
uint32_t watch_partition(CUstream stream);

/* Whether a look at this handle may make the driver load its code. */
bool watch_may_load(const struct watch *watch, CUfunction handle);

/* A launch takes a CUfunction or a CUkernel. This gives the former, in the current context. */
CUfunction watch_function(CUfunction handle);

/* After a module or library has been loaded, from a file or else from an image in memory. */
void origins_note_load(const void *handle, const char *path, const void *image);
void origins_note_kernel(CUlibrary library, const char *name);
struct origin *origins_find(const void *owner, const char *name);

/* Whether a kernel is known to wait for no other work. The origin may be NULL. */
bool selection_trusts(const char *name, const struct origin *origin);

/* Sets why it gets no counters and whether it is trusted, once its code and origin are known. */
void selection_judge(struct kernel *kernel);

/* The name as the report shows it, or NULL; the caller frees it. */
char *selection_shown_name(const char *mangled_name);

/* The calling thread's stack, if the budget allows. The first of its subject may overdraw that. */
uint32_t callers_sample(struct watch *watch, bool is_first);

/* After a launch or a copy that went into a capture, for the node that it has made. */
void captures_note(struct watch *watch, CUstream stream, const struct launch_shape *shape);
struct capture_facts captures_find(struct watch *watch, CUgraphNode node,
                                   const struct launch_shape *shape);

/* A copy or a memset as its call describes it. */
struct transfer_call {
    struct transfer_end {
        CUmemorytype type;
        uintptr_t address;
    } to, from;
    uint64_t bytes;
    bool is_memset;
    bool is_line; /* Its bytes lie side by side. */
};

struct transfer_call transfers_describe(const CUDA_MEMCPY3D *copy);
/* Its bytes are 0 with an array of a format that only the trace can size. */
struct transfer_call transfers_describe_operation(const CUDA_MEMCPY3D_BATCH_OP *copy);
struct transfer *transfers_find(struct watch *watch, struct device *device,
                                const struct transfer_call *call);
void transfers_count(struct watch *watch, struct device *device, const struct transfer_call *call);

/*
 * The program's own timers: its events that take times. A pause is a delay that the recorder causes
 * in their stream. Two more events measure it, and it is taken out of what the program reads.
 */
void timers_note_created(struct timers_state *timers, CUevent event);
void timers_note_destroyed(struct timers_state *timers, CUevent event);
void timers_note_recorded(struct timers_state *timers, CUevent event, struct place place,
                          CUstream stream);
enum timers timers_around(struct timers_state *timers, struct place place, CUstream stream);
bool timers_span_pauses(struct timers_state *timers, CUevent start, CUevent end);
double timers_read(struct timers_state *timers, CUevent start, CUevent end); /* The ns paused. */
void timers_add_pause(struct timers_state *timers, uint64_t pause, double paused_ns);

/* NULL if no timer needs it. own_ns is the time of the program's work within the pause. */
struct timing *timers_begin_pause(struct watch *watch, struct place place, CUstream stream);
void timers_end_pause(struct watch *watch, struct timing *timing, CUstream stream, double own_ns);

/* One timed launch of a kernel or a graph, or a pause. Its last event tells that it has finished.
 */
struct timing {
    CUcontext context;
    CUstreamCaptureMode capture_mode; /* The thread's own, while the timing is open. */
    struct reading reading;
    uint64_t began_ns;
    uint64_t pause; /* Its number from 1, or 0. */
    double own_ns;
    uint64_t launches_on_stream, launches_anywhere; /* By other threads, at its start. */
    CUgraphExec graph;                              /* The program's, and what ran in its place. */
    CUgraphExec copy;
    struct timing *next;
    size_t count;
    struct mark {
        CUevent event;
        struct row *row; /* Of the work up to the next event; NULL if that is no kernel. */
        uint64_t earlier_launches;
    } marks[];
};

/* Whether launches need events for their times now, and may have them. */
bool watch_is_timing(const struct watch *watch);

/* Around a launch that the draw has chosen. NULL: it is not timed after all. */
struct timing *watch_begin(struct watch *watch, struct thread *thread, const struct row_slot *slot,
                           struct place place, CUstream stream);
void watch_end(struct watch *watch, struct timing *timing, CUstream stream, bool launched);

/* Whether the row is owed one of its first timings; if it begins now, that is noted. */
bool watch_owes_timing(struct watch *watch, const struct row_facts *row, bool begins);
double watch_expected_ns(const struct watch *watch, const struct row_facts *row);
uint32_t watch_threshold(uint64_t launches, double duration_ns, double cost_ns);

/* For every launch of a graph. True if a timed copy has been launched in its place. */
bool graph_copy_launch(struct watch *watch, struct thread *thread, struct graph *graph,
                       struct place place, CUstream stream, bool may_copy);

/* These need the gate's lock, which keeps captures from beginning and contexts from ending. */
void watch_collect(struct watch *watch); /* Moves the times of finished launches into their rows. */
void watch_release(struct watch *watch, CUcontext context); /* Before it ends; NULL for any. */
void watch_restart(struct watch *watch);

/*
 * Until timing_close(), this thread's calls cannot ruin a capture that another thread begins. NULL
 * if events or memory are short. Unless all its events are queued by then, the timing is given up.
 */
struct timing *timing_open(struct timings *timings, CUcontext context, size_t event_count);
void timing_close(struct timings *timings, struct timing *timing, bool is_queued);

/* Makes the stream wait for any copy of this graph that has not finished. */
void timings_order_after(struct timings *timings, CUgraphExec graph, CUstream stream);

/* Takes out those that have finished, oldest first. Each is then given to timing_release(). */
struct timing *timings_take_finished(struct timings *timings);
void timing_release(struct timings *timings, struct timing *timing);

/* Destroys the events of one context, or with NULL of all. Unread times are lost. */
void timings_destroy(struct timings *timings, CUcontext context);

#endif
