/* The states of a visit, and the changes between them. */
#include "preload/calls/calls.h"
#include "preload/visit/internal.h"

/* How long the other threads get to leave the driver; the program waits meanwhile. */
#define HOLD_PATIENCE_NS (5 * MILLISECONDS)
#define CODE_PATIENCE_NS (50 * MILLISECONDS)
#define RETRY_NS (200 * MILLISECONDS)

enum {
    ATTEMPTS_TO_LEAVE = 8
};

bool visit_has_cupti(const struct visit *visit)
{
    return visit->state != VISIT_NONE;
}

static bool stays(const struct visit *visit)
{
    return visit->tracer.is_attached && visit->park_cause;
}

unsigned visit_library_loads(const struct visit *visit)
{
    return tallies.visits + (visit->counters.setup_ns != 0);
}

void visit_choose_timing(struct visit *visit)
{
    visit->watch->is_superseded =
        (visit->state == VISIT_VISITING && !visit->window.spares_timers) ||
        visit->suspensions & SUSPENDED_BY_CLIENT;
}

static void enter(struct visit *visit, enum visit_state state)
{
    visit->state = state;
    visit_choose_timing(visit);
    tallies.parked_for = stays(visit) ? visit->park_cause : PARK_NONE;
}

void visit_park(struct visit *visit, enum park_cause cause)
{
    visit->park_cause = visit->park_cause ? visit->park_cause : cause;
    enter(visit, visit->state);
}

void visit_advance(struct visit *visit, uint64_t now_ns)
{
    uint64_t elapsed_ns = now_ns > visit->last_tick_ns ? now_ns - visit->last_tick_ns : 0;

    visit->last_tick_ns += elapsed_ns;
    tallies.yielded_ns += visit->client.is_tracing ? elapsed_ns : 0;
    schedule_advance(&visit->schedule,
                     visit->suspensions & SUSPENDED_BY_PAUSE ? 0 : (double)elapsed_ns,
                     tallies.traced_work, config.overhead_percent);
}

static void note_failure(enum reason reason)
{
    tallies.timing_reason = tallies.traced_launches ? REASON_NONE : reason;
    tallies.flags |= tallies.traced_launches ? RUN_THINNED : 0;
}

void visit_give_up(struct visit *visit, enum reason reason)
{
    counters_give_up(&visit->counters, reason);
    note_failure(reason);
    visit->suspensions &= ~(unsigned)SUSPENDED_BY_CLIENT;
    enter(visit, VISIT_NONE);
}

bool visit_may_change(const struct visit *visit)
{
    return !visit->watch->hazards.captures &&
           !(visit->suspensions & (SUSPENDED_BY_EXIT | SUSPENDED_BY_FAILURE));
}

void visit_resume_tracing(struct visit *visit)
{
    if (visit->state != VISIT_VISITING || visit->tracer.is_tracing || visit->suspensions ||
        !visit_may_change(visit))
        return;
    table_end_period();
    if (tracer_start(visit)) {
        table_begin_trace();
        return;
    }
    visit->suspensions |= SUSPENDED_BY_FAILURE;
    note_failure(REASON_CUPTI_FAILED);
    visit_park(visit, PARK_FAILURE);
    enter(visit, VISIT_PARKED);
}

void visit_stop_tracing(struct visit *visit, bool is_idle)
{
    tracer_stop(visit);
    buffers_flush(&visit->tracer, is_idle);
    table_end_trace(is_idle);
}

void visit_begin_last_stretch(struct visit *visit)
{
    if (visit->is_in_last_stretch)
        return;
    visit->is_in_last_stretch = true;
    table_end_period();
    table_begin_stretch();
    schedule_extend(&visit->schedule, true);
}

static void begin(struct visit *visit)
{
    uint64_t began_ns = clock_now_ns();
    struct thread_name name = process_name_helpers();

    visit_advance(visit, began_ns);
    if (visit->state == VISIT_AWAY && (visit->failure = tracer_attach(visit))) {
        visit_give_up(visit, visit->failure);
    } else {
        visit->schedule.visits++;
        visit->failed_attempts = 0;
        visit->is_in_last_stretch = false;
        schedule_extend(&visit->schedule, false);
        table_begin_stretch();
        enter(visit, VISIT_VISITING);
        visit_resume_tracing(visit);
    }
    process_restore_name(name);
    tallies.setup_ns += clock_now_ns() - began_ns;
}

/* Attaching waits for the GPU, whose work may be waiting for a thread that is held meanwhile. */
static bool hold_to_come(struct visit *visit, uint64_t patience_ns)
{
    const struct hazards *hazards = &visit->watch->hazards;

    if (hazards->may_be_blocked && !idle_take(visit, NULL))
        return false;
    /* Another thread may have queued such work before it was held. */
    return gate_hold(patience_ns) && !hazards->may_be_blocked;
}

