/*
 * What the recorder knows: kernels, their families (one device and launch shape) and the rows of a
 * family (one set of size-like arguments). None is ever freed, and their number is limited.
 *
 * Other rooms may use the fields that are atomic or never change. For all else there are the
 * operations below, which take the table's lock and call neither the driver nor CUPTI under it.
 */
#ifndef ROOFPROBE_TABLE_H
#define ROOFPROBE_TABLE_H

#include "preload/format/counters.h"
#include "preload/format/profile_builder.h"
#include "preload/host/driver.h"
#include "preload/table/times.h"

/* What tracing adds to a direct launch on an H100: 2 us in a tight loop, 5 in a training job. */
#define TRACED_LAUNCH_COST_NS 3000.0
#define TRACED_BLOCK_COST_NS 7.0 /* At most, to the kernel, for each block on an SM. */
#define EVENTS_COST_NS 6000.0    /* Of timing a launch, to the host or the GPU. */

enum {
    PLAN_ABSENT = -1,
    PLAN_MAX_PASSES = 64,
    MAX_PARAMETERS = 1024,
    MAX_ARGUMENT_WORDS = 512,
    MOST_SURPLUS_ROWS = 128,
    MAX_RANGE_NAME_BYTES = 192,
    ROW_SLOTS = 1024,
    LAST_LAUNCHES = 8,
    WORK_COUNTERS = 5,
};

/* The sums of the whole run. Anyone may add to them. */
struct tallies {
    atomic_uint flags; /* enum run_flag. These, up to the blank line, go into struct record_run. */
    _Atomic(enum reason) timing_reason;
    _Atomic(enum park_cause) parked_for;
    atomic_uint visits, cupti_version;
    _Atomic uint64_t traced_launches, missed_launches, dropped_records, folded_launches;
    _Atomic uint64_t sampled_launches, replayed_launches;
    _Atomic uint64_t yielded_ns, setup_ns, sampling_ns, events_ns;
    _Atomic uint64_t longest_hold_ns, taken_out_ns;

    _Atomic uint64_t launches; /* As last collected. */
    _Atomic uint64_t copies;
    _Atomic uint64_t loaded_ns;       /* When the recorder was. */
    _Atomic uint64_t traced_work;     /* Launches and copies, which the cost of tracing follows. */
    _Atomic uint64_t trace_offset_ns; /* CUPTI's clock less clock_now_ns(); 0 if unknown. */
    atomic_uint families, conditional_graphs;
    /*
     * A conditional graph has run that was made before CUPTI last attached. Of such a body the
     * trace has one turn of each loop, or no times, and its records do not tell which graph is
     * theirs.
     */
    atomic_bool has_stale_bodies;
    atomic_bool shapes_change;    /* Those of some kernel do. */
    atomic_bool has_waiting_code; /* Or code that was not scanned. */
    _Atomic uint64_t novelty_launches,
        novelty_ns; /* When the last new shape appeared that may stay. */
};

extern struct tallies tallies;

/*
 * Which counters a chip has, and in which pass each is read. Every counter fits one pass, so any
 * launch can serve any pass. The order is memory, FLOP, detail, then tensor with BF16 first.
 */
struct plan {
    char chip[16];
    struct CUpti_Profiler_Host_Object *host; /* For evaluating what was read. */

    size_t count;
    const char *names[PROFILE_MAX_COUNTERS];
    uint8_t pass_of[PROFILE_MAX_COUNTERS]; /* Ascending. */
    int index_of[COUNTER_COUNT];           /* PLAN_ABSENT where the chip lacks the counter. */
    size_t first_tensor;                   /* The tensor counters are the last. */
    bool lacks_some_tensor;                /* One that the chip has needs several passes. */

    unsigned pass_count;
    unsigned common_pass_count; /* Up to and with the first tensor type. */
    uint64_t memory_passes;
    uint64_t flop_passes;
    uint64_t detail_passes;
    uint64_t tensor_passes;

    /* Those of the table, NULL where the chip lacks one; then one for each tensor counter. */
    const char *peaks[PEAK_COUNT + PROFILE_MAX_COUNTERS];
    size_t peak_count;
};

