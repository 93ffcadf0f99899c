/* CUPTI, found and opened at run time and never closed. */
#ifndef ROOFPROBE_LOADER_H
#define ROOFPROBE_LOADER_H

#include "preload/shared/profile_format.h"

#include <stdbool.h> /* Some versions of the headers below need it first. */

#include <cupti.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

// clang-format off
#define CUPTI_TRACE_FUNCTIONS(X) \
    X(GetVersion) \
    X(GetResultString) \
    X(GetTimestamp) \
    X(Subscribe) \
    X(Unsubscribe) \
    X(EnableCallback) \
    X(Finalize) \
    X(ActivityRegisterCallbacks) \
    X(ActivityEnable) \
    X(ActivityDisable) \
    X(ActivityFlushAll) \
    X(ActivityGetNextRecord) \
    X(ActivityGetNumDroppedRecords) \
    X(ActivitySetAttribute)

#define CUPTI_COUNTER_FUNCTIONS(X) \
    X(ProfilerInitialize) \
    X(ProfilerDeInitialize) \
    X(DeviceGetChipName) \
    X(ProfilerHostInitialize) \
    X(ProfilerHostDeinitialize) \
    X(ProfilerHostGetBaseMetrics) \
    X(ProfilerHostConfigAddMetrics) \
    X(ProfilerHostGetConfigImageSize) \
    X(ProfilerHostGetConfigImage) \
    X(ProfilerHostGetNumOfPasses) \
    X(ProfilerHostEvaluateToGpuValues) \
    X(RangeProfilerEnable) \
    X(RangeProfilerDisable) \
    X(RangeProfilerGetCounterDataSize) \
    X(RangeProfilerCounterDataImageInitialize) \
    X(RangeProfilerSetConfig) \
    X(RangeProfilerStart) \
    X(RangeProfilerStop) \
    X(RangeProfilerPushRange) \
    X(RangeProfilerPopRange) \
    X(RangeProfilerDecodeData) \
    X(RangeProfilerGetCounterDataInfo)

#define CUPTI_SELECTIVE_FUNCTIONS(X) \
    X(ProfilerCounterDataImageCalculateScratchBufferSize) \
    X(ProfilerCounterDataImageInitializeScratchBuffer) \
    X(ProfilerBeginSession) \
    X(ProfilerEndSession) \
    X(ProfilerSetConfig) \
    X(ProfilerUnsetConfig) \
    X(ProfilerBeginPass) \
    X(ProfilerEndPass) \
    X(ProfilerEnableProfiling) \
    X(ProfilerDisableProfiling) \
    X(ProfilerFlushCounterData)
// clang-format on

struct cupti {
#define FIELD(name) __typeof__(cupti##name) *name; // NOLINT(bugprone-macro-parentheses)
    CUPTI_TRACE_FUNCTIONS(FIELD)
    CUPTI_COUNTER_FUNCTIONS(FIELD)
    CUPTI_SELECTIVE_FUNCTIONS(FIELD)
#undef FIELD
    void *library;
    uint32_t version;
    bool has_selective;
    /* With driver 580, the range profiler of 13.2 fails at random, and then a replay is not undone.
     */
    bool has_reliable_ranges;
};

extern struct cupti cupti;

/*
 * Declares a pointer to a CUPTI parameter structure with its size filled in. Zeros follow the
 * structure, since CUPTI 13.2 reads its own newer fields whatever the size says.
 */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name.
#define CUPTI_PARAMETERS(type, name, ...)                                                          \
    struct {                                                                                       \
        type known;                                                                                \
        void *newer[16];                                                                           \
    } name##_room = {{.structSize = type##_STRUCT_SIZE, __VA_ARGS__}, {0}};                        \
    type *const name = &name##_room.known
// NOLINTEND(bugprone-macro-parentheses)

/* Prefers the copy that the program has loaded. path, if not NULL, is the only one tried. */
enum reason cupti_load(const char *path, int driver_version);

/* Finalizing closes the library that CUPTI has opened, which a plan still points into. */
void cupti_keep_libraries(void);

enum reason cupti_reason(CUptiResult result);
const char *cupti_result_name(CUptiResult result);

#endif
