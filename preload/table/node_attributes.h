/* The launch attributes of a graph's kernel node, which it keeps when it is run by itself. */
#ifndef ROOFPROBE_NODE_ATTRIBUTES_H
#define ROOFPROBE_NODE_ATTRIBUTES_H

#include "preload/host/driver.h"

#include <stdint.h>

enum {
    MAX_NODE_ATTRIBUTES = 12
};

/* Each value as the driver gave it, or zeros. */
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

/* False if the node has an attribute that the recorder does not know, and so cannot pass on. */
bool node_attributes_read(struct node_attributes *attributes, CUgraphNode node);

/* Returns how many it has filled in. */
unsigned node_attributes_list(const struct node_attributes *attributes,
                              CUlaunchAttribute list[MAX_NODE_ATTRIBUTES]);

#endif