static inline uint64_t pass_bit(unsigned pass)
{
    return UINT64_C(1) << pass;
}

static inline uint64_t plan_common_passes(const struct plan *plan)
{
    return pass_bit(plan->common_pass_count) - 1;
}

struct device {
    struct record_device facts;
    char name[256];
    bool reaches_all_memory;           /* By HMM or ATS. */
    _Atomic(const struct plan *) plan; /* Set once, when counters are first wanted. */
    _Atomic(const double *) peaks;     /* Likewise. In the plan's order. */
    _Atomic uint64_t held_ns;          /* For how long samples have held the program... */
    _Atomic uint64_t first_hold_ns;    /* ...and since when. */
};

/* Where a launch runs. */
struct place {
    CUcontext context;
    struct device *device;
    uint32_t sm_count; /* Of a green context; 0 for the whole GPU. */
};

/* These go beside enum code_flag, and are not stored. */
enum scan_flag {
    SCAN_SIDE_EFFECTS = 1 << 17, /* printf and its like, which a replay would repeat. */
    SCAN_TENSOR = 1 << 18,
    SCAN_LINE_INFORMATION = 1 << 19,
    SCAN_AWAITS_PRODUCER = 1 << 20, /* It calls cudaGridDependencySynchronize(). */
};

#define SCAN_STORED_FLAGS 0xffffU

/* Code that has not been scanned may wait too. */
static inline bool scan_may_wait(uint32_t flags)
{
    return (flags & (CODE_SCANNED | CODE_POLLS)) != CODE_SCANNED;
}

/* A copy of a cubin with line information. It lives as long as the process. */
struct kept_cubin {
    size_t size;
    uint32_t written_as;
    uint8_t image[];
};

struct code_facts {
    uint32_t flags;           /* Of every loaded kernel with this name; 0 if none was scanned. */
    struct kept_cubin *cubin; /* The one loaded last, or NULL. */
    const struct half_mix *half_mix; /* HALF_OPCODES of them; NULL with no 16-bit instruction. */
};

struct parameter {
    uint32_t offset;
    uint32_t bytes;
};

/* Where code was loaded from. It lives as long as the process. */
struct origin {
    const char *file; /* Or PROFILE_FROM_MEMORY. */
    uint64_t offset;  /* Of the image in the file, or NO_OFFSET. In memory: a hash of the image. */
    size_t image_bytes; /* Of the copy of an image in memory; 0 if there is none. */
    uint32_t written_as;
    UT_hash_handle hh;
    uint8_t image[];
};

#define NO_OFFSET UINT64_MAX

struct kernel {
    const char *name;
    struct origin *origin; /* NULL if unknown. */
    struct record_kernel facts;
    struct code_facts code;
    enum reason excluded;
    bool has_layout;
    bool is_trusted; /* It is known to wait for no other work, whatever its code looks like. */
    _Atomic uint32_t legacy_shape[4]; /* From cuFuncSetBlockShape and cuFuncSetSharedSize. */

    struct shapes *shapes;
    const char *traced_name; /* CUPTI's copy of the name, which saves comparing. */
    uint32_t written_as;
    struct kernel *next;
    uint32_t parameter_count; /* Last, so that it shares a cache line with the list that follows. */
    struct parameter *parameters;
};

/* The families of one kernel on one device. */
struct shapes {
    uint32_t number;           /* As a family's. */
    atomic_bool keep_changing; /* They are then ranked and sampled as one. */
    atomic_bool have_samples;  /* All that they will get as one. */
    atomic_uint families, rows_made;
    struct device *device;
    struct shapes *next;
};

/*
 * Uninitialised bytes in its arguments fill each new shape with rows. The rows that it has by then
 * bound the work of the rest, whose arguments are no longer read.
 */
static inline bool shapes_ignore_arguments(const struct shapes *shapes)
{
    return PEEK(shapes->keep_changing) &&
           PEEK(shapes->rows_made) >= PEEK(shapes->families) + MOST_SURPLUS_ROWS;
}

