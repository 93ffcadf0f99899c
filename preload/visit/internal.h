/* The state of visit/, and what its files ask of each other. */
#ifndef ROOFPROBE_VISIT_INTERNAL_H
#define ROOFPROBE_VISIT_INTERNAL_H

#include "preload/visit/visit.h"

enum {
    CALLBACK_DOMAINS = 16,
    CALLBACK_IDS = 1024,
    ACTIVITY_KINDS = 128,
};

enum visit_state {
    VISIT_NONE,
    VISIT_AWAY,
    VISIT_PARKED,
    VISIT_VISITING,
};

/* A visit traces from its start to its end, but for these. */
enum suspension {
    SUSPENDED_BY_PAUSE = 1 << 0,
    SUSPENDED_BY_CLIENT = 1 << 1,
    SUSPENDED_BY_FAILURE = 1 << 2,
    SUSPENDED_BY_EXIT = 1 << 3,
};

struct tracer {
    CUpti_SubscriberHandle subscriber;
    atomic_bool is_attached, is_tracing, skips_kernels;
    atomic_size_t kept_cubin_bytes;
};

/* The processes on one GPU agree by it which of them has the counters. */
struct gpu_lock {
    const struct device *device; /* NULL unless it is held. */
    int socket;
    ino_t inode;
    uint64_t taken_ns;
    bool is_shared; /* Another process has held or wanted it. */
};

/* One context holds the GPU's counters at a time. */
struct counters {
    struct session session;
    struct pc_sampler pc_sampler;
    struct gpu_lock lock;
    enum reason lost, postponed;
    uint64_t retry_at_ns, retry_after_ns;
    uint64_t setup_ns; /* Of the first start, which the budgets do not pay for. */
    unsigned failures, idle_rounds;
    CUptiResult last_failure;
    enum session_kind last_kind;
    bool selective_failed, pc_sampling_failed, has_hooks, were_held;
    struct l2_eraser {
        CUmodule module;
        CUfunction function;
        CUdeviceptr buffer;
        unsigned blocks;
    } eraser;
};

/*
 * A window is one pass, kept started over several launches: starting and stopping costs about
 * 30 ms, a measured launch inside about 1 ms. While it is open the gate stays closed, so that every
 * launch in it is known.
 */
struct window {
    bool is_open;
    bool spares_timers; /* No pass is started, but events time the kernels in place of the trace. */
    bool replayed_last; /* Kernels then run up to 15% slower until a hardware pass is started. */
    unsigned pass;
    struct place place;
    struct window_range {
        struct row *row; /* NULL: its values are not wanted. */
        enum cache_state cache_state;
    } ranges[SESSION_MAX_RANGES + 1];
    size_t count;
    size_t doubtful; /* Failed launches at the end, which may or may not have made a range. */
    struct row *last_row;
    unsigned repeats;  /* Of that row, since it first came. */
    uint64_t bypasses; /* Since the last sample. */
    uint64_t discarded_ns, last_sample_ns, last_use_ns;
};

struct idle {
    CUcontext contexts[PROFILE_MAX_DEVICES]; /* The last that is known to have launched on each. */
    bool has_several_contexts;
    uint64_t rest_ns, rest_until_ns;
};

/* A stretch in which a sample keeps a launching thread. The watchdog reads it without the lock. */
struct hold {
    _Atomic(const struct kernel *) kernel; /* The one to name if the hold does not end, or NULL. */
    _Atomic uint64_t began_ns;
    uint64_t setup_ns, last_end_ns;
    const struct kernel *named;
    struct held_others others;
};

struct client {
    _Atomic(CUpti_CallbackFunc) callback;
    _Atomic(void *) callback_data;
    atomic_bool wanted[CALLBACK_DOMAINS][CALLBACK_IDS];
    _Atomic(CUpti_BuffersCallbackRequestFunc) buffer_requested;
    _Atomic(CUpti_BuffersCallbackCompleteFunc) buffer_completed;
    atomic_bool has_arrived, is_tracing;
    atomic_bool is_newer; /* It was made for a later CUPTI than the recorder's. */
    bool enabled[ACTIVITY_KINDS];
    uint64_t last_change_ns;
    struct client_event clock; /* Its own is kept for the time that it traces. */
};

