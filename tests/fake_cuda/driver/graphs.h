#ifndef FAKE_CUDA_GRAPHS_H
#define FAKE_CUDA_GRAPHS_H

#include "tests/fake_cuda/driver/gpu.h"

enum {
    MAX_NODES = 64
};

struct CUgraphNode_st {
    CUgraphNodeType type;
    CUgraph graph;
    uint64_t dependencies;         /* A bit for each node, by the order of creation. */
    uint8_t edge_order[MAX_NODES]; /* The same nodes, as their edges were added. */
    struct operation operation;
    CUfunction function;
    CUcontext context;
    void *pointers[3];
    CUgraph inner; /* A child graph, or a conditional body. */
    bool disabled;
};

struct CUgraph_st {
    struct CUgraphNode_st nodes[MAX_NODES];
    size_t count;
};

CUresult graph_capture(CUgraph graph, const struct operation *operation, CUfunction function);
/* With the graphs inside it. */
CUgraph graph_clone(CUgraph graph);
CUresult node_set_kernel(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *kernel);

#endif
