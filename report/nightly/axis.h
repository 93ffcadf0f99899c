/* The range of times that a trend is drawn over. */
#ifndef ROOFPROBE_NIGHTLY_AXIS_H
#define ROOFPROBE_NIGHTLY_AXIS_H

#include "report/history/history.h"

#include <math.h>

struct axis {
    double low_ns;
    double range_ns;
};

/* It spans at least a tenth of the time, so that noise does not look like a change. */
static inline struct axis axis_of(const struct trend *trend)
{
    double range_ns = fmax(trend->high_ns - trend->low_ns, fmax(0.1 * trend->high_ns, 1));

    return (struct axis){(trend->low_ns + trend->high_ns - range_ns) / 2, range_ns};
}

/* From 0 at the bottom to 1 at the top. */
static inline double axis_place(struct axis axis, double time_ns)
{
    return fmin(fmax((time_ns - axis.low_ns) / axis.range_ns, 0), 1);
}

#endif
