#include "preload/worker.h"

#include "preload/cupti/guest.h"
#include "preload/cupti/tracer.h"
#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/process.h"
#include "preload/interpose/route.h"
#include "preload/sampling/counters.h"
#include "preload/sampling/gate.h"
#include "preload/sampling/give_way.h"
#include "preload/sampling/hold.h"
#include "preload/sampling/idle.h"
#include "preload/sampling/ranking.h"
#include "preload/sampling/window.h"
#include "preload/visit/visit.h"
#include "preload/watch/watch.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

#define TICK_NS (20 * MILLISECONDS)
#define RANKING_NS (200 * MILLISECONDS)
#define FINISH_PATIENCE_NS (4 * SECONDS)

static bool running;
static atomic_bool has_read_all;
static uint64_t next_ranking_ns; /* At the earliest. */
static sem_t finish_asked;
static sem_t finished;

static bool wait_for(sem_t *semaphore, uint64_t patience_ns)
{
    uint64_t end_ns = clock_now_ns() + patience_ns;
    const struct timespec deadline = clock_timespec(clock_read_ns(CLOCK_REALTIME) + patience_ns);

    while (sem_timedwait(semaphore, &deadline) != 0)
        if (errno != EINTR || clock_now_ns() > end_ns)
            return false;
    return true;
}

/* Also as soon as the program turns steady, since a short one has few steps left by then. */
static bool ranking_is_due(uint64_t now_ns)
{
    static bool was_steady;

    table_lock();
    table_collect_counts();
    bool steady = ranking_is_steady(now_ns);
    table_unlock();
    bool due = now_ns >= next_ranking_ns + (steady && !was_steady ? 0 : RANKING_NS);
    was_steady = steady && (due || was_steady);
    return due;
}

/* The wall clock also counts other threads' turns, and a sandbox's CPU clock jumps by 10 ms. */
static uint64_t timed_ranking(uint64_t now_ns)
{
    uint64_t wall_ns = clock_now_ns();
    uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

    ranking_update(now_ns, false);
    cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    wall_ns = clock_now_ns() - wall_ns;
    return cpu_ns < wall_ns ? cpu_ns : wall_ns;
}

static void tick(uint64_t now_ns)
{
    guest_tick(now_ns);
    visit_tick(now_ns);
    watch_collect();
    if (process_use.captures || guest_is_tracing())
        return;
    window_tick(now_ns, visit_is_overdue());
    tracer_flush(false);
    if (config.mode == MODE_TIME || !ranking_is_due(now_ns))
        return;
    table_lock();
    uint64_t took_ns = timed_ranking(now_ns);
    table_unlock();
    /* With very many rows, it holds the lock for at most a hundredth of the time. */
    next_ranking_ns = now_ns + 100 * took_ns;
}

static bool finish(void)
{
    if (!gate_try_lock(SECONDS))
        return false;
    give_way_ask(clock_now_ns());
    window_close();
    idle_wait_for_last();
    watch_collect();
    window_release();
    counters_finish();
    visit_suspend(SUSPENDED_BY_EXIT, true);
    if (!guest_is_tracing())
        tracer_flush(true);
    give_way_done();
    gate_unlock();
    return true;
}

static void *work(void *unused)
{
    recorder_depth = 1;
    while (!wait_for(&finish_asked, TICK_NS)) {
        /* A stalled sample keeps the lock, and must keep neither the watchdog nor the profile. */
        if (gate_try_lock(TICK_NS)) {
            give_way_ask(clock_now_ns());
            tick(clock_now_ns());
            give_way_done();
            gate_unlock();
        }
        hold_watch(clock_now_ns());
    }
    has_read_all = finish();
    sem_post(&finished);
    return unused;
}

void worker_start(void)
{
    pthread_t thread;

    sem_init(&finish_asked, 0, 0);
    sem_init(&finished, 0, 0);
    running = process_start_helper(&thread, work);
    if (running)
        pthread_detach(thread);
}

bool worker_finish(void)
{
    static atomic_flag asked = ATOMIC_FLAG_INIT;

    if (atomic_flag_test_and_set(&asked))
        return has_read_all;
    if (running) {
        sem_post(&finish_asked);
        wait_for(&finished, FINISH_PATIENCE_NS);
    } else {
        recorder_depth++;
        has_read_all = finish();
        recorder_depth--;
    }
    return has_read_all;
}
