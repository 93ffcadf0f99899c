/*
 * The layout of a .roofprobe file; docs/developers/profile-format.md says when it is written.
 *
 * A header, then records. Numbers are little-endian and the structures have no padding. A record
 * refers to an earlier one by its position among the records of that type, counted from 0.
 */
#ifndef ROOFPROBE_PROFILE_FORMAT_H
#define ROOFPROBE_PROFILE_FORMAT_H

#include <stdint.h>

#define PROFILE_MAGIC "ROOFPROF"
#define PROFILE_SUFFIX ".roofprobe"
#define PROFILE_NONE UINT32_MAX
#define PROFILE_FROM_MEMORY "memory" /* In place of a path: the code lay in no mapped file. */

enum {
    PROFILE_VERSION = 1,
    /* The recorder stays within these limits, and the reader refuses what exceeds them. */
    PROFILE_MAX_BYTES = 128 << 20,
    PROFILE_MAX_STRING_BYTES = 1 << 20,
    PROFILE_MAX_DEVICES = 64,
    PROFILE_MAX_COUNTERS = 192,    /* Of a device, and as many peaks. */
    PROFILE_MAX_KERNELS = 1 << 16, /* And as many cubins. */
    PROFILE_MAX_ROWS = 1 << 16,    /* And as many graphs. */
    PROFILE_MAX_RANGES = 1 << 13,
    PROFILE_MAX_DURATIONS = 33,
    PROFILE_MAX_CALLERS = 1 << 17,
    PROFILE_MAX_TRANSFERS = 1 << 16,
    PROFILE_MAX_SPANS = 1 << 15,
    PROFILE_MAX_STALLS = 1 << 17,
    /* Past this many rows, the recorder folds new shapes into one row per kernel. */
    PROFILE_SHAPE_LIMIT = 1 << 14,
};

struct profile_header {
    char magic[8];
    uint32_t version;
    uint32_t body_crc32;
    uint64_t body_bytes;
};

/* Readers skip the types they do not know. */
enum record_type {
    RECORD_STRING = 1, /* Any bytes but 0, with no terminator. String 0 is the empty one. */
    RECORD_RUN = 2,    /* Exactly one. */
    RECORD_DEVICE = 3,
    RECORD_COUNTER = 4,
    RECORD_PEAK = 5,
    RECORD_CUBIN = 6, /* An ELF image with line information. */
    RECORD_KERNEL = 7,
    RECORD_ROW = 8,
    RECORD_GRAPH = 9,
    RECORD_DURATIONS = 10, /* Of the row or graph just before: even quantiles, float ns. */
    RECORD_VALUES = 11,    /* Of the row or graph just before: struct record_value[]. */
    RECORD_RANGE = 12,
    RECORD_RANGE_USE = 13,
    RECORD_LAST_LAUNCHES = 14, /* uint32_t rows, oldest first. */
    RECORD_MODULE = 15,        /* This and the next three are in stack_format.h. */
    RECORD_FRAME = 16,
    RECORD_STACK = 17,
    RECORD_SYMBOL = 18, /* The reporter adds these at exit. */
    RECORD_CALL = 19,   /* In call_format.h. */
    RECORD_TRANSFER = 20,
    RECORD_CALLER = 21,
    RECORD_SPANS = 22,   /* struct record_span[], in no order. At most one, and only at exit. */
    RECORD_DERIVED = 23, /* The reporter adds these at exit. */
    RECORD_STALL = 24,
};

/* A structure may grow at its end: a reader takes absent fields as 0 and ignores extra ones. */
struct record_header {
    uint32_t type;
    uint32_t bytes; /* Of what follows. */
};

enum profile_mode {
    MODE_ROOFLINE = 0,
    MODE_TIME = 1,
    MODE_DETAIL = 2,
    MODE_OFF = 3,
    MODE_LIGHT = 4,
};

/* By enum profile_mode. */
#define PROFILE_MODE_NAMES "roofline", "time", "detail", "off", "light"

/* How far a time from CUDA events can be from the traced one. */
#define PROFILE_EVENT_ERROR_NS 3000.0

