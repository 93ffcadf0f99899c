/* Where the recorder looks for CUPTI; "roofprobe doctor" must look in the same places. */
#ifndef ROOFPROBE_CUPTI_SEARCH_H
#define ROOFPROBE_CUPTI_SEARCH_H

#include <stddef.h>

enum {
    CUPTI_OLDEST_MAJOR = 11,
    CUPTI_OF_CUDA_12_8 = 26, /* As cuptiGetVersion() gives it. */
    CUPTI_OF_CUDA_13_0 = 130000,
    CUPTI_OF_CUDA_13_1 = 130100,
    CUPTI_OF_CUDA_13_3 = 130300,
};

/* Each gives a dlopen() handle, or NULL with nothing left for dlerror(). */
void *cupti_open_path(const char *path);
void *cupti_open_near(const char *folder, size_t length, int major);
void *cupti_open_installed(int major);

#endif
