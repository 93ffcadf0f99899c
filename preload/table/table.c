/* The lock, and the operations on all rows. */
#include "preload/table/internal.h"

struct tallies tallies;
struct table
    table; /* All zeros, which is an unlocked mutex too, so it takes no room in the file. */

static void lock(void)
{
    pthread_mutex_lock(&table.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&table.lock);
}

void table_survive_forks(void)
{
    pthread_atfork(lock, unlock, unlock);
}

bool table_is_reachable(uint64_t patience_ns)
{
    return clock_lock_within(&table.lock, patience_ns) && pthread_mutex_unlock(&table.lock) == 0;
}

struct row_facts table_row_facts(struct row *row, const struct row_slot *with)
{
    LOCKED(table.lock);
    struct row_facts facts = row_facts(row_current(row));

    facts.launches += with ? with->launches - with->collected : 0;
    return facts;
}

struct row_facts *table_all_rows(size_t *count)
{
    LOCKED(table.lock);
    struct row_facts *list = calloc(table.rows_made - table.rows_retired + 1, sizeof *list);

    *count = 0;
    counts_collect();
    FOR_EACH_FAMILY(family) {
        splitting_tidy(family);
        FOR_EACH_ROW(row, family)
            if (list)
                list[(*count)++] = row_facts(row);
    }
    return list;
}

struct row_facts table_add_reading(struct row *row, uint64_t duration_ns, uint64_t earlier_launches)
{
    LOCKED(table.lock);
    times_add_reading(&row_current(row)->times, duration_ns, earlier_launches);
    row->family->untidy = true;
    table.changes++;
    return row_facts(row_current(row));
}

void table_end_period(void)
{
    LOCKED(table.lock);
    counts_collect();
    FOR_EACH_FAMILY(family)
        FOR_EACH_ROW(row, family)
            times_end_period(&row->times, row->launches);
}

void table_restart(void)
{
    LOCKED(table.lock);
    counts_collect();
    tags_ignore_all();
    FOR_EACH_FAMILY(family) {
        FOR_EACH_ROW(row, family) {
            row->launches = row->graph_launches = row->overlapped_launches = 0;
            row->times = (struct times){0};
            row->turns = (struct caller_turns){0};
            row->folded_threads = 0;
            row->first_ns = 0;
            row->timing_threshold = 0;
            row->needs_decision = true;
        }
    }
    for (struct graph_totals *totals = table.graph_totals; totals; totals = totals->next)
        totals->record.launches = totals->record.timed_launches = totals->record.timed_ns = 0;
    for (struct range_use *use = table.range_uses; use; use = use->hh.next)
        use->launches = 0;
    for (size_t i = 0; i < PROFILE_MAX_DEVICES; i++) {
        if (table.devices[i]) {
            table.devices[i]->timeline = (struct timeline){0};
            table.devices[i]->device.held_ns = 0;
            transfers_restart(table.devices[i]);
        }
    }
    table.trace.stretch_began_at = table.trace.gap_began_at = tallies.launches;
    table.trace.untraced = table.gpu_span_count = table.host_span_count = 0;
    callers_restart();
    tallies.traced_launches = tallies.missed_launches = tallies.folded_launches = 0;
    tallies.flags &= ~(unsigned)RUN_THINNED;
    table.changes++;
}
