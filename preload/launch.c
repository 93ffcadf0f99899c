#include "preload/launch.h"

#include "preload/cupti/tags.h"
#include "preload/host/process.h"
#include "preload/recorder.h"
#include "preload/sampling/gate.h"
#include "preload/table/kernels.h"
#include "preload/watch/watch.h"

#include <errno.h>

bool launch_is_captured(CUstream stream)
{
    CUstreamCaptureStatus status;

    return PEEK(process_use.captures) &&
           driver.stream_is_capturing(stream, &status) == CUDA_SUCCESS &&
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

static void pass_gate(struct launch *launch)
{
    struct sample *sample = &launch->sample;
    struct row *row = sample->row;

    sample->action = ACTION_LAUNCH;
    if (launch->repeated)
        sample->row = NULL;
    if ((sample->row && PEEK(row->attention)) || !gate_pass(sample->thread)) {
        launch->slot = NULL;
        sampler_begin(sample);
    }
    sample->row = row;
    if (!row || (sample->action != ACTION_LAUNCH && sample->action != ACTION_TRIAL))
        return;
    launching.row = row;
    if (sample->action == ACTION_LAUNCH && kernel_may_wait(row_kernel(row)) &&
        !PEEK(process_use.may_be_blocked))
        process_use.may_be_blocked = true;
}

void launch_begin(struct launch *launch, CUfunction handle, const struct launch_shape *shape,
                  struct arguments arguments, CUstream stream)
{
    struct sample *sample = &launch->sample;

    launch->saved_errno = errno;
    launch->entered =
        recorder_depth++ == 0 && recorder_admits() && (sample->thread = thread_self());
    if (!launch->entered)
        return;
    const struct place *place =
        handle && !launch_is_captured(stream) ? thread_find_place(sample->thread, stream) : NULL;
    struct row_slot *slot =
        place ? thread_find_row(sample->thread, handle, *place, shape, arguments) : NULL;
    launch->slot = slot;
    launch->timing = NULL;
    sample->row = slot ? slot->row : NULL;
    if (sample->row) {
        sample->place = *place;
        sample->stream = stream;
        sample->arguments = arguments;
    }
    POKE(sample->thread->launched_on, stream);
    pass_gate(launch);
    if (slot && watch_draws(sample->thread, PEEK(slot->row->timing_threshold)) &&
        sample->action == ACTION_LAUNCH)
        launch->timing = watch_begin(sample->thread, slot, sample->place, stream);
    errno = launch->saved_errno;
}

void launch_begin_node(struct launch *launch, struct row *row, struct place place,
                       struct arguments arguments, CUstream stream)
{
    recorder_depth++;
    launch->entered = launch->in_graph = true;
    launch->sample = (struct sample){.thread = thread_self(),
                                     .row = row_current(row),
                                     .place = place,
                                     .stream = stream,
                                     .arguments = arguments};
    pass_gate(launch);
}

static void count(const struct launch *launch)
{
    struct row *row = launch->sample.row;

    thread_note_launch(launch->sample.thread, row);
    if (launch->slot) {
        POKE(launch->slot->launches, PEEK(launch->slot->launches) + 1);
        return;
    }
    table_lock();
    row_count(row, thread_range, 1, launch->in_graph);
    if (launch->in_graph && launch->sample.action != ACTION_LAUNCH)
        row_current(row)->flags |= ROW_UNROLLED;
    table_unlock();
}

/* A sampled launch is synchronous, so it can report errors that a plain one would not. */
static bool should_repeat(struct launch *launch, CUresult *result)
{
    if (driver_is_fault(*result)) {
        *result = CUDA_SUCCESS; /* The error is sticky: the program's next call gets it. */
        table_lock();
        table.run.flags |= RUN_GPU_FAULT;
        table_unlock();
    }
    /* After an unknown error the kernel may have run. */
    launch->repeated = *result != CUDA_SUCCESS && *result != CUDA_ERROR_UNKNOWN;
    return launch->repeated;
}

bool launch_end(struct launch *launch, CUresult *result)
{
    struct sample *sample = &launch->sample;
    bool repeat = false;

    if (launch->entered) {
        launch->saved_errno = errno;
        launching.row = NULL;
        if (launch->timing)
            watch_end(launch->timing, sample->thread, sample->stream, *result == CUDA_SUCCESS);
        if (sample->action == ACTION_LAUNCH) {
            gate_leave(sample->thread);
        } else {
            sampler_end(sample, *result);
            repeat = sample->action != ACTION_TRIAL && sample->action != ACTION_BYPASS &&
                     should_repeat(launch, result);
        }
        if (*result == CUDA_SUCCESS && sample->row)
            count(launch);
        errno = launch->saved_errno;
    }
    recorder_depth--;
    return repeat;
}
