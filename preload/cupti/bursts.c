#include "preload/cupti/bursts.h"

#include "preload/cupti/tags.h"
#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/message.h"
#include "preload/host/process.h"
#include "preload/sampling/gate.h"

/* What tracing adds to a direct launch on an H100: 2 us in a tight loop, 5 in a training job. */
#define LAUNCH_COST_NS 3000.0
/* What CUPTI goes on adding between the bursts. */
#define UNTRACED_LAUNCH_COST_NS 900.0
#define UNTRACED_NODE_COST_NS 300.0
#define ALLOWANCE_NS (20000 * LAUNCH_COST_NS)
#define BURST_COST_NS (1500 * LAUNCH_COST_NS)
#define MOST_DEBT_NS (2 * ALLOWANCE_NS)
/* The part of the overhead budget that goes to tracing. */
#define BUDGET_SHARE 0.4

static unsigned suspensions = SUSPENDED_BY_PAUSE;
static bool bursting;
static double allowance_ns = ALLOWANCE_NS;
static double next_burst_cost_ns;
static uint64_t paid_work;
static uint64_t last_tick_ns;

/* Under the table lock: the time since tracing first stopped, and the traced part of it. */
static bool in_bursts;
static double thinned_ns;
static double thinned_traced_ns;

static void advance(uint64_t now_ns)
{
    bool paused = suspensions & SUSPENDED_BY_PAUSE;
    double elapsed_ns =
        last_tick_ns && now_ns > last_tick_ns && !paused ? (double)(now_ns - last_tick_ns) : 0;
    uint64_t work = tags_traced_work;

    allowance_ns += elapsed_ns * config.overhead_percent / 100 * BUDGET_SHARE -
                    (double)(work - paid_work) * LAUNCH_COST_NS;
    if (allowance_ns > ALLOWANCE_NS)
        allowance_ns = ALLOWANCE_NS;
    paid_work = work;
    last_tick_ns = now_ns > last_tick_ns ? now_ns : last_tick_ns;
    table_lock();
    thinned_ns += in_bursts ? elapsed_ns : 0;
    thinned_traced_ns += in_bursts && bursting ? elapsed_ns : 0;
    table.run.tracing_ns = (uint64_t)((double)work * LAUNCH_COST_NS);
    table_unlock();
}

double bursts_scaled(const struct timeline *timeline, enum device_sum sum)
{
    double scale = thinned_traced_ns > 0 ? thinned_ns / thinned_traced_ns : 1;

    return timeline->whole[sum] + timeline->bursts[sum] * scale;
}

uint64_t bursts_untraced_cost_ns(void)
{
    double cost_ns = 0;

    if (!(table.run.flags & RUN_THINNED))
        return 0;
    FOR_EACH_FAMILY(family) {
        FOR_EACH_ROW(row, family) {
            if (row->launches <= row->times.timed)
                continue;
            double in_graphs = (double)row->graph_launches / (double)row->launches;
            cost_ns +=
                (double)(row->launches - row->times.timed) *
                (in_graphs * UNTRACED_NODE_COST_NS + (1 - in_graphs) * UNTRACED_LAUNCH_COST_NS);
        }
    }
    return (uint64_t)cost_ns;
}

static void end_period(void)
{
    tracer_flush(false);
    table_lock();
    table_collect_counts();
    FOR_EACH_FAMILY(family)
        FOR_EACH_ROW(row, family)
            times_end_period(&row->times, row->launches);
    table_unlock();
}

static void start_burst(void)
{
    /* Nothing of CUPTI's is switched while any thread captures a graph. */
    if (bursting || suspensions || !tracer_is_attached() || process_use.captures)
        return;
    end_period();
    bursting = tracer_start();
    if (bursting)
        return;
    suspensions |= SUSPENDED_BY_FAILURE;
    table_lock();
    table.run.timing_reason = table.run.traced_launches ? REASON_NONE : REASON_CUPTI_FAILED;
    table.run.flags |= table.run.traced_launches ? RUN_THINNED : 0;
    table_unlock();
}

static void begin_thinning(void)
{
    table_lock();
    if (!in_bursts)
        tags_note_bursts(true);
    in_bursts = true;
    table_unlock();
}

static void stop_burst(void)
{
    static uint64_t random;
    bool launches_follow = bursting && !(suspensions & SUSPENDED_BY_EXIT);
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
    bursting = false;
    random ^= last_tick_ns;
    next_burst_cost_ns = BURST_COST_NS * (0.5 + random_fraction(&random));
}

void bursts_suspend(enum suspension cause, bool suspended)
{
    advance(clock_now_ns());
    suspensions = suspended ? suspensions | cause : suspensions & ~(unsigned)cause;
    if (suspensions & SUSPENDED_BY_GUEST)
        begin_thinning();
    if (suspensions)
        stop_burst();
    else
        start_burst();
}

void bursts_tick(uint64_t now_ns)
{
    advance(now_ns);
    if (suspensions & SUSPENDED_BY_FAILURE)
        message_degraded(REASON_CUPTI_FAILED, "it would not trace");
    if (!bursting && (config.time_all || allowance_ns >= next_burst_cost_ns)) {
        start_burst();
    } else if (bursting && !config.time_all && allowance_ns < 0 && !process_use.captures) {
        stop_burst();
        begin_thinning();
        table_lock();
        table.run.flags |= RUN_THINNED;
        table_unlock();
    }
}

void bursts_demand(void)
{
    if (bursting || allowance_ns < -MOST_DEBT_NS)
        return;
    advance(clock_now_ns());
    start_burst();
}

void bursts_renew(void)
{
    if (bursting)
        end_period();
    bursts_demand();
}

void bursts_restart(void)
{
    advance(clock_now_ns());
    allowance_ns = ALLOWANCE_NS;
    table_lock();
    in_bursts = false;
    thinned_ns = thinned_traced_ns = 0;
    tags_note_bursts(false);
    table.run.flags &= ~(uint32_t)RUN_THINNED;
    table_unlock();
}
