/* The program's executable graphs, each a flat list of work in an order that respects its edges. */
#ifndef ROOFPROBE_GRAPH_H
#define ROOFPROBE_GRAPH_H

#include "preload/table/table.h"

struct watch;

enum {
    MAX_NODE_ATTRIBUTES = 12
};

/* The launch attributes of a kernel node, each as the driver gave it, or zeros. */
struct node_attributes {
    CUaccessPolicyWindow window;
    uint32_t cluster[3];
    uint32_t preferred_cluster[3];
    uint32_t cluster_policy;
    uint32_t cluster_size_mode;
    uint32_t cooperative;
    uint32_t priority;
    uint32_t sync_domain_map;
    uint32_t sync_domain;
    uint32_t carveout;
    uint32_t shared_memory_mode;
    uint32_t nvlink_scheduling;
};

enum node_kind {
    NODE_KERNEL,
    NODE_COPY,
    NODE_SET
};

/* What the thread was in when it captured a node. */
struct capture_facts {
    uint32_t stack, call;
};

struct graph_node {
    CUgraphNode handle; /* In the outermost graph: its own, or that of the child graph it is in. */
    enum node_kind kind;
    bool disabled;
    uint32_t trace_id; /* The low half of the node id in CUPTI's records. */
    CUcontext context;
    struct capture_facts captured;

    struct transfer *transfer; /* NULL for a kernel. */
    uint64_t bytes;

    struct row *row;
    CUfunction function;
    struct launch_shape shape;
    struct node_attributes attributes;

    /* The kernel's arguments at their offsets, a CUDA_MEMCPY3D or memset parameters; or NULL. */
    void *payload;
    size_t payload_bytes;
};

struct graph_nodes {
    struct graph_node *list;
    size_t count;
    enum graph_obstacle obstacle;
    bool has_conditional;
    bool branches;      /* Some of its nodes may run side by side. */
    bool several_sinks; /* In it, or in a graph inside it; see graph_order.c. */
};

/* The driver lets only one thread change a graph, and none launch it meanwhile. */
struct graph {
    CUgraphExec handle;
    struct graph_nodes nodes;
    _Atomic(struct graph_rows *) rows; /* NULL from a change of them to the next launch. */
    struct graph_totals *totals;
    bool device_launched;
    bool may_wait;
    unsigned visits_before;           /* When it was made. */
    bool pairing_is_guessed;          /* An update has paired several sinks. */
    atomic_bool was_updated_untraced; /* During a sample, and not launched since. */
    _Atomic uint64_t launches;
    atomic_uint quiet_until; /* The first ranking after which a node may need a decision. */
    _Atomic uint32_t timing_threshold;
    uint64_t last_stream;
    bool copy_was_last; /* A timed copy ran in its place. */
    UT_hash_handle hh;
};

/* The row that a node launches now, or NULL. */
static inline struct row *node_row(const struct graph_node *node)
{
    return node->row && !node->disabled ? row_current(node->row) : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): name is being declared.
#define FOR_EACH_NODE(name, nodes)                                                                 \
    for (struct graph_node *name = (nodes).list; name != (nodes).list + (nodes).count; name++)
// NOLINTEND(bugprone-macro-parentheses)

/* These follow a driver call that succeeded. A NULL node stands for the whole graph. */
void graphs_instantiated(struct watch *watch, CUgraphExec handle, CUgraph source,
                         bool device_launched);
void graphs_set_child(struct watch *watch, CUgraphExec handle, CUgraphNode node, CUgraph child);
void graphs_set_node(struct watch *watch, CUgraphExec handle, CUgraphNode node, enum node_kind kind,
                     const void *parameters, size_t bytes);
void graphs_set_enabled(struct watch *watch, CUgraphExec handle, CUgraphNode node, bool enabled);

/* This one comes before the call, as another thread may be given the same handle after it. */
void graphs_destroying(struct watch *watch, CUgraphExec handle);

struct graph *graphs_find(struct watch *watch, CUgraphExec handle);
bool graphs_any_updated_untraced(struct watch *watch);
void graphs_restart(struct watch *watch);

/* Its next launch works out anew how often it can be timed. */
void graphs_note_reading(struct watch *watch, CUgraphExec handle);

/* Its list in the table, which is made if need be. NULL if memory is out. */
struct graph_rows *graph_rows(struct graph *graph);

struct graph_nodes graph_nodes_read(struct watch *watch, CUgraph graph);
void graph_nodes_release(struct watch *watch, struct graph_nodes *nodes);
void graph_node_release(struct watch *watch, struct graph_node *node);

/* The node keeps its context, which no update can change. Its old payload is the caller's. */
bool graph_node_set(struct watch *watch, struct graph_node *node, const void *parameters,
                    size_t bytes);

/* What a kernel node that has a payload is launched with. */
struct node_launch {
    CUlaunchConfig config;
    CUlaunchAttribute attributes[MAX_NODE_ATTRIBUTES];
    void *arguments[MAX_PARAMETERS];
};

void graph_node_launch(const struct graph_node *node, struct node_launch *launch);

/* Whether each node could be launched by itself in this context. */
bool graph_nodes_are_known(const struct graph_nodes *nodes, CUcontext context);

/* False if the node has an attribute that the recorder does not know, and so cannot pass on. */
bool node_attributes_read(struct node_attributes *attributes, CUgraphNode node);

/* Returns how many it has filled in. */
unsigned node_attributes_list(const struct node_attributes *attributes,
                              CUlaunchAttribute list[MAX_NODE_ATTRIBUTES]);

struct graph_order {
    CUgraphNode *nodes; /* As the driver lists them. */
    size_t *sequence;   /* Indices into nodes. */
    size_t count;
    bool branches; /* The edges allow more than one order. */
    /* The driver does not tell its order of the sinks, so the sort takes that of their creation. */
    bool several_sinks;
};

/* On failure the count is 0. Release the order either way. */
bool graph_order_read(struct graph_order *order, CUgraph graph);
void graph_order_release(struct graph_order *order);

#endif
