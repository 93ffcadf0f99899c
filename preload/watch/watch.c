#include "preload/watch/watch.h"

#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/process.h"
#include "preload/watch/share.h"
#include "preload/watch/timings.h"

/* What a timed launch costs the host or the GPU, and the least that any launch takes of either. */
#define TIMING_COST_NS 6000.0
#define LAUNCH_NS 3000.0
/* A first timing that said too little is taken again, so often. */
#define MAX_LOST_TIMINGS 4
/* For a row whose first readings are still to come. */
#define ASSUMED_DURATION_NS 30000.0

bool watch_is_timing(void)
{
    /* A launch that blocks until its kernel has ended says nothing of when the kernel began. */
    return !tracer_is_attached() && !PEEK(process_use.captures) && !config.launches_block;
}

bool watch_owes_timing(const struct row *row)
{
    return row->event_timings < FIRST_TIMINGS && row->times.timed < FIRST_TIMINGS;
}

double watch_share(uint64_t launches, double duration_ns, double cost_ns)
{
    const struct share_facts facts = {launches, duration_ns, cost_ns, config.overhead_percent};

    return config.time_all ? 1 : share_to_time(facts);
}

/* Under the table lock. */
static void set_threshold(struct row *row, uint64_t launches)
{
    double duration_ns = row->times.timed ? row->times.typical_ns : ASSUMED_DURATION_NS;
    double share =
        watch_share(launches, duration_ns > LAUNCH_NS ? duration_ns : LAUNCH_NS, TIMING_COST_NS);

    POKE(row->timing_threshold, watch_owes_timing(row) ? 0 : share_threshold(share));
}

struct timing *watch_begin(struct thread *thread, const struct row_slot *slot, struct place place,
                           CUstream stream)
{
    if (!watch_is_timing())
        return NULL;
    table_lock();
    struct row *row = row_current(slot->row);
    uint64_t launches = row->launches + PEEK(slot->launches) - slot->harvested;
    /* A threshold of 0 lets every draw pass, so a launch that is owed nothing draws again. */
    bool is_chosen = PEEK(row->timing_threshold) || watch_owes_timing(row);
    row->event_timings += watch_owes_timing(row);
    set_threshold(row, launches);
    is_chosen = is_chosen || watch_draws(thread, PEEK(row->timing_threshold));
    table.run.events_ns += is_chosen ? (uint64_t)TIMING_COST_NS : 0;
    uint64_t beside = threads_beside(thread, stream);
    table_unlock();
    if (!is_chosen)
        return NULL;

    struct timing *timing = timing_open(place.context, 2);
    if (!timing)
        return NULL;
    timing->launches_beside = beside;
    timing->marks[0].row = row;
    timing->marks[0].earlier_launches = launches;
    uint64_t recording_ns = clock_now_ns();
    if (driver.event_record(timing->marks[0].event, stream) != CUDA_SUCCESS) {
        timing_close(timing, false);
        return NULL;
    }
    timing->began_ns = clock_now_ns();
    timing->reading.record_calls_ns = (double)(timing->began_ns - recording_ns);
    return timing;
}

void watch_end(struct timing *timing, const struct thread *thread, CUstream stream, bool launched)
{
    uint64_t launched_ns = clock_now_ns();
    bool is_queued =
        launched && driver.event_record(timing->marks[1].event, stream) == CUDA_SUCCESS;

    timing->reading.launch_call_ns = (double)(launched_ns - timing->began_ns);
    timing->reading.record_calls_ns += (double)(clock_now_ns() - launched_ns);
    if (is_queued && driver.event_query(timing->marks[0].event) != CUDA_ERROR_NOT_READY)
        timing->reading.kind = READING_IDLE;
    /* Another thread's kernel may lie between the two events. */
    table_lock();
    uint64_t beside = threads_beside(thread, stream);
    table_unlock();
    timing->reading.is_shared = beside == UINT64_MAX || beside != timing->launches_beside;
    timing_close(timing, is_queued);
}

static void add_time(const struct mark *mark, struct reading reading)
{
    table_lock();
    struct row *row = row_current(mark->row);
    uint64_t duration_ns = reading_duration_ns(reading, row->times.timed == 0);
    if (duration_ns) {
        times_add_reading(&row->times, duration_ns, mark->earlier_launches);
        row->family->untidy = true;
        table.changes++;
    } else if (row->event_timings && row->lost_timings < MAX_LOST_TIMINGS) {
        row->event_timings--;
        row->lost_timings++;
    }
    set_threshold(row, row->launches);
    table_unlock();
}

static void read_timing(const struct timing *timing)
{
    struct reading reading = timing->reading;

    for (const struct mark *mark = timing->marks; mark + 1 < timing->marks + timing->count;
         mark++) {
        float elapsed_ms = 0;
        if (!mark->row)
            continue;
        CUresult result = driver.event_elapsed(&elapsed_ms, mark[0].event, mark[1].event);
        reading.elapsed_ns = (double)elapsed_ms * (double)MILLISECONDS;
        if (result == CUDA_SUCCESS && elapsed_ms > 0)
            add_time(mark, reading);
    }
}

void watch_collect(void)
{
    struct timing *timing = process_use.captures ? NULL : timings_take_finished();

    if (!timing)
        return;
    table_lock();
    table_collect_counts();
    table_unlock();
    for (struct timing *next; timing; timing = next) {
        CUcontext pushed;
        bool is_current = driver.context_push(timing->context) == CUDA_SUCCESS;
        next = timing->next;
        read_timing(timing);
        timing_release(timing);
        if (is_current)
            driver.context_pop(&pushed);
    }
}

void watch_release(CUcontext context)
{
    watch_collect();
    timings_destroy(context);
}
