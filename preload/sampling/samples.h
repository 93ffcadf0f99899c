/* The counters that a row has, and the passes that it still needs. Under the table lock. */
#ifndef ROOFPROBE_SAMPLES_H
#define ROOFPROBE_SAMPLES_H

#include "preload/table/table.h"

/* Copies the plan's counters of these passes from values, which is indexed like the plan. */
void samples_store(struct samples *samples, const struct plan *plan, uint64_t passes,
                   const double *values, enum cache_state cache_state);
void samples_clear(struct samples *samples);
void samples_merge(struct row *into, struct row *from);

/* Whether it has a whole roofline. */
bool samples_complete(const struct row *row);

/* Includes a memory pass to replace one from a replay. With no plan yet, the first pass. */
uint64_t samples_needed(const struct row *row);

bool samples_tensor_settled(const struct row *row);

/* Whether two rows of a family are known to execute different amounts of work. */
bool samples_disagree(const struct row *a, const struct row *b);

/* The duration under the memory counters; 0 if there is none. */
double samples_duration_ns(const struct row *row);

/* The traced one, or else that. */
double samples_best_duration_ns(const struct row *row);

#endif
