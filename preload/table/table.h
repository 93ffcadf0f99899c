/*
 * What the recorder knows: kernels, their families (one device and shape) and the rows of a family
 * (one set of size-like arguments). None of them is ever freed, and their number is limited.
 *
 * Fields that change are guarded by the table lock unless they are atomic. The driver and CUPTI
 * call back into code that takes this lock, so nobody calls them while holding it.
 */
#ifndef ROOFPROBE_TABLE_H
#define ROOFPROBE_TABLE_H

#include "preload/code/modules.h"
#include "preload/host/driver.h"
#include "preload/host/hash.h"
#include "preload/table/times.h"

struct plan;

/* Sums over the traced work of a device, to be scaled up to the whole run. */
enum device_sum {
    SUM_OVERLAP_NS,
    SUM_COPIES,
    SUM_COPY_NS,
    SUM_COPY_BYTES,
    SUM_MEMSETS,
    SUM_MEMSET_NS,
    SUM_MEMSET_BYTES,
    SUM_COUNT
};

enum {
    TIMELINE_STREAMS = 64
};

/* The kernel that ends last in a stream. */
struct stream_end {
    uint32_t stream;
    uint32_t correlation;
    uint64_t end_ns;
};

struct timeline {
    uint64_t first_ns; /* Times are on the clock of CUPTI. */
    uint64_t last_start_ns;
    uint64_t last_ns;
    uint64_t last_kernel_start_ns; /* Of the kernel that ends last. */
    uint64_t last_kernel_end_ns;
    uint32_t last_kernel_stream;
    bool last_kernel_overlapped;
    struct row *last_kernel;
    struct stream_end streams[TIMELINE_STREAMS]; /* By the low bits of their ids. */
    double whole[SUM_COUNT];  /* From the start of the run, where everything was traced. */
    double bursts[SUM_COUNT]; /* From the bursts after it. */
};

struct device {
    struct record_device facts;
    char name[256];
    const struct plan *plan; /* Set once, when counters are first wanted. */
    double *peaks;           /* In the plan's order. */
    struct timeline timeline;
    uint64_t first_hold_ns;
    uint64_t last_launch_ns;
    uint32_t written_as;
    uint32_t first_counter_written_as;
};

struct parameter {
    uint32_t offset;
    uint32_t bytes;
};

struct kernel {
    const char *name;
    struct record_kernel facts;
    struct code_facts code;
    enum reason excluded;
    bool has_layout;
    uint32_t parameter_count;
    struct parameter *parameters;

    /* The evidence that it needs nobody, or does. */
    unsigned trials_passed;
    unsigned trials_failed;
    bool overlapped;     /* With a kernel in another stream. */
    bool points_outside; /* An argument has pointed to the host or to another device. */

    struct launch_shape legacy_shape; /* From cuFuncSetBlockShape and cuFuncSetSharedSize. */
    const char *traced_name;          /* CUPTI's copy of the name, which saves comparing. */
    uint32_t written_as;
    uint32_t *name_written_as; /* Shared by the kernels of one name. */
    struct kernel *next;
};

struct family_key {
    struct kernel *kernel;
    struct device *device;
    struct launch_shape shape;
};

struct family {
    struct family_key key;
    uint32_t flags; /* enum row_flag */
    uint32_t blocks_per_sm;
    uint32_t word_count;    /* 0: not split by arguments. */
    _Atomic uint64_t *mask; /* The argument bits that tell rows apart. */
    uint64_t *first_words;
    struct row *rows;
    unsigned row_count;
    double untimed_guess_ns; /* What the last ranking took an untimed launch for. */
    bool awaited;            /* The last ranking wants counters for one of its rows. */
    bool untidy;             /* It has gained a row or a time since rows were last compared. */
    unsigned eager_rows;
    unsigned retakes;
    unsigned demands; /* For a burst of tracing. */
    UT_hash_handle hh;
};

struct samples {
    double *values;  /* One per counter of the plan, NaN until it is read; or NULL. */
    uint64_t passes; /* Bits of those that are in. */
    enum cache_state cache_state;
    enum reason reason;
    uint64_t promised; /* Passes under way, whose values are not decoded yet. */

    unsigned retakes;
    bool stale;             /* To be taken anew if it is launched again. */
    bool eager;             /* Sampled before its weight was known. */
    bool wanted;            /* Heavy enough, by the last ranking. */
    uint64_t rank_again_at; /* The launches before one waits for a ranking again. */
};

struct row {
    struct family *family;
    _Atomic(struct row *) merged_into;
    atomic_bool attention;             /* Its next launch must go through the sampler. */
    _Atomic uint32_t timing_threshold; /* These three serve watch/watch.h. */
    uint16_t event_timings;
    uint16_t lost_timings;
    uint32_t flags;
    uint64_t signature;
    uint64_t *words;
    uint64_t launches;
    uint64_t graph_launches;
    uint64_t overlapped_launches;
    struct times times;
    uint32_t spike_correlation; /* Of its last traced launch, if that was far the longest. */
    struct samples samples;
    uint64_t ranked_launches; /* The count at the last ranking. */
    double recent_launches;   /* A count that fades. */
    uint32_t written_as;
    struct row *sibling;
};

struct table {
    struct device *devices[PROFILE_MAX_DEVICES];
    struct kernel *kernels;
    struct family *families;
    struct record_run run; /* Its flags and tallies; the writer adds the rest. */
    uint64_t changes;
    uint64_t launches;
    /* The launches so far, and the time, when the newest family appeared. */
    uint64_t novelty_launches;
    uint64_t novelty_ns;
};

extern struct table table;

void table_lock(void);
bool table_try_lock(uint64_t patience_ns);
void table_unlock(void);

/* Brings the rows up to date with what threads and graphs have counted for themselves. */
void table_collect_counts(void);

/* Forgets every count and time, but not the counters. */
void table_restart(void);

// NOLINTBEGIN(bugprone-macro-parentheses): name is being declared.
#define FOR_EACH_FAMILY(name) for (struct family *name = table.families; name; name = name->hh.next)
#define FOR_EACH_ROW(name, family)                                                                 \
    for (struct row *name = (family)->rows; name; name = name->sibling)
// NOLINTEND(bugprone-macro-parentheses)

#endif
