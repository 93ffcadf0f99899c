/*
 * Linked into a copy of the recorder, this makes CUPTI come or leave at every RESTLESS_LAUNCHES-th
 * launch, until there have been RESTLESS_VISITS. It then makes RUN_UNTIL_FILE, which ends
 * the job. Outside time mode, each visit reads counters.
 */
#include "preload/table/internal.h"
#include "preload/visit/internal.h"

#include <fcntl.h>
#include <malloc.h>

#define WRAP(type, name, ...)                                                                      \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                        \
    type wrap_##name(__VA_ARGS__)

static unsigned long wanted;
static unsigned long interval;
static unsigned long visits;
static size_t settled_bytes; /* Halfway, when the program has stopped taking memory. */
static uint64_t sampled_before;

__attribute__((constructor)) static void read_settings(void)
{
    const char *count = getenv("RESTLESS_VISITS");
    const char *launches = getenv("RESTLESS_LAUNCHES");

    wanted = count ? strtoul(count, NULL, 10) : 0;
    interval = launches ? strtoul(launches, NULL, 10) : 1;
}

static bool has_counted(void)
{
    return tallies.sampled_launches > sampled_before || config.mode == MODE_TIME;
}

static void note_departure(void)
{
    struct mallinfo2 heap = mallinfo2();
    LOCKED(table.lock);

    if (visits == wanted)
        return;
    if (++visits <= wanted / 2)
        settled_bytes = heap.uordblks + heap.hblkhd;
    unsigned long measured = visits > wanted / 2 ? visits - wanted / 2 : 1;
    if (visits % 10 == 0 || visits == wanted)
        fprintf(stderr, "restless: %lu visits, %.0f KiB each\n", visits,
                ((double)(heap.uordblks + heap.hblkhd) - (double)settled_bytes) / 1024 /
                    (double)measured);
    const char *until = getenv("RUN_UNTIL_FILE");
    if (visits == wanted && until)
        close(creat(until, 0600));
    sampled_before = tallies.sampled_launches;
    FOR_EACH_FAMILY(family) {
        FOR_EACH_ROW(row, family) {
            row->samples.passes = 0;
            row->needs_decision = config.mode != MODE_TIME;
            samples_refresh(row);
        }
    }
}

WRAP(void, gate_open, void)
{
    gate.stops_launches = visits < wanted;
}

WRAP(void, visit_step, struct visit *visit, bool is_launch)
{
    static unsigned long launches;
    enum visit_state before = visit->state;

    if (visits < wanted && is_launch && ++launches % interval == 0 && has_counted()) {
        window_release(visit);
        visit->due_since_ns = clock_now_ns();
    }
    real_visit_step(visit, is_launch);
    if (before == VISIT_VISITING && visit->state != VISIT_VISITING)
        note_departure();
}

WRAP(bool, schedule_has_had_enough, const struct schedule *schedule)
{
    return visits < wanted ? has_counted() : real_schedule_has_had_enough(schedule);
}

WRAP(bool, schedule_is_spent, const struct schedule *schedule)
{
    return visits < wanted || real_schedule_is_spent(schedule);
}

WRAP(bool, schedule_wants_visit, const struct schedule *schedule)
{
    return visits < wanted || real_schedule_wants_visit(schedule);
}

WRAP(bool, schedule_allows_leaving, const struct schedule *schedule)
{
    return visits <= wanted || real_schedule_allows_leaving(schedule);
}

WRAP(bool, schedule_must_end_visit, const struct schedule *schedule)
{
    return visits > wanted && real_schedule_must_end_visit(schedule);
}

WRAP(bool, budget_left, struct budgets *budgets, enum budget budget, uint64_t now_ns)
{
    return (visits < wanted && budget == BUDGET_RANKED) ||
           real_budget_left(budgets, budget, now_ns);
}
