/* Times a launch by an event before it and one after it. */
#include "preload/watch/watch.h"

/* The least that any launch takes of the host or the GPU. */
#define LAUNCH_NS 3000.0
/* A first timing that said too little is taken again, so often. */
#define MAX_LOST_TIMINGS 4
/* For a row whose first readings are still to come. */
#define ASSUMED_DURATION_NS 30000.0

bool watch_is_timing(const struct watch *watch)
{
    /* A launch that blocks until its kernel has ended says nothing of when the kernel began. */
    return !watch->is_superseded && !PEEK(watch->hazards.captures) && !config.launches_block;
}

bool watch_owes_timing(struct watch *watch, const struct row_facts *row, bool begins)
{
    struct row_timings *timings = &watch->rows[row->row->number];
    bool is_owed = timings->begun < FIRST_TIMINGS && row->timed_launches < FIRST_TIMINGS;

    if (is_owed && begins)
        timings->begun++;
    return is_owed;
}

uint32_t watch_threshold(uint64_t launches, double duration_ns, double cost_ns)
{
    const struct share_facts facts = {launches, duration_ns, cost_ns, config.overhead_percent};

    return share_threshold(config.time_all ? 1 : share_to_time(facts));
}

double watch_expected_ns(const struct watch *watch, const struct row_facts *row)
{
    double shortest_ns = watch->rows[row->row->number].shortest_ns;

    if (row->timed_launches)
        return row->typical_ns;
    return shortest_ns > 0 ? shortest_ns : ASSUMED_DURATION_NS;
}

static uint32_t set_threshold(struct watch *watch, const struct row_facts *row)
{
    double duration_ns = watch_expected_ns(watch, row);
    uint32_t threshold = watch_threshold(
        row->launches, duration_ns > LAUNCH_NS ? duration_ns : LAUNCH_NS, EVENTS_COST_NS);

    if (watch_owes_timing(watch, row, false))
        threshold = 0;
    row->row->timing_threshold = threshold;
    return threshold;
}

struct timing *watch_begin(struct watch *watch, struct thread *thread, const struct row_slot *slot,
                           struct place place, CUstream stream)
{
    if (!watch_is_timing(watch))
        return NULL;
    KEEP_ERRNO;
    struct row_facts row = table_row_facts(slot->row, slot);
    /* A threshold of 0 lets every draw pass, so a launch that is owed nothing draws again. */
    bool is_chosen = watch_owes_timing(watch, &row, true) || row.row->timing_threshold;
    if (!thread_draws(thread, set_threshold(watch, &row)) && !is_chosen)
        return NULL;
    struct timing *timing = timing_open(&watch->timings, place.context, 2);
    if (!timing)
        return NULL;
    tallies.events_ns += (uint64_t)EVENTS_COST_NS;
    timing->launches_on_stream = gate_launches_beside(&stream);
    timing->launches_anywhere = gate_launches_beside(NULL);
    timing->marks[0].row = row.row;
    timing->marks[0].earlier_launches = row.launches;
    uint64_t recording_ns = clock_now_ns();
    if (driver.event_record(timing->marks[0].event, stream) != CUDA_SUCCESS) {
        timing_close(&watch->timings, timing, false);
        return NULL;
    }
    timing->began_ns = clock_now_ns();
    timing->reading.record_calls_ns = (double)(timing->began_ns - recording_ns);
    return timing;
}

static bool others_launched(const CUstream *stream, uint64_t launches_before)
{
    return launches_before == UINT64_MAX || gate_launches_beside(stream) != launches_before;
}

void watch_end(struct watch *watch, struct timing *timing, CUstream stream, bool launched)
{
    KEEP_ERRNO;
    uint64_t launched_ns = clock_now_ns();
    bool is_queued =
        launched && driver.event_record(timing->marks[1].event, stream) == CUDA_SUCCESS;

    timing->reading.launch_call_ns = (double)(launched_ns - timing->began_ns);
    timing->reading.record_calls_ns += (double)(clock_now_ns() - launched_ns);
    if (is_queued && driver.event_query(timing->marks[0].event) != CUDA_ERROR_NOT_READY)
        timing->reading.kind = READING_IDLE;
    timing->reading.is_shared = others_launched(&stream, timing->launches_on_stream);
    timing->reading.is_contended = others_launched(NULL, timing->launches_anywhere);
    timing_close(&watch->timings, timing, is_queued);
}

static void add_time(struct watch *watch, const struct mark *mark, struct reading reading)
{
    struct row_facts row = table_row_facts(mark->row, NULL);
    struct row_timings *timings = &watch->rows[row.row->number];
    double shortest_ns = reading_bound_ns(reading);

    if (timings->shortest_ns > 0 && timings->shortest_ns < shortest_ns)
        shortest_ns = timings->shortest_ns;
    if (row.timed_launches && row.typical_ns < shortest_ns)
        shortest_ns = row.typical_ns;
    timings->shortest_ns = (float)shortest_ns;
    uint64_t duration_ns = reading_duration_ns(reading, row.timed_launches == 0, shortest_ns);
    if (duration_ns) {
        row = table_add_reading(row.row, duration_ns, mark->earlier_launches);
    } else if (timings->begun && timings->lost < MAX_LOST_TIMINGS) {
        timings->begun--;
        timings->lost++;
    }
    set_threshold(watch, &row);
}

static void read_timing(struct watch *watch, const struct timing *timing)
{
    struct reading reading = timing->reading;

    for (const struct mark *mark = timing->marks; mark + 1 < timing->marks + timing->count;
         mark++) {
        float elapsed_ms = 0;
        if (!mark->row && !timing->pause)
            continue;
        CUresult result = driver.event_elapsed(&elapsed_ms, mark[0].event, mark[1].event);
        reading.elapsed_ns = (double)elapsed_ms * (double)MILLISECONDS;
        if (result != CUDA_SUCCESS || !(reading.elapsed_ns > timing->own_ns))
            continue;
        if (timing->pause)
            timers_add_pause(&watch->timers, timing->pause, reading.elapsed_ns - timing->own_ns);
        else
            add_time(watch, mark, reading);
    }
    if (timing->graph)
        graphs_note_reading(watch, timing->graph);
}

void watch_collect(struct watch *watch)
{
    struct timing *timing = watch->hazards.captures ? NULL : timings_take_finished(&watch->timings);

    if (timing)
        table_collect();
    for (struct timing *next; timing; timing = next) {
        IN_CONTEXT(current, timing->context);
        next = timing->next;
        read_timing(watch, timing);
        timing_release(&watch->timings, timing);
    }
}

void watch_release(struct watch *watch, CUcontext context)
{
    watch_collect(watch);
    timings_destroy(&watch->timings, context);
}

void watch_restart(struct watch *watch)
{
    watch_release(watch, NULL);
    graphs_restart(watch);
    for (size_t i = 0; i < PROFILE_MAX_ROWS; i++)
        watch->rows[i].begun = 0;
}
