/* Picks the rows that are heavy enough to be worth counters. Under the table lock. */
#ifndef ROOFPROBE_RANKING_H
#define ROOFPROBE_RANKING_H

#include "preload/table/table.h"

/* Never 0, and changes with every ranking that wants counters for some row. */
extern atomic_uint ranking_number;

/*
 * Whether the program has repeated itself since its last new shape. Each batch of newly wanted rows
 * costs a round of passes, so they are best picked all at once.
 */
bool ranking_is_steady(uint64_t now_ns);

/*
 * The passes that this row should not start, so that many waiting rows share their rounds: trials
 * come first, and then the nearest pass from next_pass on that enough of their time needs.
 */
uint64_t ranking_deferred_passes(const struct row *row, unsigned next_pass);

/* When a ranking last added to the waiting rows. */
uint64_t ranking_last_grew_ns(void);

/* An early ranking has seen too little to do more than pick out the rows that dominate. */
void ranking_update(uint64_t now_ns, bool early);

/* The wanted rows of a device that are still being launched and need one of these passes. */
unsigned ranking_waiting(const struct device *device, uint64_t passes);

#endif