/* Why counters or times are missing. The numbers are stored: add only at the end. */
enum reason {
    REASON_NONE = 0,
    REASON_TIME_MODE = 1,
    REASON_FILTERED = 2, /* ROOFPROBE_KERNELS or ROOFPROBE_SKIP */
    REASON_DENIED = 3,
    REASON_BUSY = 4, /* Another process holds the counters. */
    REASON_NO_CUPTI = 5,
    REASON_OLD_CUPTI = 6, /* Or an old driver. */
    REASON_UNSUPPORTED = 7,
    REASON_CUPTI_FAILED = 8,
    REASON_OTHER_PROFILER = 9, /* One inside this process. */
    REASON_COMMUNICATION = 10, /* NCCL, NVSHMEM and their like */
    REASON_MAY_WAIT = 11,      /* It polls memory, and is not known to need nobody. */
    REASON_WAITS = 12,         /* It did not finish while it ran alone. */
    REASON_NEVER_IDLE = 13,    /* Other work never left the GPU. */
    REASON_CAPTURE = 14,
    REASON_FEW_LAUNCHES = 15,  /* The program ended before every pass had had a launch. */
    REASON_REPLAY_UNSAFE = 16, /* Few launches, and a replay might change the program's memory. */
    REASON_LOW_MEMORY = 17,    /* Few launches, and no room to save memory for a replay. */
    REASON_BUDGET = 18,
    REASON_MINOR = 19, /* Too small a share of GPU time to be worth a sample. */
    REASON_GRAPH = 20, /* It runs only in a graph that cannot safely be run node by node. */
    REASON_FOLDED = 21,
    REASON_UNSEEN = 22, /* The host does not launch it, so it is known from the trace alone. */
    REASON_LIGHT_MODE = 23,
    REASON_NO_EVENTS = 24,     /* Nothing was traced, and events timed none of its launches. */
    REASON_SELF_TIMED = 25,    /* The program's own events were timing it. */
    REASON_PARTITION = 26,     /* It runs in a green context. */
    REASON_SHAPE_CHANGES = 27, /* Its kernel was sampled at other shapes. */
    REASON_PARENT = 28,        /* Its code launches work, which counters would add to its own. */
    REASON_THREADS = 29,       /* The counters would have left its threads slowed for good. */
    REASON_COUNT
};

/* Why CUPTI stayed attached to the end. The numbers are stored: add only at the end. */
enum park_cause {
    PARK_NONE = 0,
    PARK_TIMING_ALL = 1,
    PARK_PAUSE = 2,
    PARK_CLIENT = 3,
    PARK_CONTEXTS = 4,
    PARK_EAGER_LOADING = 5,
    PARK_VERSION = 6,
    PARK_UNTRACED_GRAPH = 7,
    PARK_NEVER_IDLE = 8,
    PARK_MISSED_LAUNCHES = 9,
    PARK_FAILURE = 10,
    PARK_OFTEN_NEEDED = 11,
    PARK_COUNT
};

enum run_flag {
    RUN_COMPLETE = 1 << 0, /* Written at exit; without it, a snapshot of a running process. */
    RUN_THINNED = 1 << 1,  /* Only a part of the launches was traced. */
    RUN_NARROWED = 1 << 2, /* A delay or cudaProfilerStart left a part of the run out. */
    RUN_YIELDED = 1 << 3,  /* Another profiler had CUPTI for yielded_ns; counting went on. */
    RUN_GPU_FAULT = 1 << 4,
    RUN_COLD_CACHE = 1 << 5,
    RUN_RANGES_FOLDED = 1 << 6,   /* Past their limit, new NVTX ranges counted as their parent. */
    RUN_TRANSFERS = 1 << 7,       /* RECORD_TRANSFER has every copy and memset. */
    RUN_DEVICE_GRAPHS = 1 << 8,   /* The program has made graphs that kernels can launch. */
    RUN_UNTRACED_BODIES = 1 << 9, /* Kernels in a conditional graph have run uncounted. */
};

