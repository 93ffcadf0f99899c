/* The path of one kernel launch: find its row, pass the gate, count it. Slow paths keep errno. */
#include "preload/recorder/recorder.h"

#define LEAST_SHOWN_DELAY_NS (20 * MICROSECONDS)

SELDOM void launch_decide(struct sample *sample)
{
    KEEP_ERRNO;

    gate_lock(GATE_FOREVER);
    if (sample->row || sample->graph)
        sample->timers = timers_around(&recorder.watch.timers, sample->place, sample->stream);
    visit_begin_launch(recorder.visit, sample);
    recorder_drain_before_libraries();
    if (sample->action == ACTION_LAUNCH || sample->action == ACTION_UNROLL)
        gate_unlock();
}

SELDOM void launch_end_sample(const struct sample *sample, CUresult result)
{
    KEEP_ERRNO;

    visit_end_sample(recorder.visit, sample, result);
    gate_unlock();
}

SELDOM void delay_begin(struct delay *delay, struct place place, CUstream stream)
{
    if (delay->began_ns)
        return;
    KEEP_ERRNO;
    delay->began_ns = clock_now_ns();
    delay->pause = timers_begin_pause(&recorder.watch, place, stream);
}

SELDOM void delay_end(struct delay *delay, CUstream stream, double own_ns)
{
    KEEP_ERRNO;
    uint64_t now_ns = clock_now_ns();

    if (delay->pause)
        timers_end_pause(&recorder.watch, delay->pause, stream, own_ns);
    if (now_ns > delay->began_ns + LEAST_SHOWN_DELAY_NS)
        table_add_span(SUBJECT_RECORDER, delay->began_ns, now_ns, PROFILE_NONE);
    delay->began_ns = 0;
}

SELDOM static void sample_caller(struct launch *launch)
{
    KEEP_ERRNO;
    struct sample *sample = &launch->sample;
    bool is_first = !sample->row->has_caller && !row_shapes(sample->row)->keep_changing;
    uint64_t launches = table_row_turn(sample->row, launch->slot);

    if (!launches)
        return;
    delay_begin(&launch->delay, sample->place, sample->stream);
    sample->row->has_caller = true;
    table_add_caller(SUBJECT_ROW, sample->row, callers_sample(&recorder.watch, is_first), launches);
}

static bool is_under_counters(const struct sample *sample)
{
    return sample->action != ACTION_LAUNCH && sample->action != ACTION_BYPASS;
}

/* The trace would show in a time that the program is taking. */
static bool must_spare_timers(const struct row *row)
{
    return row->has_many_blocks && PEEK(recorder.watch.timers.open) &&
           PEEK(recorder.watch.is_superseded);
}

static void pass_gate(struct launch *launch)
{
    struct sample *sample = &launch->sample;
    struct row *row = sample->row;

    sample->action = ACTION_LAUNCH;
    if (gate.stops_launches ||
        (row && !launch->repeated && (PEEK(row->needs_decision) || must_spare_timers(row)))) {
        if (launch->slot)
            launch->threads = launch->slot->threads;
        launch->slot = NULL;
        sample->graph = NULL;
        sample->row = launch->repeated ? NULL : row;
        if (row)
            delay_begin(&launch->delay, sample->place, sample->stream);
        launch_decide(sample);
        sample->row = row;
    }
    if (launch->delay.began_ns && !is_under_counters(sample))
        delay_end(&launch->delay, sample->stream, 0);
    gate_note_stream(sample->stream);
    if (!row || sample->action != ACTION_LAUNCH)
        return;
    launching.row = row;
    if (row->may_wait && !PEEK(recorder.watch.hazards.may_be_blocked))
        recorder.watch.hazards.may_be_blocked = true;
}

SELDOM static struct shape_slot *add_shape(struct launch *launch, CUfunction handle,
                                           struct place place, const struct launch_shape *shape,
                                           struct arguments arguments)
{
    KEEP_ERRNO;

    delay_begin(&launch->delay, place, launch->sample.stream);
    if (watch_may_load(&recorder.watch, handle))
        recorder_expect_code();
    return thread_add_shape(&recorder.watch, launch->thread, handle, place, shape, arguments);
}

