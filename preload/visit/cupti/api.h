/* CUPTI as a library: found and opened at run time, its plan of counters, and sessions on them. */
#ifndef ROOFPROBE_API_H
#define ROOFPROBE_API_H

#include "preload/shared/cupti_search.h"
#include "preload/table/table.h"

#include <cupti.h>
#include <cupti_pcsampling.h>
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

#define CUPTI_PC_FUNCTIONS(X) \
    X(PCSamplingEnable) \
    X(PCSamplingDisable) \
    X(PCSamplingGetNumStallReasons) \
    X(PCSamplingGetStallReasons) \
    X(PCSamplingSetConfigurationAttribute) \
    X(PCSamplingStart) \
    X(PCSamplingStop) \
    X(PCSamplingGetData)
// clang-format on

struct cupti {
#define FIELD(name) __typeof__(cupti##name) *name; // NOLINT(bugprone-macro-parentheses)
    CUPTI_TRACE_FUNCTIONS(FIELD)
    CUPTI_COUNTER_FUNCTIONS(FIELD)
    CUPTI_SELECTIVE_FUNCTIONS(FIELD)
    CUPTI_PC_FUNCTIONS(FIELD)
#undef FIELD
    void *library;
    uint32_t version;
    bool has_selective, has_pc_sampling;
    /* With driver 580, the range profiler of 13.2 fails at random, and then a replay is not undone.
     */
    bool has_reliable_ranges;
    bool unhooks_while_attached; /* See visit/hooks.c. */
    bool stops_without_waiting;  /* CUPTI 12 waits for the GPU before it stops tracing kernels. */
};

extern struct cupti cupti;

enum {
    CUPTI_PARAMETER_BYTES = 256
};

/*
 * Declares a pointer to a CUPTI parameter structure with its size filled in. Zeros follow the
 * structure, since CUPTI 13.2 reads its own newer fields whatever the size says.
 */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name.
#define CUPTI_PARAMETERS(type, name, ...)                                                          \
    struct {                                                                                       \
        type known;                                                                                \
        char newer[CUPTI_PARAMETER_BYTES - sizeof(type)];                                          \
    } name##_room = {{.structSize = type##_STRUCT_SIZE, __VA_ARGS__}, {0}};                        \
    type *const name = &name##_room.known
// NOLINTEND(bugprone-macro-parentheses)

/* Prefers the copy that the program has loaded. path, if not NULL, is the only one tried. */
enum reason cupti_load(const char *path, int driver_version);

/* Finalizing closes the library that CUPTI has opened, which a plan still points into. */
void cupti_keep_libraries(void);

enum reason cupti_reason(CUptiResult result);
const char *cupti_result_name(CUptiResult result);

/* Makes the call unless an earlier one has failed. */
#define TRY(call) (result = result == CUPTI_SUCCESS ? (call) : result)

struct image {
    uint8_t *bytes;
    size_t size;
};

/* CUPTI's host API knows every chip's counters, and needs no GPU. */
CUptiResult host_api_open(CUpti_Profiler_Host_Object **host, const char *chip);
void host_api_close(CUpti_Profiler_Host_Object *host);

/* Each change in passes, which may be NULL, starts a new pass. */
bool host_api_add(CUpti_Profiler_Host_Object *host, const char **names, const uint8_t *passes,
                  size_t count);

/* The number of passes that these counters need, or 0 if CUPTI fails. The caller frees the image.
 */
size_t host_api_schedule(const char *chip, const char **names, const uint8_t *passes, size_t count,
                         struct image *image);

/* The counters that one chip has. */
struct catalogue {
    const char **names; /* Without roll-ups. CUPTI owns them. */
    size_t count;
};

CUptiResult catalogue_read(struct catalogue *catalogue, CUpti_Profiler_Host_Object *host);

/* The name may have a roll-up. */
bool catalogue_has(const struct catalogue *catalogue, const char *name);