static void come(struct visit *visit, uint64_t patience_ns)
{
    if (visit->state == VISIT_PARKED && visit_may_change(visit))
        begin(visit);
    if (visit->state != VISIT_AWAY || !visit->contexts || !visit_may_change(visit) ||
        clock_now_ns() < visit->retry_at_ns)
        return;
    if (hold_to_come(visit, patience_ns)) {
        begin(visit);
    } else {
        visit->retry_at_ns = clock_now_ns() + (RETRY_NS << visit->failed_attempts);
        visit->failed_attempts += visit->failed_attempts < ATTEMPTS_TO_LEAVE;
    }
    gate_release();
}

void visit_come(struct visit *visit)
{
    come(visit, HOLD_PATIENCE_NS);
}

void visit_demand_trace(struct visit *visit)
{
    if (visit->state == VISIT_AWAY || !schedule_is_overdrawn(&visit->schedule))
        come(visit, HOLD_PATIENCE_NS);
}

void visit_stay(struct visit *visit, enum park_cause cause)
{
    visit_park(visit, cause);
    /* A client would wait for the GPU by itself. */
    if (visit->state != VISIT_AWAY || visit->suspensions & SUSPENDED_BY_EXIT ||
        (cause != PARK_CLIENT && visit->watch->hazards.may_be_blocked))
        return;
    gate_hold(HOLD_PATIENCE_NS);
    begin(visit);
    gate_release();
}

/* A thread that waits for the GPU leaves the driver once the launches have stopped. */
bool visit_hold_all(struct visit *visit)
{
    return gate_hold(HOLD_PATIENCE_NS) && idle_wait(visit, NULL, CODE_PATIENCE_NS);
}

static bool hold_to_leave(struct visit *visit)
{
    if (visit_hold_all(visit))
        return true;
    gate_release();
    visit->retry_at_ns = clock_now_ns() + RETRY_NS;
    if (++visit->failed_attempts < ATTEMPTS_TO_LEAVE)
        return false;
    visit_park(visit, PARK_NEVER_IDLE);
    return true;
}

void visit_leave(struct visit *visit)
{
    if (!visit_may_change(visit))
        return;
    window_close(visit);
    /* Work that outlasts two waits may never end, and more waits would only stall the program. */
    bool is_idle = idle_take(visit, NULL);
    if (!is_idle && (visit->park_cause || !(is_idle = idle_take(visit, NULL))))
        visit_park(visit, PARK_NEVER_IDLE);
    if (!visit->park_cause && !hold_to_leave(visit))
        return;
    if (!tracer_can_stop(visit)) {
        gate_release();
        visit->retry_at_ns = clock_now_ns() + RETRY_NS;
        return;
    }
    uint64_t began_ns = clock_now_ns();
    buffers_flush(&visit->tracer, is_idle);
    visit_stop_tracing(visit, is_idle);
    /* Missed launches come by a way that cannot be held. */
    if (tallies.missed_launches)
        visit_park(visit, PARK_MISSED_LAUNCHES);
    if (graphs_any_updated_untraced(visit->watch))
        visit_park(visit, PARK_UNTRACED_GRAPH);
    if (!visit->park_cause)
        tracer_detach(visit, true);
    gate_release();
    visit_advance(visit, began_ns);
    visit->schedule.left_at_ns = visit->schedule.run_ns;
    visit->failed_attempts = 0;
    tallies.flags |= RUN_THINNED;
    enter(visit, visit->park_cause ? VISIT_PARKED : VISIT_AWAY);
    tallies.setup_ns += clock_now_ns() - began_ns;
}

bool visit_make_room(struct visit *visit)
{
    if (counters_context(&visit->counters)) {
        window_release(visit);
        counters_postpone(&visit->counters, REASON_LOW_MEMORY, RETRY_NS);
        return !counters_context(&visit->counters);
    }
    if (visit->state != VISIT_VISITING || visit->park_cause)
        return false;
    visit_leave(visit);
    gate_open();
    return visit->state == VISIT_AWAY;
}

void visit_suspend(struct visit *visit, enum suspension cause, bool is_suspended)
{
    visit_advance(visit, clock_now_ns());
    visit->suspensions =
        is_suspended ? visit->suspensions | cause : visit->suspensions & ~(unsigned)cause;
    enter(visit, visit->state);
    if (is_suspended && visit->tracer.is_tracing) {
        window_close(visit);
        visit_stop_tracing(visit, idle_take(visit, NULL));
        gate_open();
    }
    visit_resume_tracing(visit);
}

void visit_pause(struct visit *visit, bool is_paused)
{
    /* A graph that has run untraced after it was traced faults once CUPTI has left. */
    if (is_paused)
        visit_park(visit, PARK_PAUSE);
    else if (visit->suspensions & SUSPENDED_BY_PAUSE)
        visit->watch->hazards.may_be_blocked = true; /* By work that nobody has looked at. */
    visit_suspend(visit, SUSPENDED_BY_PAUSE, is_paused);
    if (!is_paused)
        visit_demand_trace(visit);
}