struct record_run {
    uint32_t flags;
    uint32_t mode;
    uint32_t host;    /* string */
    uint32_t command; /* string */
    uint32_t label;   /* string */
    uint32_t job;     /* string that the ranks of one job share; empty without a launcher */
    uint32_t pid;
    uint32_t rank;       /* PROFILE_NONE without a launcher */
    uint32_t rank_count; /* 0 if unknown */
    uint32_t driver_version;
    uint32_t cupti_version;
    uint32_t timing_reason; /* Why nothing was traced. Events may have given times. */
    uint64_t started_unix_ns;
    uint64_t wall_ns; /* Since the first launch. */
    /* The cross-check: kernels in CUPTI's trace, and those of them that passed no interposer. */
    uint64_t traced_launches;
    uint64_t missed_launches;
    uint64_t dropped_records;
    uint64_t folded_launches;
    uint64_t yielded_ns;
    /* The cost: measured time that the program's threads were held, and an estimate for tracing. */
    uint64_t setup_ns;
    uint64_t sampling_ns;
    uint64_t tracing_ns;
    uint64_t sampled_launches;
    uint64_t replayed_launches;
    uint32_t id;     /* string that all processes of one job share, and no other; may be empty */
    uint16_t visits; /* How often CUPTI was attached; 0 if unknown. */
    uint16_t parked_for; /* enum park_cause */
    uint64_t events_ns;  /* An estimate of what timing by events has cost. */
    uint64_t longest_hold_ns;
    uint64_t taken_out_ns; /* Of the times that the program has read from its own events. */
};

struct record_device {
    uint32_t ordinal;
    uint32_t name;        /* string */
    uint32_t chip;        /* string; empty if counters were never set up */
    uint32_t calibration; /* string: the JSON that "roofprobe calibrate" stored, or empty */
    uint8_t uuid[16];
    uint32_t capability_major;
    uint32_t capability_minor;
    uint32_t sm_count;
    uint32_t max_sm_clock_khz;
    uint32_t memory_clock_khz;
    uint32_t memory_bus_bits;
    uint32_t l2_bytes;
    uint32_t registers_per_sm;
    uint32_t threads_per_sm;
    uint32_t blocks_per_sm;
    uint32_t shared_bytes_per_sm;
    uint32_t reserved_shared_bytes_per_block;
    /* From here on, scaled up from the traced share in a run with RUN_THINNED or RUN_YIELDED. */
    uint64_t span_ns;    /* From the first work on this device to the last. */
    uint64_t overlap_ns; /* Summed durations of kernels, copies and memsets, less their union. */
    uint64_t copies;
    uint64_t copy_ns;
    uint64_t copy_bytes;
    uint64_t memsets;
    uint64_t memset_ns;
    uint64_t memset_bytes;
    uint64_t profiler_ns; /* The part of the span in which the recorder held the program. */
};

/* One counter in a device's plan. A counter that the chip lacks has no record. */
struct record_counter {
    uint32_t device;
    uint32_t name; /* string: NVIDIA's name with its roll-up, such as "dram__bytes_read.sum" */
    uint32_t pass;
};

struct record_peak {
    uint32_t device;
    uint32_t name; /* string: NVIDIA's name, ending in ".peak_sustained" */
    double per_cycle;
};

/* What the recorder saw in a kernel's machine code. */
enum code_flag {
    CODE_SCANNED = 1 << 0, /* Without it, the others mean nothing. */
    CODE_POLLS = 1 << 1,
    CODE_HALF_MATH = 1 << 2,  /* Real 16-bit arithmetic. */
    CODE_HALF_MOVES = 1 << 3, /* Constants and conversions that the FP16 counters also count. */
    CODE_HALF_MIX = 1 << 4,   /* The kernel's half_mix is filled in. */
    /* The tensor counters also count instructions whose predicate is false. */
    CODE_PREDICATED_FLOAT_MMA = 1 << 5,
    CODE_PREDICATED_INTEGER_MMA = 1 << 6,
    CODE_PREDICATED_FP64_MMA = 1 << 7,
    CODE_LAUNCHES = 1 << 8, /* It can launch kernels or graphs, whose work counters add to its. */
};

/* The 16-bit instructions that have a counter. */
enum half_opcode {
    HALF_ADD,
    HALF_MULTIPLY,
    HALF_FMA,
    HALF_OPCODES
};

enum {
    HALF_MOST_FLOP = 4
};

/* One counter's instructions do from 0 to 4 FLOP each. This is what a kernel's code says of them.
 */
struct half_mix {
    /* By their FLOP: how many of them each thread runs, outside loops and functions. */
    uint32_t certain[HALF_MOST_FLOP + 1];
    uint32_t possible[HALF_MOST_FLOP + 1]; /* Besides the certain ones. */
    /* The mean FLOP of any others lies between these two. */
    uint32_t has_repeated;
    float repeated_low;
    float repeated_high;
};

