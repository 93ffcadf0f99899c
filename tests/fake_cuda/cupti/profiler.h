/* One device's counters, which either of CUPTI's two profiling interfaces can hold. */
#ifndef FAKE_CUPTI_PROFILER_H
#define FAKE_CUPTI_PROFILER_H

#include "tests/fake_cuda/cupti/metrics.h"

#include <cupti_range_profiler.h>

enum {
    MAX_RANGES = 256
};

struct CUpti_RangeProfiler_Object {
    CUcontext context; /* NULL while it is disabled. */
    int reservation;
    size_t queried_bytes;
    struct config_image config;
    CUpti_ProfilerRange range_kind;
    bool replays;
    bool selective;
    struct data_image *data;
    size_t max_ranges;
    bool has_started;
    bool began_with_replay;
    size_t cursor;
    uint64_t passes;
    size_t range_count;
    struct work ranges[MAX_RANGES];
};

CUpti_RangeProfiler_Object *profiler_of(CUcontext context);

/* These take the GPU's lock, and all but the last two wait for the GPU. */
CUptiResult profiler_open(CUcontext context);
void profiler_close(CUpti_RangeProfiler_Object *profiler);
/* selective: only launches inside a range are counted. */
CUptiResult profiler_start(CUpti_RangeProfiler_Object *profiler, bool selective);
CUptiResult profiler_stop(CUpti_RangeProfiler_Object *profiler);
void profiler_set_in_range(CUpti_RangeProfiler_Object *profiler, bool in_range);
void profiler_decode(CUpti_RangeProfiler_Object *profiler);

#endif
