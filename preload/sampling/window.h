/*
 * A window is one pass, kept started over several launches: starting and stopping costs about
 * 30 ms, a measured launch inside about 1 ms. While it is open the gate stays closed, so that every
 * launch in it is known. All of it needs the gate's lock.
 */
#ifndef ROOFPROBE_WINDOW_H
#define ROOFPROBE_WINDOW_H

#include "preload/sampling/policy.h"
#include "preload/table/graphs.h"

/* Fills in the window's part. Needs the table lock too. */
void window_describe(struct circumstances *now, struct place place, const struct row *row);

/* With the context current and, but for a bypass, taken. If true, launch and say how it went. */
bool window_admit(struct place place, CUstream stream, struct row *row, struct decision decision);
void window_launched(bool succeeded, uint64_t took_ns);

/* The same for a graph as one range. */
bool window_admit_graph(struct place place);
void window_graph_launched(struct graph_totals *totals, bool succeeded);

/* Whether the next launch must come through the sampler. */
bool window_is_open(void);

void window_close(void);

/* That of the last window. */
struct device *window_device(void);

/* Closes the window, gives the counters back, and opens the gate. */
void window_release(void);

/* Closes a window, and gives back counters, that have not been used for a while: less if costly. */
void window_tick(uint64_t now_ns, bool is_costly);

#endif
