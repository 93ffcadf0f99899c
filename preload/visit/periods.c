#include "preload/visit/periods.h"

#include "preload/cupti/tags.h"
#include "preload/cupti/tracer.h"
#include "preload/visit/schedule.h"

#include <string.h>

#define UNTRACED_LAUNCH_COST_NS 900.0
#define UNTRACED_NODE_COST_NS 300.0

static struct thinning {
    bool has_begun;
    double elapsed_ns;
    double traced_ns;
    /* The launches so far, at the beginning and when CUPTI left; the latter is 0 until then. */
    uint64_t began_at;
    uint64_t left_at;
} thinning;

/* As last collected. */
static uint64_t all_launches(void)
{
    uint64_t launches = 0;

    FOR_EACH_FAMILY(family)
        FOR_EACH_ROW(row, family)
            launches += row->launches;
    return launches;
}

void periods_advance(double elapsed_ns, bool traced)
{
    table_lock();
    thinning.elapsed_ns += thinning.has_begun ? elapsed_ns : 0;
    thinning.traced_ns += thinning.has_begun && traced ? elapsed_ns : 0;
    table.run.tracing_ns = (uint64_t)((double)tags_traced_work * TRACED_LAUNCH_COST_NS);
    table_unlock();
}

void periods_end(void)
{
    tracer_flush(false);
    table_lock();
    table_collect_counts();
    FOR_EACH_FAMILY(family)
        FOR_EACH_ROW(row, family)
            times_end_period(&row->times, row->launches);
    table_unlock();
}

void periods_begin_thinning(void)
{
    table_lock();
    if (!thinning.has_begun) {
        tags_note_bursts(true);
        table_collect_counts();
        thinning = (struct thinning){.has_begun = true, .began_at = all_launches()};
    }
    table_unlock();
}

void periods_note_departure(void)
{
    table_lock();
    table_collect_counts();
    thinning.left_at = all_launches();
    table_unlock();
}

void periods_settle(void)
{
    table_lock();
    table_collect_counts();
    for (size_t i = 0; thinning.has_begun && i < PROFILE_MAX_DEVICES; i++) {
        if (!table.devices[i])
            continue;
        struct timeline *timeline = &table.devices[i]->timeline;
        periods_scale_up(timeline, timeline->whole);
        memset(timeline->bursts, 0, sizeof timeline->bursts);
    }
    thinning = (struct thinning){0};
    tags_note_bursts(false);
    table_unlock();
}

void periods_restart(void)
{
    table_lock();
    thinning = (struct thinning){0};
    tags_note_bursts(false);
    table.run.flags &= ~(uint32_t)RUN_THINNED;
    table_unlock();
}

void periods_scale_up(const struct timeline *timeline, double sums[SUM_COUNT])
{
    double scale = thinning.traced_ns > 0 ? thinning.elapsed_ns / thinning.traced_ns : 1;

    /* A program runs faster once CUPTI has left, so its launches are a better measure than time. */
    if (thinning.left_at > thinning.began_at)
        scale = (double)(all_launches() - thinning.began_at) /
                (double)(thinning.left_at - thinning.began_at);
    for (enum device_sum sum = 0; sum < SUM_COUNT; sum++)
        sums[sum] = timeline->whole[sum] + timeline->bursts[sum] * scale;
}

uint64_t periods_untraced_cost_ns(void)
{
    double cost_ns = 0;

    if (!(table.run.flags & RUN_THINNED) || !table.run.parked_for)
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