/* The counters for whole tensor types, the likeliest first. Returns how many. */
size_t catalogue_tensor_types(const struct catalogue *catalogue, const char **types, size_t most);

/*
 * The finest counters that add up to a type's. They tell dense from sparse work, and each fits one
 * pass where their sum may not.
 */
size_t catalogue_tensor_parts(const struct catalogue *catalogue, const char *type,
                              const char **parts, size_t most);

/* The plan lives as long as the process. */
CUptiResult plan_build(struct plan *plan, const char *chip, bool detail);

/* The counters of the passes before this one. */
size_t plan_counters_before(const struct plan *plan, unsigned pass);

enum {
    SESSION_MAX_RANGES = 64,
    SESSION_REPLAY = PLAN_MAX_PASSES, /* In place of a pass: all of them, by kernel replay. */
};

enum session_kind {
    SESSION_EVERY_KERNEL, /* Each launch in a started pass must be a range. Only it can replay. */
    SESSION_SELECTIVE,    /* Launches outside a range run as if there were no counters. */
    SESSION_ONE_RANGE,    /* Around whatever is launched inside it, such as a graph. */
};

/*
 * The counters, held for one context. CUPTI fixes a session's configuration and its kind of range
 * when it first starts, and ignores the pass it is asked for: each stop moves on to the next. So a
 * session holds several passes, and reaches one by starting and stopping those before it with
 * nothing inside.
 */
struct session {
    CUcontext context; /* NULL while closed. */
    enum session_kind kind;
    const struct plan *plan;
    unsigned pass_count; /* The first so many of the plan's. */
    size_t max_ranges;
    struct image config;
    struct image data;
    unsigned next_pass;
    bool data_is_clear; /* Clearing takes milliseconds. */
    bool has_started;
    bool began_with_replay;
    bool in_range;

    CUpti_RangeProfiler_Object *profiler;
    /* Of a selective session. */
    bool has_begun;
    uint8_t *clear_data;
    uint8_t *scratch;
};

/* These need the session's context current and, but for leaving a range, nothing running in it. */
CUptiResult session_open(struct session *session, CUcontext context, const struct plan *plan,
                         unsigned pass_count, enum session_kind kind);
void session_close(struct session *session);
CUptiResult session_start(struct session *session, unsigned pass);
CUptiResult session_enter_range(struct session *session);
CUptiResult session_leave_range(struct session *session);

/* ranges: how many CUPTI saw. */
CUptiResult session_stop(struct session *session, unsigned pass, size_t *ranges);

CUptiResult session_evaluate(const struct session *session, size_t range, const char *const *names,
                             size_t count, double *values);

/* CUPTI crashes on a replay in a session that began without one. */
static inline bool session_can_replay(const struct session *session)
{
    return !session->has_started || session->began_with_replay;
}

/* The two interfaces of CUPTI that a session can use. */
struct profiler {
    CUptiResult (*open)(struct session *session);
    CUptiResult (*close)(struct session *session); /* Also after an open that failed half-way. */
    CUptiResult (*clear)(struct session *session);
    CUptiResult (*configure)(struct session *session, bool replay); /* NULL: opening did. */
    CUptiResult (*start)(struct session *session);
    CUptiResult (*stop)(struct session *session);
    CUptiResult (*enter_range)(struct session *session);
    CUptiResult (*leave_range)(struct session *session);
};

extern const struct profiler range_profiler;
extern const struct profiler selective_profiler;

/* PC sampling of all kernels in a context, as they run. It excludes a session. */
struct pc_sampler {
    CUcontext context; /* NULL while closed. */
    struct pc_buffers *buffers;
};

/* These need the context current and idle. Closing passes on what was sampled. */
typedef void stall_visitor(const char *kernel, uint32_t offset, const char *reason,
                           uint64_t samples);
CUptiResult pc_sampler_open(struct pc_sampler *sampler, CUcontext context);
void pc_sampler_close(struct pc_sampler *sampler, stall_visitor *visit);

#endif
