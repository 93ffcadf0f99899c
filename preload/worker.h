/* The recorder's one thread. It does everything that need not hold up a launch. */
#ifndef ROOFPROBE_WORKER_H
#define ROOFPROBE_WORKER_H

#include <stdbool.h>

void worker_start(void);

/* Has the last counters and times read, within a limited time. Says whether they were. */
bool worker_finish(void);

#endif
