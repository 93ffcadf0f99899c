/*
 * The simulated GPU, which both stand-ins share. Work runs on the host as soon as nothing holds it
 * up, and gets its timestamps from a clock of its stream's that may run ahead of the host's.
 */
#ifndef FAKE_CUDA_GPU_H
#define FAKE_CUDA_GPU_H

#include <cuda.h>
#include <cudaProfiler.h>
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_driver_cbid.h>
#include <cupti_version.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <uthash.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    DEVICE_COUNT = 4,
    SM_COUNT = 132,
    DATA_WORDS = 4
};

/* Every kernel takes these. data[0] is a result, data[1] a flag or an amount of work. */
struct kernel_arguments {
    int *data;
    int n;
    int step;
};

struct work {
    double duration_ns;
    double fadd;
    double read_bytes;
    double write_bytes;
    double bulk_bytes; /* The part of the reads that TMA makes. */
    double texture_instructions;
    double tensor_bf16;
    double tensor_fp8;
};

struct behaviour {
    const char *name;
    void (*run)(struct kernel_arguments arguments); /* NULL: it faults. */
    struct work (*work)(struct kernel_arguments arguments);
    bool waits; /* Until data[1] is set. */
};

/* All functions of one name, and the truth that the tests hold a report against. */
struct kernel {
    char *name;
    const struct behaviour *behaviour;
    uint64_t launches;
    uint64_t under_counters;
    uint64_t replays;
    uint64_t total_ns;
    UT_hash_handle hh;
};

struct shape {
    unsigned grid[3];
    unsigned block[3];
    unsigned cluster[3];
    unsigned shared_bytes;
    /* The kernel adds these two attributes to data[3], so that a program can see them arrive. */
    size_t window_bytes;
    unsigned preferred_cluster;
};

enum operation_kind {
    OPERATION_KERNEL,
    OPERATION_COPY,
    OPERATION_SET,
    OPERATION_HOST,
    OPERATION_WAIT,
    OPERATION_EVENT
};

struct operation {
    enum operation_kind kind;
    struct kernel *kernel;
    struct shape shape;
    struct kernel_arguments arguments;
    void *target; /* Also a host function's data, and the word that a wait watches. */
    const void *source;
    size_t bytes;
    unsigned value;
    CUhostFn host_function;
    uint32_t correlation;
    uint32_t graph_id;
    uint32_t node_index;
    bool traced;
    uint64_t start_ns;
    uint64_t end_ns;
    struct operation *next;
};

struct CUstream_st {
    CUcontext context;
    uint32_t id;
    pthread_t owner; /* Of a per-thread default stream. */
    uint64_t clock_ns;
    struct operation *queue;
    CUgraph capture;
    CUgraphNode last_node;
    bool capture_ruined;
    CUgreenCtx green;
    CUstream next;
};

enum counting {
    COUNTING_OFF,
    COUNTING_HARDWARE,
    COUNTING_PATCHED,
    COUNTING_REPLAY,
    COUNTING_USER_RANGE,
};

struct CUctx_st {
    bool alive;
    CUdevice device;
    CUresult fault;
    struct CUstream_st legacy; /* The first in the list of streams. */
    size_t queued;
    uint64_t synchronized_ns;
    uint64_t latest_ns;
    void (*count)(CUcontext context, struct work work); /* While a range profiler is enabled. */
    enum counting counting;
    bool out_of_range; /* A pass is started, but leaves launches alone. */
    unsigned replay_passes;
    bool slowed; /* By a replay. */
    size_t events;
};

/* How the driver reaches CUPTI. */
struct tool {
    /* Without the lock. */
    void (*call_back)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);
    void (*deliver)(void);
    /* With it. */
    bool (*traces)(enum operation_kind kind);
    void (*record)(CUstream stream, const struct operation *operation, const char *name);
};

extern _Atomic(const struct tool *) gpu_tool;
extern _Atomic(const struct tool *) gpu_only_tool; /* Once it is set, no other can attach. */
extern atomic_uint gpu_finalizations;
extern atomic_uint gpu_slow_loads; /* Those under way. */

void gpu_lock(void);
void gpu_unlock(void);
uint64_t gpu_now_ns(void);
void *gpu_allocate(size_t bytes);
long gpu_setting(const char *variable, long otherwise);
/* Sleeps if FAKE_CUDA_SLOW_START asks for that, and traps if the variable changes meanwhile. */
void gpu_be_slow(unsigned milliseconds);
/* With FAKE_CUDA_SLOW_COPIES a copy blocks, and a flush must wait for a pause between copies. */
void gpu_block_in_copy(void);
void gpu_await_pause_in_copies(void);
void gpu_start(void);
bool gpu_is_usable(void);

/* Ends the process where the real thing would crash, lose work or give nonsense. */
_Noreturn void gpu_trap(const char *what);
/* The same where it would hang, unless FAKE_CUDA_HANGS asks for the hang itself. */
_Noreturn void gpu_hang(const char *what);

CUcontext context_current(void);
CUresult context_query(CUcontext context);

/* The rest need the lock. */
struct kernel *kernel_named(const char *name);
const struct behaviour *behaviour_named(const char *name);
bool memory_has_room_for_replay(CUdevice device);
CUmemorytype memory_type(const void *address); /* 0 for pageable memory. */
void modules_end_with(CUcontext context);

/* NULL if it needs a current context and there is none. */
CUstream stream_resolve(CUstream handle, bool per_thread);
CUresult stream_submit(CUstream stream, struct operation *operation);
/* Runs what can run, and tells whether that was everything. */
bool context_advance(CUcontext context);
bool context_is_capturing(CUcontext context);
void event_reach(CUstream stream, const struct operation *operation);
CUresult event_submit(CUstream stream, struct operation operation);
/* False if it has to wait. */
bool operation_run(CUstream stream, struct operation *operation);

#endif
