#include "preload/visit/internal.h"

/* Discarded samples may cost what closing and reopening would. */
#define DISCARDING_NS (30 * MILLISECONDS)
/* Launches that bypass a window cost nothing, but go untimed. */
#define BYPASSING_NS (200 * MILLISECONDS)
#define TURN_NS (120 * MILLISECONDS)
#define IDLE_WINDOW_NS (100 * MILLISECONDS)
/* Holding the counters slows launches and shuts others out; getting them back costs 0.25 s. */
#define IDLE_COUNTERS_NS (1 * SECONDS)
#define UNSTEADY_COUNTERS_NS (5 * SECONDS)
#define COSTLY_COUNTERS_NS (300 * MILLISECONDS)
/* Moving the counters to another context costs 0.2 s, so the one that has them keeps them a bit. */
#define TENURE_NS (300 * MILLISECONDS)
/* While another process wants them. It then stays away for longer than the other's retries take. */
#define CONTESTED_NS (3 * SECONDS)

enum {
    /* Changing to a selective session costs as much as the passes of so many rows. */
    MANY_ROWS = 6,
    LOOP_REPEATS = 4,
};

/* A replay has none once a failure has closed the session. */
static uint64_t window_passes(const struct visit *visit)
{
    unsigned count = visit->counters.session.pass_count;

    if (visit->window.pass != SESSION_REPLAY)
        return pass_bit(visit->window.pass);
    return count ? UINT64_MAX >> (64 - count) : 0;
}

static bool many_rows_wait(const struct visit *visit, struct place place)
{
    return ranking_waiting(&visit->ranking, place.device, UINT64_MAX) >= MANY_ROWS;
}

/* How often the row will have come again, running, with the launch that is being decided. */
static unsigned repeats_with(const struct window *window, const struct row *row)
{
    return window->last_row == row ? window->repeats + 1 : 0;
}

/* For a row in a loop of its own, waiting for others is futile. */
static bool is_worth_keeping(const struct visit *visit, const struct row *row)
{
    const struct window *window = &visit->window;
    unsigned repeats = repeats_with(window, row);
    bool loops = repeats >= LOOP_REPEATS && ranking_wants(&visit->ranking, row) &&
                 ranking_needed(&visit->ranking, row);
    /* A host that runs ahead of the GPU gets through many steps in that time. */
    bool has_seen_all =
        visit->ranking.step_launches && window->bypasses > visit->ranking.step_launches * 9 / 8;
    bool cheap =
        visit->counters.session.kind == SESSION_SELECTIVE
            ? !loops && !has_seen_all && clock_now_ns() < window->last_sample_ns + BYPASSING_NS
            : !repeats && window->discarded_ns < DISCARDING_NS;

    return cheap && ranking_waiting(&visit->ranking, window->place.device, window_passes(visit));
}

void window_describe(const struct visit *visit, struct circumstances *now, struct place place,
                     const struct row_facts *row)
{
    const struct session *session = &visit->counters.session;
    const struct window *window = &visit->window;
    uint64_t now_ns = clock_now_ns();
    bool ours = session->context == place.context;

    if (session->context && !ours && !now->unavailable &&
        now_ns < window->last_use_ns + TENURE_NS && row->launches)
        now->unavailable = REASON_FEW_LAUNCHES;
    /* Many rows get a new, selective session, which begins at the first pass. */
    if (ours && window->is_open)
        now->next_pass = window->pass;
    else if (ours && (session->kind == SESSION_SELECTIVE || !many_rows_wait(visit, place)))
        now->next_pass = session->next_pass;
    /* Rows that are behind may never be launched again, so their turn lapses. */
    if (ranking_wants(&visit->ranking, row->row) &&
        (now_ns < visit->hold.last_end_ns + TURN_NS || now_ns < visit->ranking.grew_ns + TURN_NS))
        now->deferred_passes = ranking_deferred_passes(&visit->ranking, row->row, now->next_pass);
    now->window_open = ours && window->is_open && window->count < session->max_ranges;
    if (!now->window_open)
        return;
    now->window_worth_keeping = is_worth_keeping(visit, row->row);
    now->window_selective = session->kind == SESSION_SELECTIVE;
    now->window_patches = session->plan->flop_passes & window_passes(visit);
}

static uint8_t *failures_of(struct visit *visit, const struct row *row)
{
    return &visit->ranking.families[row->family->number].failures;
}

/* One of the kernels in a pass that failed may be the cause, so each is tried by itself next. */
static bool must_be_alone(struct visit *visit, const struct row *row)
{
    return row && *failures_of(visit, row);
}

