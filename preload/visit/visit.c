#include "preload/visit/visit.h"

#include "preload/code/modules.h"
#include "preload/cupti/tags.h"
#include "preload/cupti/tracer.h"
#include "preload/gate/calls.h"
#include "preload/host/config.h"
#include "preload/host/message.h"
#include "preload/host/process.h"
#include "preload/recorder.h"
#include "preload/sampling/counters.h"
#include "preload/sampling/gate.h"
#include "preload/sampling/idle.h"
#include "preload/sampling/window.h"
#include "preload/shared/cupti_search.h"
#include "preload/table/graphs.h"
#include "preload/visit/periods.h"
#include "preload/visit/schedule.h"

/* How long the other threads get to leave the driver; the program waits meanwhile. */
#define HOLD_PATIENCE_NS (5 * MILLISECONDS)
#define CODE_PATIENCE_NS (50 * MILLISECONDS)
#define RETRY_NS (200 * MILLISECONDS)

enum {
    ATTEMPTS_TO_LEAVE = 8
};

static struct {
    _Atomic(enum visit_state) state;
    enum park_cause park_cause;
    enum reason failure; /* To attach. */
    unsigned suspensions;
    atomic_uint contexts;
    atomic_bool expects_code; /* Its first launch may load it, and must not be the one to leave. */
    unsigned failed_attempts;
    bool is_tracing;
    bool is_due; /* To come if away, to leave if visiting. */
    bool is_in_last_stretch;
    atomic_bool context_has_ended;
    uint64_t retry_at_ns;
    uint64_t last_tick_ns;
    struct schedule schedule;
} visit;

enum visit_state visit_state(void)
{
    return visit.state;
}

static void enter(enum visit_state state)
{
    visit.state = state == VISIT_VISITING && visit.park_cause ? VISIT_PARKED : state;
    visit.is_due = false;
    visit.failed_attempts = 0;
    table_lock();
    table.run.visits = (uint16_t)visit.schedule.visits;
    table.run.parked_for = (uint16_t)(visit.state == VISIT_PARKED ? visit.park_cause : PARK_NONE);
    table_unlock();
}

static void charge(uint64_t began_ns)
{
    table_lock();
    table.run.setup_ns += clock_now_ns() - began_ns;
    table_unlock();
}

static void advance(uint64_t now_ns)
{
    bool counts = visit.last_tick_ns && now_ns > visit.last_tick_ns &&
                  !(visit.suspensions & SUSPENDED_BY_PAUSE);
    double elapsed_ns = counts ? (double)(now_ns - visit.last_tick_ns) : 0;

    schedule_advance(&visit.schedule, elapsed_ns, tags_traced_work, config.overhead_percent);
    periods_advance(elapsed_ns, visit.is_tracing);
    visit.last_tick_ns = now_ns > visit.last_tick_ns ? now_ns : visit.last_tick_ns;
}

static void note_failure(enum reason reason)
{
    table_lock();
    table.run.timing_reason = table.run.traced_launches ? REASON_NONE : reason;
    table.run.flags |= table.run.traced_launches ? RUN_THINNED : 0;
    table_unlock();
}

static void give_up(enum reason reason)
{
    counters_give_up(reason);
    note_failure(reason);
    enter(VISIT_GONE);
}

static void start_tracing(void)
{
    /* Nothing of CUPTI's is switched while any thread captures a graph. */
    if (visit.is_tracing || visit.suspensions || !tracer_is_attached() || process_use.captures)
        return;
    advance(clock_now_ns());
    periods_end();
    schedule_begin_stretch(&visit.schedule);
    if ((visit.is_tracing = tracer_start()))
        return;
    visit.suspensions |= SUSPENDED_BY_FAILURE;
    note_failure(REASON_CUPTI_FAILED);
    visit_park(PARK_FAILURE);
}

static void note_stop(void)
{
    advance(clock_now_ns());
    visit.is_tracing = false;
    visit.schedule.rested_ns = 0;
}

static void note_thinned(void)
{
    periods_begin_thinning();
    table_lock();
    table.run.flags |= RUN_THINNED;
    table_unlock();
}

static void stop_tracing(void)
{
    bool launches_follow = visit.is_tracing && !(visit.suspensions & SUSPENDED_BY_EXIT);
    bool was_open = !gate_closed;

    /* With launches held back, the last tagged one is the last traced one. */
    if (launches_follow) {
        tracer_flush(false);
        gate_close(MILLISECONDS);
    }
    tracer_stop();
    table_lock();
    if (launches_follow)
        tags_ignore_last_graph_launches();
    table_unlock();
    if (was_open)
        gate_open();
    note_stop();
}