struct family {
    struct family_key {
        struct kernel *kernel;
        struct device *device;
        struct launch_shape shape;
        uint32_t call;              /* See thread_call. */
        uint32_t sm_count;          /* See struct place. */
        uint64_t ignores_arguments; /* The table sets it. So wide that the key has no padding. */
    } key;
    struct shapes *shapes;
    enum reason excluded;   /* Why its rows never get counters. */
    uint32_t number;        /* Under PROFILE_MAX_ROWS, for what other rooms keep about it. */
    uint32_t word_count;    /* 0: not split by arguments. */
    _Atomic uint64_t *mask; /* The argument bits that tell rows apart. */
    uint64_t *first_words;
    uint64_t addresses[MAX_ARGUMENT_WORDS / 64]; /* A bit for each word that is a pointer. */

    uint32_t flags; /* enum row_flag */
    uint32_t blocks_per_sm;
    struct row *rows;
    unsigned row_count;
    bool untidy; /* It has gained a row or a time since rows were last compared. */
    UT_hash_handle hh;
};

static inline double family_blocks(const struct family *family)
{
    const uint32_t *grid = family->key.shape.grid;

    return (double)grid[0] * grid[1] * grid[2];
}

static inline uint64_t shape_threads(const struct launch_shape *shape)
{
    return (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2] * shape->block[0] *
           shape->block[1] * shape->block[2];
}

struct samples {
    double *values;  /* One per counter of the plan, NaN until it is read; or NULL. */
    uint64_t passes; /* Bits of those that are in. */
    enum cache_state cache_state;
    bool is_stale; /* To be taken anew if it is launched again. */
};

/* The launches of a row or a transfer whose stacks are sampled. */
struct caller_turns {
    uint64_t last, next;
};

struct row {
    struct family *family;
    _Atomic(struct row *) merged_into;
    atomic_bool needs_decision;        /* Its next launch may be one to sample. */
    _Atomic uint32_t timing_threshold; /* See share_threshold(). */
    uint32_t number;                   /* As a family's. */
    _Atomic(enum reason) reason;       /* Why it lacks counters, should the program end now. */
    atomic_bool has_sample, has_caller;
    bool may_wait;                  /* For other work, for all that is known. */
    bool has_many_blocks;           /* So many that the trace slows it more than events do. */
    _Atomic uint64_t needed_passes; /* The first pass, while there is no plan. */

    uint32_t flags;
    uint64_t signature;
    uint64_t *words;
    uint64_t launches, graph_launches, overlapped_launches;
    double folded_threads; /* See struct record_row. */
    uint64_t first_ns;
    struct caller_turns turns;
    struct times times;
    struct samples samples;
    uint32_t written_as;
    struct row *sibling;
};

static inline struct row *row_current(struct row *row)
{
    for (struct row *next; (next = PEEK(row->merged_into));)
        row = next;
    return row;
}

static inline struct kernel *row_kernel(const struct row *row)
{
    return row->family->key.kernel;
}

static inline struct shapes *row_shapes(const struct row *row)
{
    return row->family->shapes;
}

static inline struct device *row_device(const struct row *row)
{
    return row->family->key.device;
}

/* A snapshot of a row. */
struct row_facts {
    struct row *row;
    uint32_t flags; /* Its own and its family's. */
    unsigned family_rows;
    uint64_t launches, graph_launches, overlapped_launches, timed_launches;
    double typical_ns;        /* 0 if it has not been timed. */
    double family_longest_ns; /* The longest typical time of its family's rows. */
    double sampled_ns;        /* Under the memory counters, or 0. */
    double duration_ns;       /* The typical time, or else the sampled one. */
    uint64_t passes;
    enum cache_state cache_state;
    bool is_complete; /* It has a whole roofline. */
    bool is_stale;
    bool is_even;               /* It has several times, and they are alike. */
    bool is_by_events;          /* Most of its times are. */
    double work[WORK_COUNTERS]; /* For work_differs(). */
};

/* Whether two rows of a family are known to execute different amounts of work. */
bool work_differs(const double a[WORK_COUNTERS], const double b[WORK_COUNTERS]);

