/* The table's state and its lock. Every function declared here needs the lock held. */
#ifndef ROOFPROBE_TABLE_INTERNAL_H
#define ROOFPROBE_TABLE_INTERNAL_H

#include "preload/table/table.h"

enum {
    MAX_FAMILY_ROWS = 64,
    TIMELINE_STREAMS = 64,
    TAG_SLOTS = 1 << 17,
    HOST_SPANS = PROFILE_MAX_SPANS / 4,
    TRANSFER_SIZES = 42, /* Powers of two. */
};

/* Times are on the clock of CUPTI. */
struct timeline {
    uint64_t first_ns, last_start_ns, last_ns;
    struct last_kernel {
        struct row *row;
        bool overlapped;
        uint64_t start_ns, end_ns;
    } last_kernel; /* The one that ends last. */
    struct stream_end {
        uint32_t stream;
        uint64_t end_ns;
    } streams[TIMELINE_STREAMS]; /* By the low bits of their ids. */
    double settled_overlap_ns;
    double stretch_overlap_ns; /* Not scaled up to the untraced launches yet. */
};

struct device_entry {
    struct device device;
    struct timeline timeline;
    struct transfer transfers[TRANSFER_KINDS * 2 * TRANSFER_SIZES]; /* Pinned, then pageable. */
    uint64_t last_launch_ns;
    uint32_t written_as, first_counter_written_as;
};

/* What a traced launch was, by its correlation id. */
struct tag {
    uint32_t correlation;
    enum __attribute__((packed)) tag_kind {
        TAG_LOST,    /* Overwritten before its record came. */
        TAG_IGNORED, /* Under counters, or the recorder's own. */
        TAG_BODY,    /* In a conditional node, whose kernels have no correlation id. */
        TAG_MISSED,  /* It passed no interposer. */
        TAG_ROW,
        TAG_GRAPH,
    } kind;
    bool has_arrived; /* A record of it has been read. */
    bool has_totals;  /* Its graph had them when it was launched. */
    union {
        struct row *row;
        struct graph_rows *graph;
    };
};

struct range_use {
    struct range_use_key {
        struct range *range;
        struct row *row;
    } key;
    uint64_t launches;
    UT_hash_handle hh;
};

struct name {
    struct kernel *unseen;
    uint32_t written_as;
    uint32_t first_kernel; /* That was written with this name. */
    UT_hash_handle hh;
    char text[];
};

struct table {
    pthread_mutex_t lock;
    uint64_t changes;
    struct device_entry *devices[PROFILE_MAX_DEVICES];
    struct kernel *kernels, *other_kernels;
    struct handle *handles;
    struct name *names;
    struct code_entry *code;
    struct origin *origins;
    struct stall *stalls;
    struct sampled_caller *callers;
    struct family *families;
    struct range *ranges;
    struct range_use *range_uses;
    struct thread_counts *threads;
    struct graph_rows *graphs;
    struct graph_totals *graph_totals;
    size_t kernel_count, name_bytes, word_bytes, image_bytes, totals_count;
    uint32_t shapes_count;
    uint64_t random;
    size_t rows_made, rows_retired; /* A merged row stays, as caches may still point to it. */
    size_t dropped_nodes;           /* Of the lists that only tags still hold. */
    struct row *last_launches[LAST_LAUNCHES];
    unsigned last_launch_count;
    struct trace {
        bool is_on;
        uint32_t first, latest, last_before_stretch;       /* Correlation ids; 0 for none. */
        uint64_t stretch_began_at, gap_began_at, untraced; /* In launches. */
    } trace;
    struct tag tags[TAG_SLOTS];
    uint64_t untraced_since_ns; /* 0 while kernels are traced. */
    /* The latest are kept. The trace's come late, and must not push out the host's. */
    size_t gpu_span_count, host_span_count;
    struct span {
        struct record_span record;
        void *subject; /* A row or a transfer. */
    } gpu_spans[PROFILE_MAX_SPANS - HOST_SPANS];
    struct record_span host_spans[HOST_SPANS];
};

extern struct table table;

// NOLINTBEGIN(bugprone-macro-parentheses): name is being declared.
#define FOR_EACH_FAMILY(name) for (struct family *name = table.families; name; name = name->hh.next)
#define FOR_EACH_ROW(name, family)                                                                 \
    for (struct row *name = (family)->rows; name; name = name->sibling)
// NOLINTEND(bugprone-macro-parentheses)

struct device_entry *device_entry(uint32_t ordinal); /* Its facts may still be missing. */
struct name *name_find(const char *text);
struct name *name_intern(const char *text);
uint32_t name_write(struct profile_builder *builder, const char *text);
void stalls_write(struct profile_builder *builder);
struct kernel *kernel_unseen(const struct trace_record *record);
struct row *row_unseen(struct family_key key);
struct kernel *kernel_of_others(void); /* It stands for all past the limit. */

void row_count(struct row *row, struct range *range, uint64_t launches, uint64_t threads_each,
               bool in_graph);
void range_count(struct range *range, struct row *row, uint64_t launches);
void counts_collect(void);
int graph_row_compare(const void *a, const void *b); /* The order of a list's nodes. */
void graph_rows_release(struct graph_rows *rows);

/* Nothing says which graph a conditional body ran in, unless only one graph has such a node. */
struct graph_totals *totals_of_only_conditional(void);

/* Splitting learns which arguments do not set the amount of work, and merges rows accordingly. */
void splitting_ignore_bits(struct family *family, const uint64_t *bits);
void splitting_make_room(struct family *family); /* By ignoring its most varied arguments. */
void splitting_tidy(struct family *family);      /* Ignores those that only count the steps. */
void row_retire(struct row *row);
bool rows_many_retired(void);

void samples_merge(struct row *into, struct row *from);
void samples_refresh(struct row *row); /* Works out its needed_passes. */
bool samples_tensor_settled(const struct row *row);
struct row_facts row_facts(struct row *row);

void transfers_add_record(struct transfer *transfer, const struct trace_record *record);
void transfers_restart(struct device_entry *entry);
void transfers_write(struct profile_builder *builder, struct device_entry *entry, uint32_t *count);

/* Rows and transfers must have been written before the callers and spans that refer to them. */
uint32_t subject_written_as(enum subject_kind kind, void *subject);
void caller_count(enum subject_kind kind, void *subject, uint32_t stack, uint64_t launches);
void callers_restart(void);
void callers_write(struct profile_builder *builder, uint32_t stack_count);
void spans_add_record(const struct trace_record *record, void *subject);
void spans_note_untraced(bool is_untraced);
void spans_write(struct profile_builder *builder, uint32_t stack_count);

struct tag tags_find(uint32_t correlation);
void tags_ignore_all(void);
double stretch_scale(void);

/* Without the lock, as it asks the driver. */
bool arguments_is_pointer(uint64_t word);

#endif
