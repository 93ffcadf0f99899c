/* Makes what was traced in stretches stand for the whole run. */
#ifndef ROOFPROBE_PERIODS_H
#define ROOFPROBE_PERIODS_H

#include "preload/table/table.h"

/* These take the table lock. */
void periods_advance(double elapsed_ns, bool traced);

/* The launches so far are estimated from the times so far, and later ones from later times. */
void periods_end(void);

/* From now on, copies and overlap are scaled up by the part of the run that is traced. */
void periods_begin_thinning(void);
void periods_note_departure(void);

/* Fixes what has been scaled up so far. What follows is traced whole. */
void periods_settle(void);

void periods_restart(void);

/* The rest need it. */
/* A device's sums over the whole run. */
void periods_scale_up(const struct timeline *timeline, double sums[SUM_COUNT]);

/* An estimate of what the launches between the stretches have paid for a parked CUPTI. */
uint64_t periods_untraced_cost_ns(void);

#endif
