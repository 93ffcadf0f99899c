/*
 * The counters, held for one context. CUPTI fixes a session's configuration and its kind of range
 * when it first starts, and ignores the pass it is asked for: each stop moves on to the next. So a
 * session holds several passes, and reaches one by starting and stopping those before it with
 * nothing inside.
 */
#ifndef ROOFPROBE_SESSION_H
#define ROOFPROBE_SESSION_H

#include "preload/cupti/plan.h"

enum {
    SESSION_MAX_RANGES = 64,
    SESSION_REPLAY = PLAN_MAX_PASSES, /* In place of a pass: all of them, by kernel replay. */
};

enum session_kind {
    SESSION_EVERY_KERNEL, /* Each launch in a started pass must be a range. Only it can replay. */
    SESSION_SELECTIVE,    /* Launches outside a range run as if there were no counters. */
    SESSION_ONE_RANGE,    /* Around whatever is launched inside it, such as a graph. */
};

struct session {
    CUcontext context; /* NULL while closed. */
    enum session_kind kind;
    const struct plan *plan;
    unsigned pass_count; /* The first so many of the plan's. */
    size_t max_ranges;
    struct image config;
    struct image data;
    unsigned next_pass;
    bool data_is_clear; /* Clearing takes milliseconds. */
    bool has_started;
    bool began_with_replay;
    bool in_range;

    CUpti_RangeProfiler_Object *profiler;
    /* Of a selective session. */
    bool has_begun;
    uint8_t *clear_data;
    uint8_t *scratch;
};

/* These need the session's context current and, but for leaving a range, nothing running in it. */
CUptiResult session_open(struct session *session, CUcontext context, const struct plan *plan,
                         unsigned pass_count, enum session_kind kind);
void session_close(struct session *session);
CUptiResult session_start(struct session *session, unsigned pass);
CUptiResult session_enter_range(struct session *session);
CUptiResult session_leave_range(struct session *session);

/* ranges: how many CUPTI saw. */
CUptiResult session_stop(struct session *session, unsigned pass, size_t *ranges);

/* A closed session leaves hooks in the driver, under which threads launch only one at a time. */
void session_remove_hooks(void);

CUptiResult session_evaluate(const struct session *session, size_t range, const char *const *names,
                             size_t count, double *values);

/* CUPTI crashes on a replay in a session that began without one. */
static inline bool session_can_replay(const struct session *session)
{
    return !session->has_started || session->began_with_replay;
}

#endif
