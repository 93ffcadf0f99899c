/* The loader's own look-ups, beneath the recorder's dlsym. */
#ifndef ROOFPROBE_DLSYM_H
#define ROOFPROBE_DLSYM_H

#include <stdbool.h>

/* RTLD_NEXT means "after the recorder". A miss leaves nothing behind for the host's dlerror(). */
void *dlsym_quiet(void *handle, const char *symbol);

/* The handle of a library that is already loaded, or NULL. */
void *dlopen_loaded(const char *name);

/* The same by the start of a file name, such as "libcupti.so"; *path gets where it lies. */
void *dlopen_loaded_like(const char *prefix, const char **path);

bool dladdr_same_library(const void *a, const void *b);

#endif
