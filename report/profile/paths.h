/* The profiles that a command line names. */
#ifndef ROOFPROBE_PROFILE_PATHS_H
#define ROOFPROBE_PROFILE_PATHS_H

#include "report/util/error.h"

#include <stdbool.h>
#include <stddef.h>

struct path_list {
    char **paths;
    size_t count;
};

/*
 * A folder stands for the profiles directly in it that are regular files, in natural order. A file
 * that is named twice is listed once. Returns 0, or -1 with nothing to release.
 */
int path_list_expand(struct path_list *list, char *const *arguments, size_t count,
                     struct error *error);
void path_list_release(struct path_list *list);

bool path_is_profile(const char *path);

#endif
