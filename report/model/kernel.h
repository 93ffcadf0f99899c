/*
 * One row of a report: the launches of one kernel with one shape and one amount of work.
 *
 * A figure that is not known is NaN, never 0. Work is per launch. All texts are printable.
 */
#ifndef ROOFPROBE_MODEL_KERNEL_H
#define ROOFPROBE_MODEL_KERNEL_H

#include "report/model/callers.h"
#include "report/model/device.h"
#include "report/model/spread.h"

/* A source line, or without line information an instruction, at which PC samples found warps. */
struct hot_line {
    char *file; /* NULL if unknown. */
    uint32_t line;
    uint32_t offset; /* Of its hottest instruction. */
    double share;    /* Of the kernel's samples. */
    char *stall;     /* The most frequent reason, such as "long_scoreboard". */
};

/* What the rows of one name share. */
struct function {
    size_t index; /* In the report's list. */
    char *mangled_name;
    char *name;
    char *short_name;
    char *source_file; /* NULL without line information. */
    double source_line;
    bool is_site;      /* It stands for a caller, and all its names are that one's label. */
    char *loaded_from; /* Empty if unknown, or if functions of this name had different ones. */

    /* From the first profile that has PC samples of it. The hottest first. */
    struct hot_line *hot_lines;
    size_t hot_line_count;
    uint64_t sampled_unix_ns;
};

/* The file that its code was loaded from, PROFILE_FROM_MEMORY, or NULL. */
static inline const char *function_origin(const struct function *function)
{
    return function->loaded_from && *function->loaded_from ? function->loaded_from : NULL;
}

/* "file:line", or NULL without line information. The caller frees it. */
char *function_source(const struct function *function);

/* The counters of one launch: enum counter, then the device's tensor counters. */
struct sample {
    double values[COUNTER_COUNT + TENSOR_MAX_COUNTERS];
    enum cache_state cache_state;
    uint32_t flags; /* ROW_TENSOR_SETTLED and ROW_UNROLLED */
};

struct times {
    double launches;
    double graph_launches;
    double timed_launches; /* If 0, the times below come from the sample, or are NaN. */
    double event_launches; /* Those of the timed ones that were not traced. */
    double overlapped_launches;
    double total_ns;
    double estimated_ns; /* The part of the total that stands for launches that were not timed. */
    double error_ns;     /* The total's standard error. */
    double median_ns;
    double min_ns;
    double max_ns;
    double tracing_ns; /* Of each launch: already taken off all of these times and the spread. */
    struct spread spread;
    /* For launches that nothing has timed: their total by the kernel's other shapes, or 0. */
    double inferred_ns;
    double inferred_error_ns;
};

enum pipe {
    PIPE_FP16,
    PIPE_FP32,
    PIPE_FP64,
    PIPE_TENSOR,
    PIPE_COUNT
};

enum level {
    LEVEL_REQUESTED,
    LEVEL_L1,
    LEVEL_L2,
    LEVEL_DRAM,
    LEVEL_COUNT
};

struct work {
    double flop[PIPE_COUNT]; /* Where the counters leave doubt, the least that it can be. */
    double total_flop;
    double doubtful_flop[PIPE_COUNT]; /* How much more it can be. */
    double total_doubtful_flop;
    double bytes[LEVEL_COUNT];
    double dram_read_bytes;
    double dram_write_bytes;
    double warp_instructions;
    double intensity[LEVEL_COUNT]; /* FLOP per byte; NaN where no byte moved. */
};

enum work_source {
    WORK_NONE,
    WORK_COUNTERS,
    WORK_CALL,
    WORK_CODE,
};

/* A launch's work without counters. With WORK_NONE, the figures mean nothing. */
struct derived {
    enum work_source from;
    uint32_t refusal;      /* Why its code gave nothing. */
    struct interval flop;  /* Of all pipes, also of one that is not known. */
    struct interval bytes; /* Compulsory for a call, and requested for code. */
    struct interval pipe_flop[PIPE_COUNT];
    char tensor_type[TENSOR_TYPE_BYTES];
};

/* What tables and charts show: the measured figures, or else derived ones, which they must mark. */
struct rates {
    bool is_derived; /* Its bytes then stand in for DRAM's. */
    double flop;
    double doubtful_flop;
    double bytes[LEVEL_COUNT];
    double flop_per_s;
    double doubtful_flop_per_s;
    double dram_per_s;
};

enum roof_id {
    ROOF_DRAM,
    ROOF_L2,
    ROOF_L1,
    ROOF_FP16,
    ROOF_FP32,
    ROOF_FP64,
    ROOF_TENSOR,
    ROOF_SHARED,
    ROOF_ISSUE,
    ROOF_INTEGER,
    ROOF_SPECIAL,
    ROOF_COUNT
};

enum roof_kind {
    ROOF_THEORETICAL,
    ROOF_MEASURED, /* Where the GPU has no such ceiling, the theoretical one stands in. */
};