struct visit {
    struct watch *watch;
    _Atomic(enum visit_state) state;
    _Atomic(enum park_cause) park_cause;
    enum reason failure; /* To attach. */
    unsigned suspensions, failed_attempts, early_rankings, renewals;
    atomic_uint contexts;
    atomic_uint rankings;     /* Those that have wanted some row. */
    atomic_bool expects_code; /* Its first launch may load it, and must not be the one to leave. */
    bool keeps_subscription;  /* A client shares it, or there may be several contexts. */
    bool context_has_ended, is_in_last_stretch, is_ranking_due, was_steady, is_python;
    uint64_t retry_at_ns, last_tick_ns, last_step_ns, due_since_ns, next_ranking_ns;
    struct schedule schedule;
    struct budgets budgets;
    struct tracer tracer;
    struct counters counters;
    struct window window;
    struct idle idle;
    struct hold hold;
    struct client client;
    struct ranking ranking;
};

/* Begins a visit if it can: for a sample, or for a kernel that has no time yet. */
void visit_come(struct visit *visit);
void visit_demand_trace(struct visit *visit);
void visit_leave(struct visit *visit);

/* CUPTI stays once it is there; with visit_stay() it also comes now. */
void visit_park(struct visit *visit, enum park_cause cause);
void visit_stay(struct visit *visit, enum park_cause cause);
void visit_suspend(struct visit *visit, enum suspension cause, bool is_suspended);
void visit_resume_tracing(struct visit *visit); /* Unless something stands against it. */
/* Unless the GPU is idle, the records of work that has not finished come while CUPTI is parked. */
void visit_stop_tracing(struct visit *visit, bool is_idle);
/* Nothing of CUPTI's is switched on while any thread captures a graph. */
bool visit_may_change(const struct visit *visit);
bool visit_hold_all(struct visit *visit); /* True with no thread in the driver, and the GPU idle. */
void visit_choose_timing(struct visit *visit); /* Between the trace and events. */
void visit_begin_last_stretch(struct visit *visit);
void visit_give_up(struct visit *visit, enum reason reason);
void visit_advance(struct visit *visit, uint64_t now_ns);

/* Ranks by the times so far. An early ranking first waits for all work in that context. */
void visit_rank(struct visit *visit, CUcontext early_context);

enum reason tracer_attach(struct visit *visit);
bool tracer_start(struct visit *visit);
bool tracer_can_stop(const struct visit *visit); /* With no wait for work that may never end. */
void tracer_stop(struct visit *visit); /* If it cannot, records of kernels come and are dropped. */
bool tracer_needs_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id);

/* Finalizing takes CUPTI out of the driver, which no other thread may then be in. */
void tracer_detach(struct visit *visit, bool finalizes);

/* Subscribes anew, without the counters' hooks. No other thread may be in the driver either. */
enum reason tracer_renew(struct visit *visit);

/* Tracing adds code that counters would count, and a replayed launch's record never ends. */
void tracer_skip_kernels(struct tracer *tracer, bool skips);

/* CUPTI takes one pair of buffer callbacks. These serve the recorder and the client in turn. */
CUptiResult buffers_register(struct client *client);
void buffers_flush(const struct tracer *tracer, bool even_unfinished);
bool buffers_are_filling(void);
void buffers_take_back(void);

void client_step(struct visit *visit, uint64_t now_ns); /* Takes tracing back once it is done. */

/*
 * These wait for the GPU without ever blocking in the driver, since its work may be waiting for the
 * very thread that asks. NULL stands for every context. Taking closes the gate first; after a
 * failure it only glances for a while, longer each time.
 */
#define BLOCKED_PATIENCE_NS (200 * MILLISECONDS) /* For work that may wait for something. */
bool idle_wait(struct visit *visit, CUcontext context, uint64_t patience_ns);
bool idle_take(struct visit *visit, CUcontext context);
void idle_note_place(struct idle *idle, struct place place);
void idle_forget(struct idle *idle, CUcontext context);

