/* How much of each kernel's time is due to clocks below the highest that the runs show. */
#ifndef ROOFPROBE_COMPARE_CLOCKS_H
#define ROOFPROBE_COMPARE_CLOCKS_H

#include "report/compare/series.h"

/* Fills in every measure's clock_loss_ns, once the series has all its runs. */
void clocks_assess(struct series *series);

#endif
