#include "preload/table/table.h"

#include "preload/host/clock.h"
#include "preload/table/graphs.h"
#include "preload/table/ranges.h"
#include "preload/table/threads.h"

#include <pthread.h>

struct table table;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void table_lock(void)
{
    pthread_mutex_lock(&lock);
}

bool table_try_lock(uint64_t patience_ns)
{
    return clock_lock_within(&lock, patience_ns);
}

void table_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void table_collect_counts(void)
{
    threads_harvest();
    graphs_settle();
}

void table_restart(void)
{
    threads_harvest();
    graphs_restart();
    ranges_restart();
    FOR_EACH_FAMILY(family) {
        FOR_EACH_ROW(row, family) {
            row->launches = row->graph_launches = row->overlapped_launches = 0;
            row->ranked_launches = 0;
            row->times = (struct times){0};
            row->event_timings = 0;
            POKE(row->timing_threshold, 0);
            POKE(row->attention, true);
        }
    }
    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++) {
        if (table.devices[i]) {
            table.devices[i]->timeline = (struct timeline){0};
            table.devices[i]->facts.profiler_ns = 0;
        }
    }
    table.run.traced_launches = table.run.missed_launches = table.run.folded_launches = 0;
    table.changes++;
}
