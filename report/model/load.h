/* How busy each part of the GPU is during a kernel: the ground that every rule stands on. */
#ifndef ROOFPROBE_MODEL_LOAD_H
#define ROOFPROBE_MODEL_LOAD_H

#include "report/model/kernel.h"

/* The roofs, then a unit that has none. */
enum {
    LOAD_LSU = ROOF_COUNT,
    LOAD_UNITS
};

/* Fractions of the theoretical peaks, whichever roofs the report uses; NaN where not known. */
struct load {
    double of[LOAD_UNITS];
};

struct load load_of(const struct kernel *kernel);

double load_busiest(const struct load *load);

/* Multiplies a unit's load by the share of its work that would remain, unless that is above 1. */
void load_shrink(struct load *load, size_t unit, double remaining);

/* The share of the time that goes if it shrinks with the busiest unit's load. */
double load_relief(const struct load *load, const struct load *lighter);

#endif
