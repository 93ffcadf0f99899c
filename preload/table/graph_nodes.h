/* A graph read from the driver as a flat list of work, in an order that respects its edges. */
#ifndef ROOFPROBE_GRAPH_NODES_H
#define ROOFPROBE_GRAPH_NODES_H

#include "preload/table/node_attributes.h"
#include "preload/table/rows.h"

enum node_kind {
    NODE_KERNEL,
    NODE_COPY,
    NODE_SET
};

struct graph_node {
    CUgraphNode handle; /* In the outermost graph: its own, or that of the child graph it is in. */
    enum node_kind kind;
    bool disabled;
    uint32_t trace_id; /* The low half of the node id in CUPTI's records. */
    CUcontext context;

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
    bool several_sinks; /* In it, or in a graph inside it; see graph_order.h. */
};

/* Neither of these may be called under the table lock. */
struct graph_nodes graph_nodes_read(CUgraph graph);
/* The node keeps its context, which no update can change; the parameters' own may be garbage. */
bool graph_node_set_kernel(struct graph_node *node, const CUDA_KERNEL_NODE_PARAMS *kernel);

/* Points at each argument of a kernel node that has a payload. */
void graph_node_arguments(const struct graph_node *node, void **pointers);

void graph_node_keep(struct graph_node *node, const void *payload, size_t bytes);
void graph_node_release(struct graph_node *node);
void graph_nodes_release(struct graph_nodes *nodes);

#endif