struct visit *visit_create(struct watch *watch)
{
    struct visit *visit = calloc(1, sizeof *visit);
    int driver_version = 0;

    if (!visit)
        return NULL;
    visit->watch = watch;
    visit->last_tick_ns = clock_now_ns();
    driver.version(&driver_version);
    enum reason reason =
        config.mode == MODE_LIGHT ? REASON_LIGHT_MODE : cupti_load(config.cupti, driver_version);
    tallies.cupti_version = cupti.version;
    enter(visit, VISIT_AWAY);
    if (reason)
        visit_give_up(visit, reason);
    if (config.start_by_api || config.delay_seconds > 0)
        visit_pause(visit, true);
    if (config.time_all)
        visit_park(visit, PARK_TIMING_ALL);
    if (cupti.version >= CUPTI_OF_CUDA_13_3)
        visit_park(visit, PARK_VERSION);
    if (config.loads_eagerly)
        visit_stay(visit, PARK_EAGER_LOADING);
    return visit;
}

/* Only with one context is it known when the GPU is idle. */
void visit_expect_context(struct visit *visit)
{
    if (visit->contexts)
        hooks_remove_for_good(visit);
}

void visit_note_context(struct visit *visit)
{
    if (++visit->contexts > 1) {
        visit->keeps_subscription = true; /* Two threads may each have expected the first. */
        visit_park(visit, PARK_CONTEXTS);
    } else if (visit->state == VISIT_AWAY) {
        begin(visit);
    }
}

/* The counters and events must not outlive their context, and its records go with it. */
void visit_end_context(struct visit *visit, CUcontext context)
{
    /* Most contexts end with their program, so CUPTI is parked only if a launch follows. */
    visit->context_has_ended = true;
    window_close(visit);
    idle_wait(visit, context, visit->watch->hazards.may_be_blocked ? BLOCKED_PATIENCE_NS : SECONDS);
    watch_release(visit->watch, context);
    /* Releasing waits for the GPU. For its own context, so will the call that is being made. */
    if (context && context == counters_context(&visit->counters))
        counters_release(&visit->counters);
    hooks_remove(visit);
    idle_forget(&visit->idle, context);
    if (!visit->client.is_tracing)
        buffers_flush(&visit->tracer, false);
    gate_open();
}

static bool is_away(const struct visit *visit)
{
    return visit->state == VISIT_AWAY && visit->contexts;
}

bool visit_must_come_for_code(struct visit *visit)
{
    /*
     * Where shapes change, a library loads other kernels all the time. Those wait for no other
     * work, and their calls tell what they do, so they are not worth a visit.
     */
    if (tallies.shapes_change && calls_waits_for_no_other(thread_call)) {
        if (is_away(visit))
            tallies.has_waiting_code = visit->watch->hazards.shared_memory = true;
        return false;
    }
    visit->expects_code = true;
    return is_away(visit);
}

void visit_come_for_code(struct visit *visit)
{
    if (visit->state == VISIT_AWAY)
        come(visit, CODE_PATIENCE_NS);
}

void visit_miss_code(struct visit *visit)
{
    table_distrust_code();
    visit->watch->hazards.shared_memory = true; /* It may have __managed__ variables. */
}

void visit_restart(struct visit *visit)
{
    buffers_flush(&visit->tracer, false);
    watch_restart(visit->watch);
    table_restart();
    visit_advance(visit, clock_now_ns());
    visit->schedule.spent_ns = 0;
    visit->is_in_last_stretch = false;
    come(visit, CODE_PATIENCE_NS);
    /* What follows must be traced, as nothing before it is kept to stand for it. */
    if (is_away(visit))
        visit_stay(visit, PARK_PAUSE);
}

void visit_finish(struct visit *visit)
{
    struct counters *counters = &visit->counters;

    /* While the counters are held, one blocking copy after another would keep CUPTI from it. */
    if (counters_context(counters))
        gate_hold(GATE_PATIENCE_NS);
    window_close(visit);
    idle_wait(visit, NULL, SECONDS);
    watch_collect(visit->watch);
    window_release(visit);
    if (counters->postponed == REASON_BUSY || counters->postponed == REASON_CUPTI_FAILED)
        message_degraded(counters->postponed, counters->postponed == REASON_BUSY
                                                  ? NULL
                                                  : cupti_result_name(counters->last_failure));
    counters_give_up(counters, REASON_FEW_LAUNCHES);
    visit_advance(visit, clock_now_ns());
    visit->suspensions |= SUSPENDED_BY_EXIT;
    tracer_stop(visit);
    if (!visit->client.is_tracing)
        buffers_flush(&visit->tracer, true);
    gate_release();
}