static void attach(void)
{
    uint64_t began_ns = clock_now_ns();
    struct thread_name name = process_name_helpers();
    enum reason reason = tracer_attach();

    if (reason) {
        give_up(visit.failure = reason);
    } else {
        visit.schedule.visits++;
        visit.is_in_last_stretch = false;
        periods_settle();
        enter(VISIT_VISITING);
        start_tracing();
        recorder_drain_before_libraries();
    }
    process_restore_name(name);
    charge(began_ns);
}

static bool may_change(void)
{
    return !process_use.captures && !(visit.suspensions & SUSPENDED_BY_EXIT);
}

static void come(uint64_t patience_ns)
{
    if (visit.state != VISIT_AWAY || !visit.contexts || !may_change() ||
        clock_now_ns() < visit.retry_at_ns)
        return;
    if (!calls_hold(patience_ns)) {
        visit.retry_at_ns = clock_now_ns() + (RETRY_NS << visit.failed_attempts);
        visit.failed_attempts += visit.failed_attempts < ATTEMPTS_TO_LEAVE;
        return;
    }
    /* A capture may have begun on a thread that was still inside. */
    if (may_change())
        attach();
    calls_release();
}

/*
 * Launches that were missed come by a way that cannot be held, and a traced graph that has been
 * updated untraced faults once CUPTI has left.
 */
static enum park_cause obstacle_to_leaving(void)
{
    table_lock();
    enum park_cause cause = table.run.missed_launches       ? PARK_MISSED_LAUNCHES
                            : graphs_any_updated_untraced() ? PARK_UNTRACED_GRAPH
                                                            : PARK_NONE;
    table_unlock();
    return cause;
}

/* A thread that waits for the GPU leaves the driver once the launches have stopped. */
static bool hold_everything(CUcontext context)
{
    /* Work that outlasts two waits may never end, and more waits would only stall the program. */
    for (int wait = 0; !idle_take_context(context); wait++) {
        if (wait == 1) {
            visit_park(PARK_NEVER_IDLE);
            return false;
        }
    }
    if (calls_hold(HOLD_PATIENCE_NS) && idle_wait(context, CODE_PATIENCE_NS))
        return true;
    calls_release();
    visit.retry_at_ns = clock_now_ns() + RETRY_NS;
    if (++visit.failed_attempts >= ATTEMPTS_TO_LEAVE)
        visit_park(PARK_NEVER_IDLE);
    return false;
}

static void leave(CUcontext context)
{
    if (!may_change() || visit.expects_code || counters_are_in_use(clock_now_ns()) ||
        !hold_everything(context))
        return;
    uint64_t began_ns = clock_now_ns();
    tracer_flush(true);
    enum park_cause obstacle = obstacle_to_leaving();
    if (obstacle) {
        visit_park(obstacle);
    } else {
        note_stop();
        note_thinned();
        periods_note_departure();
        tracer_detach(true);
        enter(VISIT_AWAY);
    }
    calls_release();
    charge(began_ns);
}

void visit_prepare(void)
{
    enum reason reason = config.mode == MODE_LIGHT ? REASON_LIGHT_MODE : tracer_load();

    if (reason) {
        give_up(reason);
        return;
    }
    enter(VISIT_AWAY);
    if (config.start_by_api || config.delay_seconds > 0)
        visit_suspend(SUSPENDED_BY_PAUSE, true);
    if (config.time_all)
        visit_park(PARK_TIMING_ALL);
    if (cupti.version >= CUPTI_OF_CUDA_13_3)
        visit_park(PARK_VERSION);
    if (config.loads_eagerly)
        visit_stay(PARK_EAGER_LOADING);
}

void visit_note_context(void)
{
    gate_lock();
    if (++visit.contexts > 1)
        visit_park(PARK_CONTEXTS);
    else if (visit.state == VISIT_AWAY)
        attach();
    gate_unlock();
}

/* Most contexts end with their program, so this matters only if a launch follows. */
void visit_note_context_end(void)
{
    visit.context_has_ended = true;
}

static void miss_code(void)
{
    modules_distrust();
    process_use.shared_memory = true; /* It may have __managed__ variables. */
}

void visit_for_code(void)
{
    visit.expects_code = true;
    if (visit.state != VISIT_AWAY || !visit.contexts)
        return;
    /* A constructor that loads code holds the loader's lock, which the gate's holder may need. */
    if (gate_try_lock(SECONDS)) {
        come(CODE_PATIENCE_NS);
        gate_unlock();
    }
    if (visit.state == VISIT_AWAY)
        miss_code();
}

/* Neither a program's start nor a time under counters says what it will copy later on. */
static bool is_time_to_leave(uint64_t now_ns)
{
    if (atomic_exchange(&visit.expects_code, false))
        schedule_begin_stretch(&visit.schedule);
    if (counters_are_in_use(now_ns)) {
        if (visit.is_in_last_stretch)
            periods_settle();
        visit.is_in_last_stretch = false;
        return false;
    }
    if (!visit.is_in_last_stretch &&
        (visit.schedule.visits > 1 || schedule_is_spent(&visit.schedule))) {
        visit.is_in_last_stretch = true;
        periods_end();
        periods_begin_thinning();
        schedule_begin_last_stretch(&visit.schedule);
    }
    return visit.is_in_last_stretch && schedule_has_had_enough(&visit.schedule);
}

