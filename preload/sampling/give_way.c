#include "preload/sampling/give_way.h"

#include "preload/host/clock.h"

/* One thread loses at most a twentieth of the time for which the worker is stuck. */
#define INTERVAL_NS (20 * MILLISECONDS)
#define LONGEST_PAUSE_NS (1 * MILLISECONDS)

_Atomic uint64_t give_way_from_ns;

void give_way_ask(uint64_t now_ns)
{
    give_way_from_ns = now_ns + INTERVAL_NS;
}

void give_way_done(void)
{
    give_way_from_ns = 0;
}

void give_way_if_due(void)
{
    uint64_t from_ns = give_way_from_ns;
    uint64_t now_ns = clock_now_ns();

    if (!from_ns || now_ns < from_ns ||
        !atomic_compare_exchange_strong(&give_way_from_ns, &from_ns, now_ns + INTERVAL_NS))
        return;
    while (give_way_from_ns && clock_now_ns() < now_ns + LONGEST_PAUSE_NS)
        clock_sleep(50 * MICROSECONDS);
}