/* good: the session has stopped with the ranges that the window expects. */
static void end(struct visit *visit, bool good)
{
    struct window *window = &visit->window;
    double values[PROFILE_MAX_COUNTERS];
    uint64_t passes = window_passes(visit);

    window->is_open = false;
    window->replayed_last |= window->pass == SESSION_REPLAY;
    tracer_skip_kernels(&visit->tracer, false);
    for (size_t i = 0; i < window->count; i++) {
        struct row *row = window->ranges[i].row;
        if (!row)
            continue;
        if ((good =
                 good && counters_read(&visit->counters, window->place.device, i, passes, values)))
            table_add_sample(row, passes, values, window->ranges[i].cache_state);
        if (good && visit->counters.session.kind == SESSION_SELECTIVE)
            ranking_settle(&visit->ranking, row, passes);
        if (good)
            *failures_of(visit, row) = 0;
        else if (visit->counters.failures)
            ++*failures_of(visit, row);
        visit->ranking.rows[row_current(row)->number].promised = 0;
        row_current(row)->needs_decision = true;
    }
}

static void collect(struct visit *visit)
{
    const struct window *window = &visit->window;

    end(visit, counters_stop(&visit->counters, window->pass, window->count,
                             window->count + window->doubtful));
}

static void set_sparing(struct visit *visit, bool spares)
{
    if (visit->window.spares_timers == spares)
        return;
    visit->window.spares_timers = spares;
    tracer_skip_kernels(&visit->tracer, spares);
    visit_choose_timing(visit);
}

bool window_spare_timers(struct visit *visit)
{
    if (visit->window.spares_timers)
        return true;
    if (!visit->tracer.is_tracing || config.time_all || visit->watch->hazards.captures)
        return false;
    visit_let_pass(visit);
    if (!gate_close(GATE_PATIENCE_NS) || !tracer_can_stop(visit))
        return false;
    set_sparing(visit, true);
    return true;
}

static bool start(struct visit *visit, struct place place, enum purpose purpose, unsigned pass,
                  bool all_tensor)
{
    struct window *window = &visit->window;

    set_sparing(visit, false);
    tracer_skip_kernels(&visit->tracer, true);
    window->is_open = counters_start(visit, place, purpose, pass, all_tensor);
    tracer_skip_kernels(&visit->tracer, window->is_open);
    window->pass = purpose == FOR_REPLAY ? SESSION_REPLAY : pass;
    window->replayed_last &= !(window->is_open && window->pass == 0);
    window->place = place;
    window->count = window->doubtful = window->discarded_ns = 0;
    window->last_row = NULL;
    window->last_sample_ns = window->last_use_ns = clock_now_ns();
    return window->is_open;
}

void window_close(struct visit *visit)
{
    struct window *window = &visit->window;

    set_sparing(visit, false);
    if (!window_is_open(visit))
        return;
    OTHERS_HELD;
    IN_CONTEXT(current, window->place.context);
    if (window->is_open)
        collect(visit);
    for (int attempt = 0; window->replayed_last && attempt < 2; attempt++)
        if (start(visit, window->place, FOR_PASS, 0, false))
            collect(visit);
    window->replayed_last = false;
}

static enum cache_state prepare_cache(struct visit *visit, const struct sample *sample,
                                      struct decision decision)
{
    const struct plan *plan = sample->place.device->plan;

    if (decision.action == ACTION_REPLAY)
        return CACHE_REPLAYED;
    if (!config.cold_cache || decision.action != ACTION_PASS ||
        !((plan->memory_passes | plan->detail_passes) & pass_bit(decision.pass)) ||
        !eraser_launch(&visit->counters.eraser, sample->stream))
        return CACHE_AS_LEFT;
    visit->window.ranges[visit->window.count++] = (struct window_range){0};
    idle_wait(visit, sample->place.context, SECONDS);
    return CACHE_COLD;
}

/* Leaves a window open that has room for the launch, if it can. */
static bool make_room(struct visit *visit, const struct sample *sample, struct decision decision)
{
    const struct session *session = &visit->counters.session;
    const struct window *window = &visit->window;
    enum purpose purpose = sample->graph                          ? FOR_WHOLE_GRAPH
                           : decision.action == ACTION_REPLAY     ? FOR_REPLAY
                           : many_rows_wait(visit, sample->place) ? FOR_MANY_ROWS
                                                                  : FOR_PASS;
    bool all_tensor = sample->row && row_kernel(sample->row)->code.flags & SCAN_TENSOR;
    bool widens = all_tensor && session->plan && session->pass_count < session->plan->pass_count;

    /* The session that replayed must heal the GPU, before another takes its place. */
    if (session->context != sample->place.context || sample->graph ||
        must_be_alone(visit, sample->row) ||
        (window->replayed_last && (widens || purpose == FOR_MANY_ROWS)) ||
        (window->is_open && (purpose == FOR_REPLAY || window->pass != decision.pass ||
                             window->count + 1 + config.cold_cache > session->max_ranges)))
        window_close(visit);
    return window->is_open ||
           (decision.action != ACTION_DISCARD && !counters_unavailable(&visit->counters) &&
            start(visit, sample->place, purpose, decision.pass, all_tensor));
}

