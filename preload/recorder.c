#include "preload/recorder.h"

#include "preload/cupti/tags.h"
#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/message.h"
#include "preload/host/process.h"
#include "preload/output/output.h"
#include "preload/sampling/gate.h"
#include "preload/sampling/sampler.h"
#include "preload/table/kernels.h"
#include "preload/visit/visit.h"
#include "preload/watch/watch.h"
#include "preload/worker.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

_Atomic(enum recorder_state) recorder_state;

static uint64_t loaded_ns;
static _Atomic uint64_t resume_at_ns; /* When a delay ends; 0 if none is running. */
static atomic_int started_in;         /* The process whose recording has started. */
static bool resumed_by_api;

__attribute__((constructor)) static void loaded(void)
{
    int saved_errno = errno;

    if (!loaded_ns)
        loaded_ns = clock_now_ns();
    process_note_start();
    errno = saved_errno;
}

/* CUDA does not survive a fork, so the child has nothing to record, and must not write. */
static void forked(void)
{
    recorder_state = RECORDER_OFF;
    calls_release();
    table_unlock();
}

static void attach(void)
{
    uint64_t began_ns = clock_now_ns();

    loaded(); /* Another library's constructor may use CUDA before the recorder's has run. */
    config_load();
    if (config.mode == MODE_OFF) {
        recorder_state = RECORDER_OFF;
        return;
    }
    pthread_atfork(table_lock, table_unlock, forked);
    driver_load();
    gate_lock();
    visit_prepare();
    kernels_before_loading = visit_for_code;
    table.run.setup_ns = clock_now_ns() - began_ns;
    gate_unlock();
    recorder_state = RECORDER_ATTACHED;
}

bool recorder_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (recorder_state == RECORDER_DORMANT) {
        int saved_errno = errno;
        recorder_depth++;
        pthread_once(&once, attach);
        recorder_depth--;
        errno = saved_errno;
    }
    return recorder_state != RECORDER_OFF;
}

/* A signal handler may call exit() while its thread holds the table. The last snapshot then stands.
 */
static bool can_finish(void)
{
    if (started_in != getpid())
        return false;
    if (recorder_depth == 0)
        return true;
    if (!table_try_lock(200 * MILLISECONDS))
        return false;
    table_unlock();
    return true;
}

static void drain(void)
{
    if (can_finish())
        worker_finish();
}

void recorder_drain_before_libraries(void)
{
    if (started_in)
        atexit(drain);
}

/* This runs after the program's own exit handlers, whose launches are therefore counted. */
__attribute__((destructor)) static void unloading(void)
{
    if (!can_finish())
        return;
    recorder_depth++;
    bool has_read_all = worker_finish();
    recorder_state = RECORDER_OFF;
    output_finish(has_read_all);
}

/* Under the gate's lock. */
static void record_from_now(void)
{
    resume_at_ns = 0;
    process_use.may_be_blocked |= recorder_state == RECORDER_PAUSED;
    visit_suspend(SUSPENDED_BY_PAUSE, false);
    visit_demand_trace();
    recorder_state = RECORDER_RECORDING;
}

static void start(void)
{
    bool waits = !resumed_by_api && (config.start_by_api || config.delay_seconds > 0);

    started_in = getpid();
    process_use.has_ranks = process_rank().count > 1;
    message_degraded(table.run.timing_reason,
                     table.run.timing_reason == REASON_NO_CUPTI ? config.cupti : NULL);
    output_start();
    worker_start();
    recorder_drain_before_libraries();
    if (!waits) {
        record_from_now();
        return;
    }
    if (!config.start_by_api)
        resume_at_ns = loaded_ns + (uint64_t)(config.delay_seconds * (double)SECONDS);
    table_lock();
    table.run.flags |= RUN_NARROWED;
    table_unlock();
    recorder_state = RECORDER_PAUSED;
}

static bool delay_is_over(void)
{
    uint64_t at_ns = resume_at_ns;

    return at_ns && clock_now_ns() >= at_ns;
}

bool recorder_admits_slowly(void)
{
    if (!recorder_attach() || (recorder_state == RECORDER_PAUSED && !delay_is_over()))
        return false;
    gate_lock();
    if (recorder_state == RECORDER_ATTACHED)
        start();
    if (recorder_state == RECORDER_PAUSED && delay_is_over())
        record_from_now();
    gate_unlock();
    return recorder_state == RECORDER_RECORDING;
}

void recorder_resume(void)
{
    if (!recorder_attach())
        return;
    gate_lock();
    if (!resumed_by_api) {
        tracer_flush(false);
        watch_release(NULL);
        table_lock();
        tags_ignore_all();
        table_restart();
        table.run.flags |= RUN_NARROWED;
        table_unlock();
        visit_restart();
    }
    resumed_by_api = true;
    if (recorder_state == RECORDER_ATTACHED)
        start();
    record_from_now();
    gate_unlock();
}

void recorder_pause(void)
{
    if (recorder_state != RECORDER_RECORDING)
        return;
    gate_lock();
    recorder_state = RECORDER_PAUSED;
    visit_suspend(SUSPENDED_BY_PAUSE, true);
    table_lock();
    table.run.flags |= RUN_NARROWED;
    table_unlock();
    sampler_let_pass(NULL);
}