/* One loaded function. Several may have the same name. Unknown facts are PROFILE_NONE. */
struct record_kernel {
    uint32_t name; /* string, mangled */
    uint32_t code_flags;
    uint32_t cubin;
    uint32_t registers;
    uint32_t static_shared_bytes;
    uint32_t constant_bytes;
    uint32_t local_bytes;  /* per thread: the stack frame */
    uint32_t architecture; /* 90 for sm_90 */
    struct half_mix half_mix[HALF_OPCODES];
    uint32_t loaded_from; /* string: the file that held its code; empty if unknown */
};

struct launch_shape {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t cluster[3]; /* 0 without clusters */
    uint32_t dynamic_shared_bytes;
};

/*
 * Total time is timed_ns + estimated_ns. Launches under counters are never timed. With
 * timed_launches 0, estimated_ns is 0 too, and only gpu__time_duration can give a time.
 */
struct record_times {
    uint64_t launches;
    uint64_t timed_launches;
    uint64_t timed_ns;
    uint64_t min_ns;
    uint64_t max_ns;
    double estimated_ns;      /* For the launches that were not timed. */
    double estimate_error_ns; /* Its standard error. */
    uint64_t event_launches;  /* Those of the timed ones whose time is from CUDA events. */
};

enum row_flag {
    ROW_FOLDED = 1 << 0,           /* Many shapes; the shape field is 0. */
    ROW_ARGUMENTS_MERGED = 1 << 1, /* An argument that kept changing is ignored. */
    ROW_COUNTED_BY_TRACE = 1 << 2, /* The count covers only the time that was traced. */
    ROW_TENSOR_SETTLED = 1 << 3,   /* The tensor counters that have no value are known to be 0. */
    ROW_UNROLLED = 1 << 4,         /* Sampled while its graph ran node by node. */
    ROW_STARTED_EARLY = 1 << 5,    /* Its times leave out its wait for the kernel before it. */
    /* Its kernel keeps getting new shapes, so each pass of counters may be from another row. */
    ROW_SHAPE_CHANGES = 1 << 6,
};

/* What L2 held when the memory counters were read. */
enum cache_state {
    CACHE_UNSAMPLED = 0,
    CACHE_AS_LEFT = 1,
    CACHE_REPLAYED = 2,
    CACHE_COLD = 3,
};

/* A row counts as overlapped if more than this share of its timed launches were. */
#define PROFILE_OVERLAPPED_SHARE 0.1

/* The launches of one function with one shape and one set of size-like arguments. */
struct record_row {
    uint32_t kernel;
    uint32_t device;
    struct launch_shape shape;
    uint32_t flags;
    uint32_t reason; /* Why counters are missing; some passes may be there all the same. */
    uint32_t cache_state;
    uint32_t blocks_per_sm;       /* The driver's occupancy figure, or PROFILE_NONE. */
    uint64_t graph_launches;      /* Those of the launches that were graph nodes. */
    uint64_t overlapped_launches; /* Those of the timed ones that ran beside another kernel. */
    struct record_times times;
    uint32_t call;     /* 1 + the RECORD_CALL that launched it; 0 for none. */
    uint32_t sm_count; /* Of its green context; 0 for the whole GPU. */
    uint64_t first_ns; /* When it was first launched, on the clock of the spans; 0 if unknown. */
    double folded_threads; /* With ROW_FOLDED, of all its launches together; 0 if unknown. */
};

/* Why a graph was not run node by node. */
enum graph_obstacle {
    OBSTACLE_NONE = 0,
    OBSTACLE_CONDITIONAL = 1,
    OBSTACLE_HOST_NODE = 2,
    OBSTACLE_MEMORY_NODE = 3,
    OBSTACLE_WAITING_NODE = 4, /* Events, semaphores, memory operations, kernels that may wait. */
    OBSTACLE_UPDATED = 5,      /* Changed in a way that the recorder does not follow. */
    OBSTACLE_OTHER = 6,
};

/*
 * The totals of a graph with such an obstacle. Its kernels have rows of their own, so its time
 * (the sum of its traced kernels, per launch) is not added to theirs.
 */
