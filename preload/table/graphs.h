/* The program's executable graphs, kept in step with its updates to them. */
#ifndef ROOFPROBE_GRAPHS_H
#define ROOFPROBE_GRAPHS_H

#include "preload/table/graph_nodes.h"

struct graph_trace;

/* Outlives its graph, for the profile. */
struct graph_totals {
    struct record_graph record;
    struct device *device;
    struct samples samples;
    unsigned trials_passed;
    unsigned trials_failed;

    struct graph_totals *next;
};

/* The driver lets only one thread use a graph at a time; others read it under the table lock. */
struct graph {
    CUgraphExec handle;
    struct graph_nodes nodes;
    bool device_launched;
    bool may_wait;
    bool pairing_is_guessed;          /* An update has paired several sinks. */
    atomic_bool was_updated_untraced; /* During a sample, and not launched since. */
    _Atomic uint64_t launches;
    uint64_t settled_launches;         /* Those that the rows have been told of. */
    _Atomic(struct range *) range;     /* The one that the others were launched in. */
    atomic_uint quiet_at;              /* The ranking at which no node needed attention. */
    _Atomic uint32_t timing_threshold; /* These three serve watch/graph_copy.h. */
    uint64_t last_stream;
    bool copy_was_last;
    struct graph_trace *trace;
    struct graph_totals *totals;
    UT_hash_handle hh;
};

extern struct graph_totals *graph_totals;

/* Changes whenever a graph's handle may have come to mean something else. */
extern atomic_uint graphs_generation;

/* These follow a driver call that succeeded, and take the table lock. */
void graphs_instantiated(CUgraphExec handle, CUgraph source, bool device_launched);
void graphs_updated(CUgraphExec handle, CUgraph source);
void graphs_set_kernel(CUgraphExec handle, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel);
void graphs_set_transfer(CUgraphExec handle, CUgraphNode node, const void *payload, size_t bytes);
void graphs_set_child(CUgraphExec handle, CUgraphNode node, CUgraph child);
void graphs_set_enabled(CUgraphExec handle, CUgraphNode node, bool enabled);

/* This one comes before the call, as another thread may be given the same handle after it. */
void graphs_destroying(CUgraphExec handle);

struct graph *graphs_find(CUgraphExec handle);

/* Takes the lock only when the range changes. */
void graph_count(struct graph *graph, struct range *range);

/* The rest need the table lock. */
void graph_settle(struct graph *graph);
void graphs_settle(void);
void graphs_restart(void);
bool graphs_any_updated_untraced(void);

/* Nothing says which graph a conditional body ran in, unless only one graph has such a node. */
unsigned graphs_conditional_count(void);
struct graph_totals *graphs_only_conditional(void);

/* Starts to keep totals for a graph that cannot be run node by node. May give NULL. */
struct graph_totals *graph_keep_totals(struct graph *graph, struct device *device,
                                       enum graph_obstacle obstacle);

#endif