struct row_slot *launch_find_row(struct launch *launch, CUfunction handle, struct place place,
                                 const struct launch_shape *shape, struct arguments arguments)
{
    struct thread *thread = launch->thread;
    struct shape_slot *known = thread_find_shape(&recorder.watch, thread, handle, place, shape);

    if (!known && !(known = add_shape(launch, handle, place, shape, arguments)))
        return NULL;
    return thread_find_row(thread, known, arguments);
}

void launch_begin(struct launch *launch, CUfunction handle, const struct launch_shape *shape,
                  struct arguments arguments, CUstream stream)
{
    struct watch *watch = &recorder.watch;
    struct sample *sample = &launch->sample;
    struct thread *thread = recorder_depth++ == 0 && recorder_admits() ? thread_self() : NULL;

    if ((launch->thread = thread)) {
        launch->captured = handle && watch_is_captured(watch, stream) ? shape : NULL;
        launch->delay.began_ns = 0;
        sample->stream = stream;
        const struct place *place =
            handle && !launch->captured ? thread_find_place(watch, thread, stream) : NULL;
        struct row_slot *slot =
            place ? launch_find_row(launch, handle, *place, shape, arguments) : NULL;
        launch->slot = slot;
        launch->timing = NULL;
        sample->row = slot ? slot->row : NULL;
        if (slot) {
            sample->place = *place;
            sample->arguments = arguments;
            if (PEEK(slot->launches) >= slot->caller_turn && !launch->repeated)
                sample_caller(launch);
        }
        pass_gate(launch);
        if (slot && thread_draws(thread, PEEK(slot->row->timing_threshold)) &&
            sample->action == ACTION_LAUNCH && !PEEK(watch->is_superseded))
            launch->timing = watch_begin(watch, thread, slot, sample->place, stream);
    }
}

void launch_begin_node(struct launch *launch, struct sample node, uint32_t stack)
{
    if (!launch->repeated)
        table_add_caller(SUBJECT_ROW, node.row, stack, 1);
    recorder_depth++;
    launch->thread = thread_self();
    launch->in_graph = true;
    launch->sample = node;
    pass_gate(launch);
}

/* A sampled launch is synchronous, so it can report errors that a plain one would not. */
static bool should_repeat(CUresult *result)
{
    if (driver_is_fault(*result)) {
        *result = CUDA_SUCCESS; /* The error is sticky: the program's next call gets it. */
        tallies.flags |= RUN_GPU_FAULT;
    }
    /* After an unknown error the kernel may have run. */
    return *result != CUDA_SUCCESS && *result != CUDA_ERROR_UNKNOWN;
}

/* A row has been timed before it is sampled among timers, unless that is by a replay. */
SELDOM static void end_delay_after(struct launch *launch, CUresult result)
{
    const struct sample *sample = &launch->sample;

    delay_end(&launch->delay, sample->stream,
              sample->row && result == CUDA_SUCCESS ? table_row_facts(sample->row, NULL).duration_ns
                                                    : 0);
}

SELDOM static void note_captured(const struct launch *launch)
{
    KEEP_ERRNO;

    captures_note(&recorder.watch, launch->sample.stream, launch->captured);
}

bool launch_end(struct launch *launch, CUresult *result)
{
    const struct sample *sample = &launch->sample;

    launch->repeated = false;
    if (launch->thread) {
        launching.row = NULL;
        if (launch->timing)
            watch_end(&recorder.watch, launch->timing, sample->stream, *result == CUDA_SUCCESS);
        if (sample->action != ACTION_LAUNCH) {
            launch_end_sample(sample, *result);
            launch->repeated = is_under_counters(sample) && should_repeat(result);
        }
        if (launch->delay.began_ns)
            end_delay_after(launch, *result);
        if (launch->captured && *result == CUDA_SUCCESS)
            note_captured(launch);
    }
    if (launch->thread && *result == CUDA_SUCCESS && !launch->in_graph)
        calls_count_kernel();
    if (launch->thread && *result == CUDA_SUCCESS && sample->row) {
        thread_note_launch(launch->thread, sample->row);
        if (launch->slot)
            POKE(launch->slot->launches, PEEK(launch->slot->launches) + 1);
        else
            table_count(sample->row, thread_range, launch->threads, launch->in_graph,
                        launch->in_graph && sample->action != ACTION_LAUNCH ? ROW_UNROLLED : 0);
    }
    recorder_depth--;
    return launch->repeated;
}
