/* Sorts the profiles under a path into runs: repeats are runs, ranks and workers are not. */
#ifndef ROOFPROBE_COMPARE_RUNS_H
#define ROOFPROBE_COMPARE_RUNS_H

#include "report/compare/sentences.h"
#include "report/profile/paths.h"

#include <stdint.h>

struct run_files {
    struct path_list profiles;
    bool is_cut_short; /* Some process did not come to a clean end. */
};

/* In the order in which the runs started. */
struct run_list {
    struct run_files *runs;
    size_t count;
    struct sentences unreadable; /* For each file or folder that could not be read, why not. */
};

/*
 * The path is a profile, or a folder that is searched with those below it. With is_run_per_folder,
 * the profiles in one folder are one run whatever they say. A run that an unreadable file seems to
 * belong to is left out. Returns 0 with at least one run, or -1 with nothing to release.
 */
int run_list_find(struct run_list *list, const char *path, bool is_run_per_folder,
                  struct error *error);

/* Drops the runs that the other list has too, unless none would remain. Returns how many it has. */
size_t run_list_subtract(struct run_list *list, const struct run_list *other);

/* Drops those that were cut short, unless none would remain. Returns how many it dropped. */
size_t run_list_keep_whole(struct run_list *list);

/* Of a profile's or a run's enum run_flag. */
bool run_flags_are_whole(uint32_t flags);

void run_list_release(struct run_list *list);

#endif
