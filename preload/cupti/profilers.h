/* The two interfaces of CUPTI that a session can use. */
#ifndef ROOFPROBE_PROFILERS_H
#define ROOFPROBE_PROFILERS_H

#include "preload/cupti/session.h"

struct profiler {
    CUptiResult (*open)(struct session *session);
    CUptiResult (*close)(struct session *session); /* Also after an open that failed half-way. */
    CUptiResult (*clear)(struct session *session);
    CUptiResult (*configure)(struct session *session, bool replay); /* NULL: opening did. */
    CUptiResult (*start)(struct session *session);
    CUptiResult (*stop)(struct session *session);
    CUptiResult (*enter_range)(struct session *session);
    CUptiResult (*leave_range)(struct session *session);
};

extern const struct profiler range_profiler;
extern const struct profiler selective_profiler;

/* Makes the call unless an earlier one has failed. */
#define TRY(call) (result = result == CUPTI_SUCCESS ? (call) : result)

#endif
