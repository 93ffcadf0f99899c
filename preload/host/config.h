/* The ROOFPROBE_* variables, read once, when the process first uses CUDA. */
#ifndef ROOFPROBE_CONFIG_H
#define ROOFPROBE_CONFIG_H

#include "preload/shared/profile_format.h"

#include <regex.h>
#include <stdbool.h>

struct config {
    enum profile_mode mode;
    const char *output;
    const char *label;
    const char *run_id;
    const char *cupti;
    const char *calibration; /* NULL without a home folder. */
    regex_t *kernels;        /* NULL: every kernel. */
    regex_t *skip;
    bool quiet;
    bool whole_command;
    bool cold_cache;
    bool time_all;
    bool start_by_api;
    bool launches_block; /* CUDA_LAUNCH_BLOCKING */
    bool loads_eagerly;  /* The driver loads code while it makes a context. */
    double delay_seconds;
    double overhead_percent;
    double replay_budget_seconds; /* Negative: the policy chooses. */
    double watchdog_seconds;
};

extern struct config config;

/* Warns once for each bad or unknown variable, and keeps its default. */
void config_load(void);

#endif