struct record_graph {
    uint32_t device;
    uint32_t obstacle;
    uint32_t kernel_nodes;
    uint32_t reason; /* Why it has no memory counters either. */
    uint64_t launches;
    uint64_t timed_launches;
    uint64_t timed_ns;
};

/* Per launch. A counter that was not read has no entry. */
struct record_value {
    uint32_t counter;
    uint32_t unused;
    double value;
};

/* An NVTX range, identified by its name and the ranges around it. */
struct record_range {
    uint32_t parent; /* PROFILE_NONE at the top */
    uint32_t name;   /* string */
};

/* Launches of a row for which this range was the innermost one. */
struct record_range_use {
    uint32_t range;
    uint32_t row;
    uint64_t launches;
};

enum transfer_kind {
    TRANSFER_TO_DEVICE = 0,
    TRANSFER_TO_HOST = 1,
    TRANSFER_ON_DEVICE = 2,
    TRANSFER_TO_PEER = 3,
    TRANSFER_ON_HOST = 4,
    TRANSFER_MEMSET = 5,
    TRANSFER_KINDS
};

/*
 * The copies or memsets of one kind whose sizes lie within the same power of two. The counts and
 * bytes are exact. Only the trace times them.
 */
struct record_transfer {
    uint32_t device;
    uint16_t kind;
    uint16_t is_pageable; /* Its host memory is not pinned. */
    uint64_t count;
    uint64_t bytes;
    /* Copies to the device with the source, size and sampled contents of a recent one. */
    uint64_t repeated_count;
    uint64_t repeated_bytes;
    uint64_t timed_count;
    uint64_t timed_bytes;
    uint64_t timed_ns;
    double timed_squares; /* The sum over the timed ones of ns * ns / bytes, for their spread. */
};

/* What a caller or a span is about. */
enum subject_kind {
    SUBJECT_ROW = 0,
    SUBJECT_TRANSFER = 1,
    SUBJECT_WAIT = 2,     /* A thread waits for the GPU. The subject is its stack, or none. */
    SUBJECT_RECORDER = 3, /* The recorder holds the program. */
    SUBJECT_UNTRACED = 4, /* Kernels run, but are not traced. */
    SUBJECT_COUNTERS = 5, /* The recorder has the counters, which slows every launch call. */
};

/* A sampled stack of a row or a transfer. A graph's node has the stack of its capture. */
struct record_caller {
    uint32_t kind; /* enum subject_kind */
    uint32_t subject;
    uint32_t stack;
    float launches; /* That it stands for. Only their proportions within a subject matter. */
};

/*
 * The latest PROFILE_MAX_SPANS pieces of the timeline, in ns since the recorder was loaded. Waits,
 * holds and untraced times have no device and no stream.
 */
struct record_span {
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t subject; /* PROFILE_NONE if unknown. */
    uint32_t stream;
    uint32_t device;
    uint32_t kind; /* enum subject_kind */
};

/* The PC samples that found the warps of a kernel at one instruction, for one reason. */
struct record_stall {
    uint32_t kernel; /* The first of its name. The samples are of all, and of all their rows. */
    uint32_t offset; /* From the start of its code. */
    uint32_t reason; /* string, such as "long_scoreboard"; "selected" is no stall */
    uint32_t unused;
    uint64_t samples;
};

/* Why a row's work could not be derived from its code. Stored: add only at the end. */
enum refusal {
    REFUSAL_NONE = 0,
    REFUSAL_NO_DISASSEMBLER = 1,
    REFUSAL_NO_CODE = 2,     /* The file is gone or has changed, or there is only PTX. */
    REFUSAL_INSTRUCTION = 3, /* One that the reporter does not know. */
    REFUSAL_DATA = 4,        /* A loop's length depends on loaded data or on a changing argument. */
    REFUSAL_LIMIT = 5,       /* Of time or memory. */
    REFUSAL_COUNT
};

/* Both ends are NaN if the figure is unknown. */
struct interval {
    double low;
    double high;
};

/* One launch's work from its machine code and arguments, defined as for the counters. */
struct record_derived {
    uint32_t row;
    uint32_t refusal;
    uint32_t tensor_type; /* string: as in the tensor counters' names, such as "bf16"; or empty */
    uint32_t unused;
    struct interval fp16_flop;
    struct interval fp32_flop;
    struct interval fp64_flop;
    struct interval tensor_flop;
    struct interval requested_bytes;
};

#endif