/* An NVTX range. */
struct range {
    struct range_key {
        struct range *parent;
        char name[MAX_RANGE_NAME_BYTES];
    } key;
    uint32_t written_as;
    UT_hash_handle hh;
};

/* A launching thread counts here, where it takes no lock and shares no memory with another. */
struct thread_counts {
    atomic_uint launches;
    _Atomic(struct row *) last_launches[LAST_LAUNCHES];
    unsigned collected;
    struct thread_counts *next;
    struct row_slot {
        struct family *family;
        uint64_t signature;
        struct range *range;
        uint64_t threads; /* Of each launch. They vary only in a folded family. */
        struct row *row;
        _Atomic uint64_t launches;
        uint64_t caller_turn; /* The launches at which the row's next turn may have come. */
        uint64_t collected;
    } slots[ROW_SLOTS];
};

/* The copies or memsets of one kind and about one size. Anyone may count them. */
struct transfer {
    _Atomic uint64_t count, bytes, repeated_count, repeated_bytes;
    _Atomic uint64_t caller_turn;
    struct caller_turns turns;
    struct record_transfer record; /* What the trace has said. */
    uint32_t written_as;
};

/* Of a graph that cannot be run node by node. They outlive it, for the profile. */
struct graph_totals {
    struct device *device;
    _Atomic(enum reason) reason; /* Why it has no counters. */
    atomic_bool has_sample;

    struct record_graph record;
    struct samples samples;
    struct graph_totals *next;
};

/* The rows that a graph launches. An update makes a new list, as records may still need the old. */
struct graph_rows {
    _Atomic uint64_t launches;
    _Atomic(struct range *) range; /* The one that those not yet collected were launched in. */

    uint64_t collected;
    struct graph_totals *totals;
    unsigned holders, ignored;
    struct graph_rows *next, **link; /* link is NULL once its graph has dropped it. */
    size_t count, transfer_count;    /* The transfers follow the kernels. */
    struct graph_row {
        uint32_t trace_id;
        struct launch_shape shape;
        struct row *row;
        struct transfer *transfer;
        uint64_t bytes;
        uint32_t stack; /* Of its capture, or PROFILE_NONE. */
    } nodes[];
};

/* The two ways in which a launch passes its arguments. */
struct arguments {
    void **pointers;
    void **extra;
};

/* Where one argument lies, or NULL if the launch does not supply it. */
const void *arguments_at(const struct kernel *kernel, struct arguments arguments, uint32_t index);

/* Each argument starts a new word. Returns the count, which depends on the kernel alone. */
uint32_t arguments_gather(const struct kernel *kernel, struct arguments arguments,
                          uint64_t words[MAX_ARGUMENT_WORDS]);

uint64_t arguments_signature(const struct family *family, const uint64_t *words);

/* Call once. A child of fork() then finds the table unlocked. */
void table_survive_forks(void);

/* False if the lock stays taken, as by a thread that a signal handler has interrupted. */
bool table_is_reachable(uint64_t patience_ns);

/* Finding and adding. Each gives NULL when it fails, as when memory is out. */
struct device *table_find_device(CUdevice ordinal);
struct device *table_known_device(CUdevice ordinal); /* It does not ask the driver. */
struct range *table_find_range(struct range *parent, const char *name); /* Else the parent. */
struct row *table_find_row(struct family *family, const uint64_t *words);
bool table_fill_slot(struct row_slot *slot, struct family *family, const uint64_t *words,
                     struct range *range, uint64_t threads);
struct family *table_find_family(struct family_key key); /* NULL: it is new, and there is room. */
struct family *table_add_family(struct family_key key, uint32_t blocks_per_sm,
                                struct arguments arguments);

/* A function's handle means one kernel for as long as the caller's generation stays the same. */
struct kernel *table_find_kernel(CUfunction handle, unsigned generation);
struct kernel *table_add_kernel(CUfunction handle, unsigned generation, const void *owner,
                                const struct kernel *described);
void table_forget_handles(const void *owner); /* Of a module or library, and its own. */

