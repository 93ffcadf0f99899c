/* Which of the profiles in a folder make up one run. */
#ifndef ROOFPROBE_PROFILE_RUNS_H
#define ROOFPROBE_PROFILE_RUNS_H

#include "report/profile/paths.h"

#include <stdint.h>

struct found_run {
    char *id;
    struct path_list profiles; /* The earliest first. */
    uint64_t ended_unix_ns;
};

struct found_runs {
    struct found_run *runs; /* In the order in which they began. */
    size_t count;
};

/* Reads only the start of each profile. Returns 0, or -1 with nothing to release. */
int runs_find(struct found_runs *found, const struct path_list *list, struct error *error);
void runs_release(struct found_runs *found);

#endif
