/* The recorder's life in a process, and the way from an interposed call to the rooms below. */
#ifndef ROOFPROBE_RECORDER_H
#define ROOFPROBE_RECORDER_H

#include "preload/output/output.h"
#include "preload/visit/visit.h"

#include <semaphore.h>

enum recorder_state {
    RECORDER_DORMANT,  /* The process has not used CUDA. */
    RECORDER_ATTACHED, /* It has, but has launched nothing: no thread, no file. */
    RECORDER_PAUSED,
    RECORDER_RECORDING,
    RECORDER_OFF, /* By ROOFPROBE_MODE, in a forked child, or after the report. */
};

struct recorder {
    _Atomic(enum recorder_state) state;
    struct visit *visit;
    _Atomic uint64_t resume_at_ns; /* When a delay ends; 0 if none is running. */
    atomic_int started_in;         /* The process whose recording has started. */
    bool resumed_by_api;
    unsigned library_loads; /* Those that the last exit handler runs ahead of. */
    struct worker {
        bool is_running;
        atomic_bool is_finishing, has_read_all;
        char **environment;
        sem_t finish_asked, finished;
    } worker;
    struct watch watch;
};

extern struct recorder recorder;

/* Reads the settings and finds CUPTI, once. False if the recorder is off. */
bool recorder_attach(void);

static inline bool recorder_is_attached(void)
{
    enum recorder_state state = recorder.state;

    return state != RECORDER_DORMANT && state != RECORDER_OFF;
}

bool recorder_admits_slowly(void);

/* Whether a launch made now is recorded. The first starts the recording. */
static inline bool recorder_admits(void)
{
    return recorder.state == RECORDER_RECORDING || recorder_admits_slowly();
}

/* cudaProfilerStart and cudaProfilerStop. The first start drops what was recorded before it. */
void recorder_resume(void);
void recorder_pause(void);

/*
 * Under the gate's lock, after CUPTI may have loaded a library. Exit handlers run in reverse, and
 * the last records must be read before those of that library run.
 */
void recorder_drain_before_libraries(void);

/* The events that bear on a sample or a visit. Each waits for a sample that is under way. */
void recorder_note_hazard(atomic_bool *hazard);
void recorder_note_thread(void); /* This one uses CUDA. */
void recorder_expect_context(void);
void recorder_note_context(void);
void recorder_end_context(CUcontext context); /* NULL for a green one. */
void recorder_begin_capture(void);
void recorder_expect_code(void);
void recorder_end_pass(void); /* Before a call that could block the GPU, or must be in no pass. */
void recorder_note_client(struct client_event event);

/* Whether this function of CUPTI is called by a client that the recorder serves. */
bool recorder_has_client(const void *function);

void recorder_expect_event(void);

/* After a call that has succeeded. */
void recorder_note_transfer(const struct transfer_call *call, CUstream stream);
void recorder_note_event(CUevent event, CUstream stream); /* It has been recorded. */
void recorder_correct_time(float *milliseconds, CUevent start, CUevent end);

/* Around a call in which the thread waits for the GPU. */
void recorder_begin_wait(void);
void recorder_end_wait(void);

/* After an allocation has failed. True if it is worth another try. 0 stands for an unknown size. */
bool recorder_make_room(size_t bytes);

/* The recorder's slow work on the way of a launch. Start with began_ns at 0. */
struct delay {
    uint64_t began_ns;
    struct timing *pause;
};

void delay_begin(struct delay *delay, struct place place, CUstream stream);
void delay_end(struct delay *delay, CUstream stream, double own_ns); /* See timers_end_pause(). */

/* One kernel launch. Only in_graph and repeated need be cleared: the rest is a sixth of its cost.
 */
struct launch {
    struct sample sample;
    struct thread *thread; /* NULL if the launch is not recorded. */
    struct row_slot *slot; /* NULL if it is counted in the row itself. */
    uint64_t threads;      /* Only then. */
    struct timing *timing; /* NULL unless events time it. */
    struct delay delay;
    const struct launch_shape *captured; /* NULL unless it goes into a graph. */
    bool in_graph;
    bool repeated; /* It failed under counters, and is being made again without. */
};

/* A NULL handle is work that is neither counted nor sampled. */
void launch_begin(struct launch *launch, CUfunction handle, const struct launch_shape *shape,
                  struct arguments arguments, CUstream stream);

/* For a node of a graph that runs node by node, from inside the recorder. */
void launch_begin_node(struct launch *launch, struct sample node, uint32_t stack);

/* May change the result to what it would have been unprofiled. True: begin and launch again. */
bool launch_end(struct launch *launch, CUresult *result);

/* Also for a graph. Unless it is launched as it is or unrolled, launch_end_sample() must follow. */
void launch_decide(struct sample *sample);
void launch_end_sample(const struct sample *sample, CUresult result);

struct row_slot *launch_find_row(struct launch *launch, CUfunction handle, struct place place,
                                 const struct launch_shape *shape, struct arguments arguments);

/* given: the stream as the program named it to this function. */
CUresult launch_graph(PFN_cuGraphLaunch_v10000 function, CUgraphExec handle, CUstream given,
                      CUstream stream);

/* The worker does what need not hold up a launch. Finishing says if the last records were read. */
void worker_start(struct worker *worker);
bool worker_finish(struct worker *worker);

#endif