/* Where the code behind the handle of a module or library, or another key, was loaded from. */
struct origin *table_find_origin(const char *file, uint64_t offset, const void *image,
                                 size_t bytes);
void table_set_origin(const void *handle, const void *owner, struct origin *origin);
struct origin *table_origin(const void *handle);

/* What the scan has found, by kernel name. The cubin may be NULL. */
void table_add_code(const char *name, uint32_t flags, const struct half_mix mix[HALF_OPCODES],
                    struct kept_cubin *cubin);
struct code_facts table_find_code(const char *name);
void table_distrust_code(void); /* Unscanned code may have any of the names so far. */

/* Counting. Threads and graphs count for themselves until their counts are collected. */
void table_add_thread(struct thread_counts *counts);
void table_add_graph(struct graph_rows *rows, struct graph_totals *totals);
void table_remove_graph(struct graph_rows *rows); /* The table frees it. */
void table_collect_graph(struct graph_rows *rows, struct range *next_range);
struct graph_totals *table_keep_totals(struct graph_rows *rows, struct device *device,
                                       struct record_graph record);
void table_count(struct row *row, struct range *range, uint64_t threads, bool in_graph,
                 uint32_t flags);
struct transfer *table_find_transfer(const struct device *device, enum transfer_kind kind,
                                     bool is_pageable, uint64_t bytes);
void table_count_transfer(struct transfer *transfer, uint64_t count, uint64_t bytes_each);
uint64_t table_collect(void); /* Returns a number that grows with every change to the table. */
void table_restart(void);     /* Forgets every count and time, but not the counters. */

/*
 * Callers. These give the launches that a sample of the caller's stack would stand for now, or 0 if
 * none is due.
 */
uint64_t table_row_turn(struct row *row, struct row_slot *slot);
uint64_t table_transfer_turn(struct transfer *transfer);
void table_add_caller(enum subject_kind kind, void *subject, uint32_t stack, uint64_t launches);

/* For the timeline, by clock_now_ns(). */
void table_add_span(enum subject_kind kind, uint64_t start_ns, uint64_t end_ns, uint32_t stack);
void table_note_untraced(bool is_untraced);

/* Counters. values are indexed like the plan, and only those of these passes are read. */
void table_set_plan(struct device *device, const struct plan *plan);
void table_add_sample(struct row *row, uint64_t passes, const double *values,
                      enum cache_state cache_state);
void table_add_graph_sample(struct graph_totals *totals, const double *values);
void table_add_stall(const char *kernel, uint32_t offset, const char *reason, uint64_t samples);
void table_mark_stale(struct row *row);

/* Times. See times_add_reading(). After a period, later launches are estimated from later times. */
struct row_facts table_add_reading(struct row *row, uint64_t duration_ns,
                                   uint64_t earlier_launches);
void table_end_period(void);

/* A kernel, copy or memset from the trace. The fields after bytes are a kernel's. */
struct trace_record {
    bool is_transfer, is_pageable;
    enum transfer_kind transfer;
    uint32_t device, stream, correlation;
    uint64_t start_ns, end_ns, bytes;
    const char *name;
    struct launch_shape shape;
    uint32_t registers, static_shared_bytes, node_id;
    bool in_graph;
};

/* Says what a traced launch is, before its records come. With neither, its times do not count. */
void table_tag_launch(uint32_t correlation, struct row *row, struct graph_rows *graph);
void table_add_records(struct trace_record *records, size_t count);
void table_begin_trace(void);
void table_end_trace(bool has_all_records);

/* The overlap that is traced from now on stands for that of untraced launches too. */
void table_begin_stretch(void);

/* Snapshots. The list, which the caller frees, has the rows of a family side by side. */
struct row_facts table_row_facts(struct row *row, const struct row_slot *with); /* May be NULL. */
struct row_facts *table_all_rows(size_t *count);

/* Adds the run with its tallies, and all that follows it. Only the last has cubins and spans. */
void table_write(struct profile_builder *builder, struct record_run run, bool is_last,
                 const char *const calibrations[PROFILE_MAX_DEVICES]);

/* For the side file, after the last table_write(). */
void table_write_launches(struct profile_builder *builder);

#endif