enum purpose {
    FOR_PASS,
    FOR_MANY_ROWS, /* Enough are waiting to pay for a change to a selective session. */
    FOR_REPLAY,
    FOR_WHOLE_GRAPH
};

/* Makes the session fit the purpose and starts it. With the context current and idle. */
bool counters_start(struct visit *visit, struct place place, enum purpose purpose, unsigned pass,
                    bool replays_all_tensor);

/* If one of these fails, the session is closed and its ranges are lost. */
bool counters_enter_range(struct counters *counters, unsigned pass);
bool counters_stop(struct counters *counters, unsigned pass, size_t least_ranges, size_t most);
bool counters_read(struct counters *counters, struct device *device, size_t range, uint64_t passes,
                   double *values);

static inline CUcontext counters_context(const struct counters *counters)
{
    return counters->session.context ? counters->session.context : counters->pc_sampler.context;
}

enum reason counters_unavailable(const struct counters *counters); /* Why not to try now. */
bool counters_are_in_use(const struct counters *counters, uint64_t now_ns); /* Or soon retried. */
bool counters_postpone(struct counters *counters, enum reason reason, uint64_t least_ns);
void counters_give_up(struct counters *counters, enum reason reason);
void counters_release(struct counters *counters);
void counters_remove_hooks(struct counters *counters);

bool hooks_would_stay(const struct visit *visit);    /* If counters were read now. */
bool hooks_are_left_over(const struct visit *visit); /* And hooks_remove() is to be tried. */
void hooks_remove(struct visit *visit);
void hooks_remove_for_good(struct visit *visit); /* Before what makes a new subscription unsafe. */
void hooks_remove_before_waiter(struct visit *visit, const struct sample *sample);

bool gpu_lock_take(struct gpu_lock *lock, const struct device *device);
bool gpu_lock_is_wanted(struct gpu_lock *lock);
void gpu_lock_release(struct gpu_lock *lock);

/* Empties L2 by one kernel that reads a buffer several times its size. */
void eraser_prepare(struct l2_eraser *eraser, uint32_t l2_bytes);
bool eraser_launch(const struct l2_eraser *eraser, CUstream stream);
void eraser_release(struct l2_eraser *eraser);

void window_describe(const struct visit *visit, struct circumstances *now, struct place place,
                     const struct row_facts *row);

/* With the context current and, but for a bypass, taken. If true, launch and say how it went. */
bool window_admit(struct visit *visit, const struct sample *sample, struct decision decision);
void window_launched(struct visit *visit, const struct sample *sample, bool succeeded);
void window_close(struct visit *visit);

/* For a launch without counters that the trace would slow. False if it is to be traced anyway. */
bool window_spare_timers(struct visit *visit);
void window_release(struct visit *visit); /* Also gives the counters back, and opens the gate. */
void window_step(struct visit *visit, uint64_t now_ns); /* Does either once they lie unused. */

static inline bool window_is_open(const struct visit *visit)
{
    return visit->window.is_open || visit->window.replayed_last || visit->window.spares_timers;
}

/* For a launch that takes no counters. It may start PC sampling. */
void lines_consider(struct visit *visit, const struct sample *sample);

/* Unless it only bypasses a pass, the other threads are held too. False if one stays in a call. */
bool hold_begin(struct visit *visit, const struct kernel *kernel, bool bypasses);
void hold_end(struct visit *visit, struct device *device, enum budget budget);

/* What the policy decides on. first_sight: a replay is in question, which takes slower questions.
 */
struct circumstances survey_circumstances(struct visit *visit, const struct sample *sample,
                                          bool first_sight);
struct candidate survey_candidate(const struct ranking *ranking, const struct row_facts *row);
void survey_note(struct ranking *ranking, const struct row_facts *row, struct decision decision);
bool survey_demands_trace(struct ranking *ranking, const struct row_facts *row);

struct decision graph_decide(struct visit *visit, const struct sample *sample);

#endif
