/*
 * Keeps a program from starving the worker.
 *
 * While the counters are held, a thread that makes one blocking copy after another can keep the
 * worker out of CUPTI for as long as it goes on. So when the worker is overdue, a launch pauses for
 * it. The pause has a limit, unlike the gate's, since the worker may be waiting for that launch.
 */
#ifndef ROOFPROBE_GIVE_WAY_H
#define ROOFPROBE_GIVE_WAY_H

#include "preload/host/common.h"

#include <stdint.h>

extern _Atomic uint64_t give_way_from_ns; /* 0 while the worker rests. */

/* For the worker, around its calls. */
void give_way_ask(uint64_t now_ns);
void give_way_done(void);

void give_way_if_due(void);

static inline void give_way(void)
{
    if (PEEK(give_way_from_ns))
        give_way_if_due();
}

#endif
