#include "preload/output/output.h"

#include "preload/host/clock.h"
#include "preload/host/config.h"
#include "preload/host/message.h"
#include "preload/host/process.h"
#include "preload/output/calibration.h"
#include "preload/output/reporter.h"
#include "preload/output/store.h"
#include "preload/output/writer.h"
#include "preload/table/table.h"

#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#define FIRST_INTERVAL_NS (50 * MILLISECONDS)
#define INTERVAL_NS (800 * MILLISECONDS)
#define FLUSH_PATIENCE_NS (2 * SECONDS)
#define FINISH_PATIENCE_NS (10 * SECONDS)
#define ALL_SAVES UINT_MAX

/* Signal handlers use this, so it has no lock. */
static struct {
    atomic_int pid; /* Of the process that has the thread. A child, even of vfork, has another. */
    sem_t wake;
    _Atomic(enum writer_kind) kind; /* Of the next save. */
    atomic_uint saves_begun;
    atomic_uint saves_ended;  /* ALL_SAVES after the last one. */
    atomic_uint overdue_save; /* The one that a flush has given up on. */
    atomic_uint reports_ended;
} saver;

static void save_snapshot(uint64_t *saved_changes)
{
    struct profile_builder profile = {0};

    table_lock();
    table_collect_counts();
    uint64_t changes = table.changes;
    table_unlock();
    if (changes == *saved_changes)
        return;
    calibration_load();
    if (writer_build(&profile, WRITER_SNAPSHOT) && store_save(&profile))
        *saved_changes = changes;
    free(profile.bytes);
}

static void save_and_report(void)
{
    struct profile_builder profile = {0};

    calibration_load();
    bool is_built = writer_build(&profile, saver.kind);
    const char *path = is_built ? store_save(&profile) : NULL;
    saver.saves_ended = ALL_SAVES;
    if (is_built)
        reporter_run(path, &profile);
    else
        message_warn("out of memory for the last profile. The one from a second ago stays, and "
                     "'roofprobe report' opens it.");
    free(profile.bytes);
    saver.reports_ended++;
}

static void *keep_saving(void *unused)
{
    uint64_t interval_ns = FIRST_INTERVAL_NS;
    uint64_t saved_changes = 0;

    while (saver.kind == WRITER_SNAPSHOT) {
        saver.saves_begun++;
        save_snapshot(&saved_changes);
        saver.saves_ended++;
        const struct timespec next = clock_timespec(clock_now_ns() + interval_ns);
        sem_clockwait(&saver.wake, CLOCK_MONOTONIC, &next);
        interval_ns = 2 * interval_ns < INTERVAL_NS ? 2 * interval_ns : INTERVAL_NS;
    }
    save_and_report();
    return unused;
}

void output_start(void)
{
    pthread_t thread;

    writer_start();
    sem_init(&saver.wake, 0, 0);
    if (!process_start_helper(&thread, keep_saving))
        return;
    pthread_detach(thread);
    saver.pid = getpid();
}

/* Sleeping is a cancellation point, and a thread that is ending the process must go on to do so. */
static bool wait_for(const atomic_uint *count, unsigned wanted, uint64_t patience_ns)
{
    uint64_t end_ns = clock_now_ns() + patience_ns;
    int cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    while (*count < wanted && clock_now_ns() < end_ns)
        clock_sleep(200 * MICROSECONDS);
    pthread_setcancelstate(cancel_state, NULL);
    return *count >= wanted;
}

/*
 * The save may need a lock that the caller held when a signal came. The snapshot before it then
 * stands. A search along the PATH calls exec many times, so a stalled save is waited for only once.
 */
void output_flush(void)
{
    if (saver.pid != getpid() || saver.overdue_save > saver.saves_ended)
        return;
    unsigned next_save = saver.saves_begun + 1;
    sem_post(&saver.wake);
    if (!wait_for(&saver.saves_ended, next_save, FLUSH_PATIENCE_NS))
        saver.overdue_save = saver.saves_begun;
}

void output_finish(bool is_complete)
{
    sigset_t child_ended;

    /* The program's own handler is not to hear of the reporter. It is exiting, so this stays. */
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &child_ended, NULL);
    saver.kind = is_complete ? WRITER_COMPLETE : WRITER_CUT_SHORT;
    sem_post(&saver.wake);
    if (!saver.pid) /* The thread could not be started. */
        save_and_report();
    else if (!wait_for(&saver.saves_ended, ALL_SAVES, FINISH_PATIENCE_NS))
        message_warn("'%.400s' does not answer; exiting without the last profile. Set "
                     "ROOFPROBE_OUTPUT to a folder on a local disk.",
                     config.output);
    else if (!wait_for(&saver.reports_ended, 1, FINISH_PATIENCE_NS))
        message_warn("the report takes too long; exiting without it. 'roofprobe report %.400s' "
                     "makes it later.",
                     config.output);
}
