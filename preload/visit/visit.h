/*
 * CUPTI slows every launch for as long as it is attached, so it only visits:
 *
 *     away -> visiting -> away      it attaches, traces, counts where needed, and detaches
 *     parked <-> visiting           it stays, idle, where detaching is not known to be safe
 *     any -> none                   there is no usable CUPTI, or the program has loaded a second
 *
 * It attaches and detaches on a thread of the program, while the others are held outside the
 * driver. The room has no lock: all of it needs the gate's, unless it says otherwise.
 */
#ifndef ROOFPROBE_VISIT_H
#define ROOFPROBE_VISIT_H

#include "preload/visit/cupti/api.h"
#include "preload/watch/watch.h"

struct visit;

/* What this thread is launching, for the callback that CUPTI makes from inside the driver. */
struct launching {
    struct row *row; /* Neither row nor graph: a launch whose time must not count. */
    struct graph_rows *graph;
};

extern THREAD_LOCAL struct launching launching;

/* A launch that needs a decision, or that has found the gate closed. */
struct sample {
    struct row *row; /* With neither, it is work that is only to be kept out of a started pass. */
    struct graph *graph;
    struct place place;
    CUstream stream;
    struct arguments arguments;
    enum timers timers;
    enum action action;
    enum budget budget;
};

/* Finds CUPTI, once CUDA has started. NULL if memory is out. */
struct visit *visit_create(struct watch *watch);

/*
 * For the worker. It ranks the rows, and closes the gate when a step is due, which the next launch
 * takes. It takes that itself only if none comes and every thread can be held outside the driver.
 */
void visit_tick(struct visit *visit, uint64_t now_ns);
void visit_step(struct visit *visit, bool is_launch);
void visit_watchdog(struct visit *visit, uint64_t now_ns); /* Without the lock. */

/*
 * Sets the action. A launch or an unrolled graph then goes on without the lock. Any other keeps it,
 * and has the launch's context current, until visit_end_sample().
 */
void visit_begin_launch(struct visit *visit, struct sample *sample);
void visit_end_sample(struct visit *visit, const struct sample *sample, CUresult result);
void visit_end_unroll(struct visit *visit, CUcontext context);

/* Ends any started pass and opens the gate, as before a call that could block the GPU. */
void visit_let_pass(struct visit *visit);

/* Without the lock. */
bool visit_must_decide(const struct visit *visit, struct graph *graph);
bool visit_skips_kernels(const struct visit *visit); /* The trace does, during a sample. */

/* The first visit begins with the first context. NULL stands for any context. */
void visit_expect_context(struct visit *visit);
void visit_note_context(struct visit *visit);
void visit_end_context(struct visit *visit, CUcontext context);

/* Only a visit sees code as it is loaded. The first and last of these need no lock. */
bool visit_must_come_for_code(struct visit *visit);
void visit_come_for_code(struct visit *visit);
void visit_miss_code(struct visit *visit);

/* Frees some of the GPU's memory that CUPTI has. False if there is no more that it can free. */
bool visit_make_room(struct visit *visit);

void visit_pause(struct visit *visit, bool is_paused);
void visit_restart(struct visit *visit); /* Forgets all that has been recorded. */
void visit_finish(struct visit *visit);  /* Reads the last records, and stops for good. */
void visit_forked(struct visit *visit);  /* In the child, which must not keep the GPU's lock. */

/*
 * The client is the program's own user of CUPTI, such as torch.profiler. CUPTI allows only one, so
 * the recorder stays that one, passes on what the client asks for, and stands back while it traces.
 */
struct client_event {
    enum {
        CLIENT_ARRIVES,
        CLIENT_BRINGS_CUPTI, /* A second one, which needs the driver to itself. */
        CLIENT_TAKES_COUNTERS,
        CLIENT_ENABLES,
        CLIENT_HAS_DISABLED,
        CLIENT_SETS_CLOCK,
        CLIENT_FINALIZES,
    } kind;
    CUpti_ActivityKind activity;
    __typeof__(cuptiActivityRegisterTimestampCallback) *set_clock;
    CUpti_TimestampCallbackFunc clock;
};

void client_note(struct visit *visit, struct client_event event);

/* It grows whenever CUPTI may have loaded a library that has exit handlers. */
unsigned visit_library_loads(const struct visit *visit);

/* The rest need no lock. */
bool visit_has_cupti(const struct visit *visit);
bool visit_owns(const void *cupti_function); /* Whether it is of the recorder's CUPTI. */

/*
 * A process in which CUPTI 13 has run refuses any other, even after cuptiFinalize. So a client that
 * has found a function in a second one gets the recorder's in its place, if that can serve it.
 */
void *client_choose_function(struct visit *visit, const char *symbol, void *found);
bool client_can_read(const struct visit *visit, CUpti_ActivityKind kind);
bool client_has_arrived(const struct visit *visit); /* And CUPTI is attached for good. */

/* From its first enabled activity until shortly after it disables its last. */
bool client_is_tracing(const struct visit *visit);

CUptiResult client_subscribe(struct visit *visit, CUpti_SubscriberHandle *handle,
                             CUpti_CallbackFunc function, void *data);
void client_unsubscribe(struct visit *visit);
void client_set_buffers(struct visit *visit, CUpti_BuffersCallbackRequestFunc requested,
                        CUpti_BuffersCallbackCompleteFunc completed);

/* Follows the client's call to CUPTI. Domain and id may be CLIENT_ALL. */
#define CLIENT_ALL UINT32_MAX
void client_note_callback(struct visit *visit, bool enabled, uint32_t domain, uint32_t id);

#endif