/* A limit, at the clocks that the kernel ran at and for its mix of tensor types. */
struct roof {
    double work; /* Bytes, FLOP or warp instructions. */
    double theoretical_per_s;
    double measured_per_s;
    enum roof_kind kind; /* Which of the two the fraction refers to. */
    double fraction;     /* The time that the work takes at this roof, over the kernel's. */
};

struct tensor_work {
    char type[TENSOR_TYPE_BYTES]; /* "bf16", "fp16_sparse" */
    double flop;                  /* As counted, which is what takes the pipe's time. */
    double doubtful_flop;         /* The part of it that a false predicate may have cancelled. */
    double theoretical_per_s;
    double measured_per_s;
};

struct roofline {
    double duration_ns; /* The time that goes with the counters; NaN if none does. */
    double sm_clock_hz;
    double flop_per_s;
    double doubtful_flop_per_s;
    double bytes_per_s[LEVEL_COUNT];
    struct roof roofs[ROOF_COUNT];
    struct tensor_work *tensor; /* Only the types in use. */
    size_t tensor_count;
    double fraction; /* Of the nearest roof. If NaN there is no roofline, and no nearest roof. */
    enum roof_id nearest;
    bool is_latency_bound;
    bool may_be_cached; /* The nearest roof is DRAM's, but any level may have served the bytes. */
};

struct finding {
    const char *id; /* "uncoalesced"; docs/findings.md lists them. */
    const char *title;
    char *evidence;
    const char *advice;
    double saved_ns; /* An estimate, over the whole run. */
    /* Findings of one id with the same cause have one cure. With 0, so have those of one kernel. */
    uint64_t cause;
};

struct kernel {
    const struct function *function;
    const struct device *device;
    struct launch_shape shape; /* All 0 in a row of many shapes. */
    struct record_kernel code; /* Its strings and cubin mean nothing here. */
    uint32_t blocks_per_sm;    /* The driver's figure, or PROFILE_NONE. */
    struct sample *sample;     /* NULL without counters. */
    uint32_t reason;           /* The recorder's enum reason for missing counters. */
    uint32_t sm_count;         /* Of its green context; 0 for the whole GPU. */
    double folded_threads;     /* See struct record_row. Only for joining shapes. */
    double first_ns;           /* Its first launch in the first process that has one, or 0. */
    struct callers callers;

    const struct record_call *call; /* NULL for none. In a row of many shapes, the heaviest. */
    bool is_main_of_call;           /* It takes most of the call's time, and so has its work. */
    double bus_bytes;               /* Of a collective. */
    struct derived derived;

    /* With NOTE_MANY_SHAPES: how many, and the relative standard error of the counted work. */
    double shape_count;
    double work_error;

    struct times times;
    double share;          /* Of all kernels' time. */
    double group_coverage; /* In a group: the share of its time that has a roofline. */
    size_t number;         /* From 1, heaviest first, whatever is selected. */
    struct work work;
    enum work_source work_from; /* What the roofline rests on. */
    struct roofline roofline;   /* Its rates and its tensor list are measured, or unknown. */
    struct rates rates;
    const char *unmeasured;   /* Why a figure above is NaN, or NULL. */
    const char *underived;    /* Why derived work gives it no roofline either, or NULL. */
    uint32_t notes;           /* See notes.h. */
    struct finding *findings; /* The largest saving first. */
    size_t finding_count;
    bool is_in_chain; /* One that is among the program's findings. */
};

/* The names that JSON and the calibration use. */
extern const char *const pipe_names[PIPE_COUNT];
extern const char *const level_names[LEVEL_COUNT];
extern const char *const roof_names[ROOF_COUNT];
extern const char *const roof_kind_names[2];
extern const char *const work_source_names[4];

/* For prose: "DRAM", "shared memory"; and the unit of a roof's rate. */
extern const char *const roof_titles[ROOF_COUNT];
extern const char *const roof_units[ROOF_COUNT];

/* NaN if it was not read. */
double kernel_counter(const struct kernel *kernel, enum counter counter);

/* The SMs that it can use, and their share of the GPU's. */
double kernel_sm_count(const struct kernel *kernel);
double kernel_sm_share(const struct kernel *kernel);

double kernel_mean_ns(const struct kernel *kernel);

/* A roof's name, "latency", "memory", or NULL without a roofline. */
const char *kernel_bound(const struct kernel *kernel);

bool kernel_has_shape(const struct kernel *kernel);
double kernel_blocks(const struct kernel *kernel);
double kernel_block_threads(const struct kernel *kernel);
double kernel_threads(const struct kernel *kernel);

/* "64x8" for {64, 8, 1} and "x". The caller frees it. */
char *kernel_extents_text(const uint32_t extents[3], const char *separator);

/* A field that may be PROFILE_NONE. */
double kernel_fact(uint32_t field);

/* Works out everything from the times and the sample, except the share. */
void kernel_analyse(struct kernel *kernel, enum roof_kind roof_kind);

/* Sets the rates from the measured work and the roofline. */
void kernel_show_measured(struct kernel *kernel);

void kernel_free(struct kernel *kernel);

#endif