static void tick_parked(void)
{
    if (!visit.is_tracing && (config.time_all || schedule_wants_stretch(&visit.schedule))) {
        start_tracing();
    } else if (visit.is_tracing && !config.time_all && schedule_is_spent(&visit.schedule) &&
               !process_use.captures) {
        stop_tracing();
        note_thinned();
    }
}

void visit_tick(uint64_t now_ns)
{
    advance(now_ns);
    if (visit.suspensions & SUSPENDED_BY_FAILURE)
        message_degraded(REASON_CUPTI_FAILED, "it would not trace");
    if (visit.state == VISIT_GONE)
        message_degraded(visit.failure, NULL);
    if (visit.state == VISIT_VISITING && !schedule_allows_leaving(&visit.schedule))
        visit_park(PARK_OFTEN_NEEDED);
    if (visit.state == VISIT_PARKED)
        tick_parked();
    if (!may_change() || now_ns < visit.retry_at_ns)
        return;
    visit.is_due = visit.state == VISIT_VISITING
                       ? is_time_to_leave(now_ns)
                       : visit.state == VISIT_AWAY && schedule_wants_visit(&visit.schedule);
    if (visit.is_due)
        gate_closed = true;
}

void visit_step(CUcontext context)
{
    if (visit.context_has_ended)
        visit_park(PARK_CONTEXTS);
    /* A context that was made unseen may not be the only one. */
    if (!visit.contexts && visit.state == VISIT_AWAY) {
        miss_code();
        visit_stay(PARK_CONTEXTS);
    }
    if (!visit.is_due)
        return;
    visit.is_due = false;
    if (visit.state == VISIT_VISITING)
        leave(context);
    else
        come(HOLD_PATIENCE_NS);
}

bool visit_is_overdue(void)
{
    return visit.state == VISIT_VISITING && !schedule_allows_stretch(&visit.schedule);
}

void visit_demand_trace(void)
{
    come(HOLD_PATIENCE_NS);
    if (!visit.is_tracing && schedule_allows_stretch(&visit.schedule))
        start_tracing();
}

bool visit_take_context(CUcontext context)
{
    if (visit.state == VISIT_AWAY && clock_now_ns() < visit.retry_at_ns)
        return false;
    if (!idle_take_context(context))
        return false;
    come(HOLD_PATIENCE_NS);
    return tracer_is_attached();
}

void visit_renew(void)
{
    if (visit.is_tracing) {
        periods_end();
        schedule_begin_stretch(&visit.schedule);
    } else if (schedule_allows_stretch(&visit.schedule)) {
        start_tracing();
    }
}

void visit_park(enum park_cause cause)
{
    visit.park_cause = visit.park_cause ? visit.park_cause : cause;
    if (visit.state != VISIT_VISITING)
        return;
    schedule_forgive(&visit.schedule);
    enter(VISIT_PARKED);
}

void visit_stay(enum park_cause cause)
{
    visit_park(cause);
    if (visit.state != VISIT_AWAY || visit.suspensions & SUSPENDED_BY_EXIT)
        return;
    bool held = calls_hold(HOLD_PATIENCE_NS);
    attach();
    if (held)
        calls_release();
}

void visit_suspend(enum suspension cause, bool suspended)
{
    advance(clock_now_ns());
    visit.suspensions =
        suspended ? visit.suspensions | cause : visit.suspensions & ~(unsigned)cause;
    /* A graph that has run untraced after it was traced faults once CUPTI has left. */
    if (suspended && cause == SUSPENDED_BY_PAUSE)
        visit_park(PARK_PAUSE);
    if (visit.suspensions & SUSPENDED_BY_GUEST)
        periods_begin_thinning();
    if (visit.suspensions)
        stop_tracing();
    else
        start_tracing();
}

void visit_restart(void)
{
    advance(clock_now_ns());
    visit.schedule.spent_ns = 0;
    visit.is_in_last_stretch = false;
    periods_restart();
    come(CODE_PATIENCE_NS);
    /* What follows must be traced, as nothing before it is kept to stand for it. */
    if (visit.state == VISIT_AWAY && visit.contexts)
        visit_stay(PARK_PAUSE);
}

void visit_yield(void)
{
    if (tracer_is_attached())
        tracer_detach(!process_use.traced_graph && calls_hold(GATE_PATIENCE_NS));
    calls_release();
    note_stop();
    give_up(REASON_OTHER_PROFILER);
}
