#include "preload/output/output.h"

#include "preload/host/clock.h"
#include "preload/host/message.h"
#include "preload/host/process.h"
#include "preload/output/reporter.h"
#include "preload/output/store.h"
#include "preload/output/writer.h"
#include "preload/table/table.h"
#include "preload/table/threads.h"

#include <pthread.h>

#define FIRST_INTERVAL_NS (50 * MILLISECONDS)
#define INTERVAL_NS (800 * MILLISECONDS)
#define FINISH_PATIENCE_NS (10 * SECONDS) /* For a snapshot on a slow disk. */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool finished;
static uint64_t saved_changes;

static void save_snapshot(void)
{
    struct profile_builder profile = {0};

    table_lock();
    table_collect_counts();
    uint64_t changes = table.changes;
    table_unlock();
    if (!finished && changes != saved_changes && writer_build(&profile, false) &&
        store_save(&profile))
        saved_changes = changes;
    free(profile.bytes);
}

static void *keep_saving(void *unused)
{
    for (uint64_t interval_ns = FIRST_INTERVAL_NS; true;) {
        pthread_mutex_lock(&lock);
        save_snapshot();
        pthread_mutex_unlock(&lock);
        clock_sleep(interval_ns);
        interval_ns = 2 * interval_ns < INTERVAL_NS ? 2 * interval_ns : INTERVAL_NS;
    }
    return unused;
}

void output_start(void)
{
    pthread_t thread;

    writer_start();
    if (process_start_helper(&thread, keep_saving))
        pthread_detach(thread);
}

void output_finish(void)
{
    struct profile_builder profile = {0};

    if (!clock_lock_within(&lock, FINISH_PATIENCE_NS))
        return;
    finished = true;
    if (writer_build(&profile, true))
        reporter_run(store_save(&profile), &profile);
    else
        message_warn("out of memory for the last profile. The one from a second ago stays, and "
                     "'roofprobe report' opens it.");
    pthread_mutex_unlock(&lock);
    free(profile.bytes);
}
