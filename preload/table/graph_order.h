/*
 * Sorts the nodes of one graph so that each comes after those it depends on.
 *
 * An update pairs the nodes of two graphs by walking back from their sinks, along each node's
 * dependencies in the order in which they were given. The sort walks the same way, so paired nodes
 * get the same place in it, whatever order they were created in.
 */
#ifndef ROOFPROBE_GRAPH_ORDER_H
#define ROOFPROBE_GRAPH_ORDER_H

#include "preload/host/driver.h"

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
