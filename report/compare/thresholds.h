/* How much slower is too slow. All figures are fractions: 0.03 for 3%. */
#ifndef ROOFPROBE_COMPARE_THRESHOLDS_H
#define ROOFPROBE_COMPARE_THRESHOLDS_H

#include "report/util/error.h"

#include <regex.h>
#include <stdbool.h>
#include <stddef.h>

struct rule {
    char *text;
    regex_t *pattern; /* NULL for a C++ name that is no regular expression. */
    double threshold; /* Infinite for "ignore". */
};

struct thresholds {
    double kernel;
    double total;        /* NaN: what the kernels' own thresholds add up to. */
    double min_share;    /* Smaller kernels count only in the total, unless a rule names them. */
    double max_vanished; /* Of the base's time. NaN: half, or all if new kernels replace them. */
    struct rule *rules;
    size_t rule_count;
};

struct thresholds thresholds_default(void);
void thresholds_release(struct thresholds *thresholds);

/* These return 0 or -1. The first two leave a message without a place and without a full stop. */
int thresholds_set(struct thresholds *thresholds, const char *key, const char *value,
                   struct error *error);
int thresholds_add_rule(struct thresholds *thresholds, const char *pattern, const char *value,
                        struct error *error);
int thresholds_read(struct thresholds *thresholds, const char *path, struct error *error);

/* The last rule that fits the kernel, or NULL. */
const struct rule *thresholds_rule(const struct thresholds *thresholds, const char *short_name,
                                   const char *name);

bool rule_fits(const struct rule *rule, const char *short_name, const char *name);

#endif