bool window_admit(struct visit *visit, const struct sample *sample, struct decision decision)
{
    struct window *window = &visit->window;

    if (decision.action == ACTION_BYPASS) {
        window->repeats = repeats_with(window, sample->row);
        window->last_row = sample->row;
        window->bypasses++;
        return true;
    }
    if (!make_room(visit, sample, decision))
        return false;
    if (!counters_enter_range(&visit->counters, window->pass)) {
        end(visit, false);
        return false;
    }
    enum cache_state cache_state =
        sample->row ? prepare_cache(visit, sample, decision) : CACHE_AS_LEFT;
    window->bypasses = window->repeats = 0;
    window->last_row = decision.action == ACTION_DISCARD ? NULL : sample->row;
    window->ranges[window->count++] = (struct window_range){window->last_row, cache_state};
    return true;
}

static void graph_launched(struct visit *visit, struct graph_totals *totals, bool succeeded)
{
    double values[PROFILE_MAX_COUNTERS];

    succeeded &= counters_stop(&visit->counters, 0, 1, 1);
    end(visit, false);
    if (succeeded && counters_read(&visit->counters, totals->device, 0, pass_bit(0), values)) {
        table_add_graph_sample(totals, values);
        tallies.sampled_launches++;
    }
}

void window_launched(struct visit *visit, const struct sample *sample, bool succeeded)
{
    struct window *window = &visit->window;

    window->last_use_ns = clock_now_ns();
    if (sample->graph)
        graph_launched(visit, sample->graph->totals, succeeded);
    if (sample->graph || !visit->counters.session.in_range)
        return;
    struct row *row = window->ranges[window->count - 1].row;
    bool left = session_leave_range(&visit->counters.session) == CUPTI_SUCCESS;
    window->count -= !succeeded;
    window->doubtful += !succeeded;
    window->discarded_ns =
        row ? 0 : window->discarded_ns + window->last_use_ns - visit->hold.began_ns;
    window->last_sample_ns = window->last_use_ns;
    if (row && succeeded)
        ranking_promise(&visit->ranking, row_current(row), window_passes(visit));
    tallies.sampled_launches += succeeded;
    tallies.replayed_launches += succeeded && window->pass == SESSION_REPLAY;
    if (!succeeded || !left || window->pass == SESSION_REPLAY || must_be_alone(visit, row))
        collect(visit);
}

void window_release(struct visit *visit)
{
    window_close(visit);
    CUcontext context = counters_context(&visit->counters);
    /* Disabling waits for the GPU. Counters kept are better than a program that hangs. */
    if (context && idle_take(visit, context))
        counters_release(&visit->counters);
    gate_open();
}

void window_step(struct visit *visit, uint64_t now_ns)
{
    struct counters *counters = &visit->counters;
    bool is_wanted = gpu_lock_is_wanted(&counters->lock);
    bool was_held = counters_context(counters);
    uint64_t unused_ns = now_ns - visit->window.last_use_ns;
    uint64_t patience_ns =
        ranking_is_steady(&tallies, now_ns) ? IDLE_COUNTERS_NS : UNSTEADY_COUNTERS_NS;

    if (is_wanted)
        patience_ns /= 8;
    if (patience_ns > COSTLY_COUNTERS_NS && !config.time_all &&
        (visit->ranking.waiting_count ? schedule_is_overdrawn
                                      : schedule_is_spent)(&visit->schedule))
        patience_ns = COSTLY_COUNTERS_NS;
    if (is_wanted && now_ns > counters->lock.taken_ns + CONTESTED_NS) {
        window_release(visit);
        counters_postpone(counters, REASON_BUSY, CONTESTED_NS / 2);
    } else if (was_held && unused_ns > patience_ns) {
        window_release(visit);
    } else if (unused_ns > IDLE_WINDOW_NS) {
        window_close(visit);
    }
    if (was_held)
        tallies.sampling_ns += clock_now_ns() - now_ns;
    /* While the counters are held, threads launch one at a time and their kernels overlap less. */
    if (counters->were_held != (counters->session.context != NULL) && !window_is_open(visit)) {
        counters->were_held = !counters->were_held;
        buffers_flush(&visit->tracer, false);
        table_end_period();
        schedule_extend(&visit->schedule, false);
    }
}
