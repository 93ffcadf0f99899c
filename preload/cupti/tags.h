/* Remembers what each traced launch was, by CUPTI's correlation id, until its records arrive. */
#ifndef ROOFPROBE_TAGS_H
#define ROOFPROBE_TAGS_H

#include "preload/table/graph_trace.h"

/* What this thread is launching, for the callback that CUPTI makes from inside the driver. */
struct launching {
    struct row *row; /* Neither row nor graph: a launch whose time must not count. */
    struct graph *graph;
};

extern THREAD_LOCAL struct launching launching;

enum tag_kind {
    TAG_LOST,    /* Overwritten before its record came. */
    TAG_IGNORED, /* Under counters, or the recorder's own. */
    TAG_BODY,    /* In a conditional node, whose kernels have no correlation id. */
    TAG_MISSED,  /* It passed no interposer. */
    TAG_ROW,
    TAG_GRAPH,
};

struct tag {
    uint32_t correlation;
    uint8_t kind;     /* enum tag_kind */
    bool has_arrived; /* A record of it has been read. */
    union {
        struct row *row;
        struct graph_trace *trace;
    };
};

/* Kernels and copies that have been traced: what the cost of tracing follows. */
extern _Atomic uint64_t tags_traced_work;

/* Takes the table lock. */
void tags_add(uint32_t correlation);

/* Under the table lock. */
struct tag tags_find(uint32_t correlation);
void tags_ignore_all(void);

/* CUPTI has left, and may give out the same ids again. */
void tags_forget(void);

/*
 * When tracing stops, a graph's next launches go on writing the end times of its last traced one.
 * One more may have been inside the driver just then, so the last two of each graph are given up.
 */
void tags_ignore_last_graph_launches(void);
bool tags_tracing_has_stopped(void);

/* Whether launches between these two may have gone untraced. */
bool tags_stopped_between(uint32_t earlier, uint32_t later);

/* Records come late, so only their id tells whether they belong to the fully traced start. */
void tags_note_bursts(bool begun);
bool tags_in_bursts(uint32_t correlation);

#endif
