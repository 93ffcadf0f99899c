#include "preload/sampling/window.h"

#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/process.h"
#include "preload/sampling/cold.h"
#include "preload/sampling/counters.h"
#include "preload/sampling/gate.h"
#include "preload/sampling/hold.h"
#include "preload/sampling/idle.h"
#include "preload/sampling/ranking.h"
#include "preload/sampling/samples.h"
#include "preload/visit/visit.h"

/* Riders may cost what closing and reopening would. */
#define RIDING_NS (30 * MILLISECONDS)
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

enum {
    /* Changing to a selective session costs as much as the passes of so many rows. */
    CROWD_ROWS = 6,
    LOOP_REPEATS = 4,
};

struct range_entry {
    struct row *row; /* NULL: its values are not wanted. */
    enum cache_state cache_state;
};

static struct {
    bool open;
    unsigned pass;
    struct place place;
    struct range_entry ranges[SESSION_MAX_RANGES + 1];
    size_t count;
    size_t doubtful; /* Failed launches at the end, which may or may not have made a range. */
    struct row *last_row;
    unsigned repeats; /* Of that row, since it first came. */
    uint64_t riding_ns;
    uint64_t last_sample_ns;
} window;

/* After a replay, kernels run up to 15% slower until a hardware pass has been started. */
static bool replayed_last;
static uint64_t last_use_ns;

bool window_is_open(void)
{
    return window.open || replayed_last;
}

struct device *window_device(void)
{
    return window.place.device;
}

/* A replay has none once a failure has closed the session. */
static uint64_t window_passes(void)
{
    if (window.pass != SESSION_REPLAY)
        return pass_bit(window.pass);
    return session.pass_count ? UINT64_MAX >> (64 - session.pass_count) : 0;
}

/* Needs the table lock. */
static bool is_crowded(struct place place)
{
    return ranking_waiting(place.device, UINT64_MAX) >= CROWD_ROWS;
}

/* How often the row will have come again, running, with the launch that is being decided. */
static unsigned repeats_with(const struct row *row)
{
    return window.last_row == row ? window.repeats + 1 : 0;
}

/* For a row in a loop of its own, waiting for others is futile. */
static bool is_worth_keeping(const struct row *row)
{
    unsigned repeats = repeats_with(row);
    bool loops = repeats >= LOOP_REPEATS && row->samples.wanted && samples_needed(row);
    bool cheap = session.kind == SESSION_SELECTIVE
                     ? !loops && clock_now_ns() < window.last_sample_ns + BYPASSING_NS
                     : !repeats && window.riding_ns < RIDING_NS;

    return cheap && ranking_waiting(window.place.device, window_passes());
}

static unsigned cheapest_pass(struct place place)
{
    if (window.open)
        return window.pass;
    /* A crowd gets a new, selective session, which begins at the first. */
    return session.kind != SESSION_SELECTIVE && is_crowded(place) ? 0 : session.next_pass;
}

/* Rows that are behind may never be launched again, so their turn lapses. */
static bool turn_lasts(void)
{
    uint64_t now_ns = clock_now_ns();

    return now_ns < hold_last_end_ns() + TURN_NS || now_ns < ranking_last_grew_ns() + TURN_NS;
}

void window_describe(struct circumstances *now, struct place place, const struct row *row)
{
    bool ours = session.context == place.context;

    if (session.context && !ours && !now->unavailable && clock_now_ns() < last_use_ns + TENURE_NS &&
        row->launches)
        now->unavailable = REASON_FEW_LAUNCHES;
    now->next_pass = ours ? cheapest_pass(place) : 0;
    now->deferred_passes =
        row->samples.wanted && turn_lasts() ? ranking_deferred_passes(row, now->next_pass) : 0;
    now->window_open = ours && window.open && window.count < session.max_ranges;
    if (!now->window_open)
        return;
    now->window_worth_keeping = is_worth_keeping(row);
    now->window_selective = session.kind == SESSION_SELECTIVE;
    now->window_patches = window.place.device->plan->flop_passes & window_passes();
}

static void store(struct range_entry entry, uint64_t passes, const double *values)
{
    struct row *row = row_current(entry.row);

    row->samples.promised = 0;
    if (values)
        samples_store(&row->samples, window.place.device->plan, passes, values, entry.cache_state);
    row->family->untidy = true;
    POKE(row->attention, true);
    table.changes++;
}

/* good: the session has stopped with the ranges that the window expects. */
static void end(bool good)
{
    double values[PROFILE_MAX_COUNTERS];
    uint64_t passes = window_passes();

    window.open = false;
    replayed_last |= window.pass == SESSION_REPLAY;
    tracer_pause_kernels(false);
    for (size_t i = 0; i < window.count; i++) {
        if (!window.ranges[i].row)
            continue;
        good = good && counters_read(window.place.device, i, passes, values);
        table_lock();
        store(window.ranges[i], passes, good ? values : NULL);
        table_unlock();
    }
}

static void collect(void)
{
    end(counters_stop(window.pass, window.count, window.count + window.doubtful));
}

static bool enter_range(void)
{
    if (counters_enter_range(window.pass))
        return true;
    end(false);
    return false;
}

static bool start(struct place place, enum purpose purpose, unsigned pass, bool uncommon_tensor)
{
    tracer_pause_kernels(true);
    window.open = counters_start(place, purpose, pass, uncommon_tensor);
    tracer_pause_kernels(window.open);
    window.pass = purpose == FOR_REPLAY ? SESSION_REPLAY : pass;
    replayed_last &= !(window.open && window.pass == 0);
    window.place = place;
    window.count = window.doubtful = window.riding_ns = 0;
    window.last_row = NULL;
    window.last_sample_ns = last_use_ns = clock_now_ns();
    return window.open;
}

