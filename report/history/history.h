/* Each kernel's time over many nights, and the nights on which it changed. */
#ifndef ROOFPROBE_HISTORY_HISTORY_H
#define ROOFPROBE_HISTORY_HISTORY_H

#include "report/compare/change.h"
#include "report/compare/thresholds.h"

/* The repeats of one build, made in one go. */
struct night {
    struct span runs;
    const char *name; /* Its label, or else its place. */
};

enum persistence {
    PERSISTENCE_LASTING,
    PERSISTENCE_GRADUAL, /* No single night made half of it. */
    PERSISTENCE_PASSING, /* The next night was as before. */
    PERSISTENCE_LATEST,  /* There is no next night yet. */
    PERSISTENCE_COUNT
};

extern const char *const persistence_names[PERSISTENCE_COUNT];

struct event {
    size_t night;
    struct change change;
    enum persistence persistence;
    char *why; /* NULL if there is nothing to say. */
};

struct trend {
    const struct track *track; /* NULL for the total. */
    double *times_ns;          /* For each night; NaN where it did not run or has no time. */
    double low_ns;             /* Of those; NaN if there are none. */
    double high_ns;
    double first_ns;
    double last_ns;
    struct event *events;
    size_t event_count;
};

struct history {
    const struct series *series;
    size_t incomplete_runs;      /* Left out of the series. */
    struct sentences unreadable; /* Why other runs were. */
    struct night *nights;
    size_t night_count;
    struct trend *trends; /* The total, those that changed, then the others; heaviest first. */
    size_t trend_count;
};

/* Takes a history whose first three fields are set. */
void history_trace(struct history *history, const struct thresholds *thresholds);
void history_release(struct history *history);

/* What differed in the set-up from the night before, for the caller to free; or NULL. */
char *history_difference(const struct history *history, size_t night);

#endif
