/* Launches that the recorder only counts, on a driver that does nothing. */
#ifndef STEADY_LAUNCHES_H
#define STEADY_LAUNCHES_H

#include "tests/scenarios/programs/scenario.h"

/* A step is 16 launches: two kernels with eight sizes each, and a step number. */
enum {
    STEP_LAUNCHES = 16
};

/* Gets every kernel sampled, and then calls work on each of so many threads. */
void steady_run(int thread_count, bool in_graphs, void (*work)(void));
void steady_launch(int steps);

#endif