void window_close(void)
{
    CUcontext pushed;
    const struct place place = window.place;

    if (!window_is_open())
        return;
    bool entered = driver.context_push(place.context) == CUDA_SUCCESS;
    if (window.open)
        collect();
    for (int attempt = 0; replayed_last && attempt < 2; attempt++)
        if (start(place, FOR_PASS, 0, false))
            collect();
    replayed_last = false;
    if (entered)
        driver.context_pop(&pushed);
}

static bool empties_l2(struct decision decision)
{
    const struct plan *plan = window.place.device->plan;

    return config.cold_cache && decision.action == ACTION_PASS &&
           (plan->memory_passes | plan->detail_passes) & pass_bit(decision.pass);
}

static enum cache_state prepare_cache(struct place place, CUstream stream, struct decision decision)
{
    if (decision.action == ACTION_REPLAY)
        return CACHE_REPLAYED;
    if (!empties_l2(decision) || !cold_empty_l2(stream))
        return CACHE_AS_LEFT;
    window.ranges[window.count++] = (struct range_entry){0};
    idle_wait(place.context, SECONDS);
    return CACHE_COLD;
}

static enum purpose purpose_of(struct place place, struct decision decision)
{
    if (decision.action == ACTION_REPLAY)
        return FOR_REPLAY;
    table_lock();
    bool crowded = is_crowded(place);
    table_unlock();
    return crowded ? FOR_CROWDED_PASS : FOR_PASS;
}

/* Leaves a window open that has room for the launch, if it can. */
static bool make_room(struct place place, const struct row *row, struct decision decision)
{
    enum purpose purpose = purpose_of(place, decision);
    bool all_tensor = row_kernel(row)->code.flags & SCAN_TENSOR;
    bool widens = all_tensor && session.plan && session.pass_count < session.plan->pass_count;

    /* The session that replayed must heal the GPU, before another takes its place. */
    if (session.context != place.context ||
        (replayed_last && (widens || purpose == FOR_CROWDED_PASS)) ||
        (window.open && (purpose == FOR_REPLAY || window.pass != decision.pass ||
                         window.count + 1 + config.cold_cache > session.max_ranges)))
        window_close();
    return window.open || (decision.action != ACTION_RIDE && !counters_unavailable() &&
                           start(place, purpose, decision.pass, all_tensor));
}

bool window_admit(struct place place, CUstream stream, struct row *row, struct decision decision)
{
    if (decision.action == ACTION_BYPASS) {
        window.repeats = repeats_with(row);
        window.last_row = row;
        return true;
    }
    if (!make_room(place, row, decision) || !enter_range())
        return false;
    enum cache_state cache_state = prepare_cache(place, stream, decision);
    window.repeats = 0;
    window.last_row = decision.action == ACTION_RIDE ? NULL : row;
    window.ranges[window.count++] = (struct range_entry){window.last_row, cache_state};
    return true;
}

void window_launched(bool succeeded, uint64_t took_ns)
{
    last_use_ns = clock_now_ns();
    if (!session.in_range)
        return;
    struct row *row = window.ranges[window.count - 1].row;
    bool left = session_leave_range(&session) == CUPTI_SUCCESS;

    window.count -= !succeeded;
    window.doubtful += !succeeded;
    window.riding_ns = row ? 0 : window.riding_ns + took_ns;
    window.last_sample_ns = last_use_ns;
    table_lock();
    if (row && succeeded)
        row_current(row)->samples.promised |= window_passes();
    table.run.sampled_launches += succeeded;
    table.run.replayed_launches += succeeded && window.pass == SESSION_REPLAY;
    table_unlock();
    if (!succeeded || !left || window.pass == SESSION_REPLAY)
        collect();
}

bool window_admit_graph(struct place place)
{
    window_close();
    return start(place, FOR_WHOLE_GRAPH, 0, false) && enter_range();
}

void window_graph_launched(struct graph_totals *totals, bool succeeded)
{
    double values[PROFILE_MAX_COUNTERS];

    window.open = false;
    bool stopped = counters_stop(0, 1, 1);
    tracer_pause_kernels(false);
    if (!stopped || !succeeded || !counters_read(totals->device, 0, pass_bit(0), values))
        return;
    table_lock();
    samples_store(&totals->samples, totals->device->plan, pass_bit(0), values, CACHE_AS_LEFT);
    totals->samples.reason = REASON_NONE;
    table.run.sampled_launches++;
    table.changes++;
    table_unlock();
}

void window_release(void)
{
    window_close();
    /* Disabling waits for the GPU. Counters kept are better than a program that hangs. */
    if (session.context && idle_take_context(session.context))
        counters_release();
    gate_open();
}

/* While the counters are held, threads launch one at a time and their kernels overlap less. */
static void keep_times_current(void)
{
    static bool was_held;
    bool held = session.context != NULL;

    if (held == was_held || window_is_open())
        return;
    was_held = held;
    visit_renew();
}

void window_tick(uint64_t now_ns, bool is_costly)
{
    table_lock();
    uint64_t patience_ns = ranking_is_steady(now_ns) ? IDLE_COUNTERS_NS : UNSTEADY_COUNTERS_NS;
    table_unlock();

    /* Another rank on this GPU may be waiting for its turn. */
    if (process_use.has_ranks)
        patience_ns /= 8;
    if (is_costly && patience_ns > COSTLY_COUNTERS_NS)
        patience_ns = COSTLY_COUNTERS_NS;

    if (counters_turn_is_over(now_ns)) {
        window_release();
        counters_pass_turn();
    } else if (session.context && now_ns > last_use_ns + patience_ns) {
        window_release();
    } else if (window_is_open() && now_ns > last_use_ns + IDLE_WINDOW_NS) {
        window_close();
        gate_open();
    }
    keep_times_current();
}
