#include "preload/table/graph_nodes.h"

#include "preload/table/devices.h"
#include "preload/table/graph_order.h"

enum {
    MAX_PAYLOAD_BYTES = 16 << 20 /* Of all graphs together. */
};

struct reading {
    struct graph_nodes nodes;
    size_t capacity;
    uint32_t next_trace_id;
};

static atomic_size_t payload_total;

void graph_node_release(struct graph_node *node)
{
    payload_total -= node->payload_bytes;
    free(node->payload);
    node->payload = NULL;
    node->payload_bytes = 0;
}

void graph_node_keep(struct graph_node *node, const void *payload, size_t bytes)
{
    node->payload = payload_total + bytes <= MAX_PAYLOAD_BYTES ? calloc(bytes + 1, 1) : NULL;
    node->payload_bytes = node->payload ? bytes : 0;
    payload_total += node->payload_bytes;
    if (node->payload && payload)
        memcpy(node->payload, payload, bytes);
}

void graph_nodes_release(struct graph_nodes *nodes)
{
    for (size_t i = 0; i < nodes->count; i++)
        graph_node_release(&nodes->list[i]);
    free(nodes->list);
    *nodes = (struct graph_nodes){0};
}

static void keep_arguments(struct graph_node *node, const struct kernel *kernel,
                           struct arguments arguments)
{
    const struct parameter *parameters = kernel->parameters;
    uint32_t count = kernel->parameter_count;

    if (!kernel->has_layout)
        return;
    graph_node_keep(node, NULL,
                    count ? parameters[count - 1].offset + parameters[count - 1].bytes : 0);
    for (uint32_t i = 0; node->payload && i < count; i++) {
        const void *value = arguments_at(kernel, arguments, i);
        if (value)
            memcpy((char *)node->payload + parameters[i].offset, value, parameters[i].bytes);
        else
            graph_node_release(node);
    }
}

void graph_node_arguments(const struct graph_node *node, void **pointers)
{
    const struct kernel *kernel = row_kernel(node->row);

    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        pointers[i] = (char *)node->payload + kernel->parameters[i].offset;
}

static bool find_place(struct place *place)
{
    CUdevice ordinal;

    if ((!place->context && driver.context_current(&place->context) != CUDA_SUCCESS) ||
        !driver_context_device(place->context, &ordinal))
        return false;
    place->device = devices_find(ordinal);
    return place->device != NULL;
}

bool graph_node_set_kernel(struct graph_node *node, const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    const struct arguments arguments = {kernel->kernelParams, kernel->extra};
    struct place place = {node->context, NULL};
    uint64_t words[MAX_ARGUMENT_WORDS];

    node->row = NULL;
    node->payload = NULL;
    node->payload_bytes = 0;
    node->function = kernel->func ? kernel->func : (CUfunction)kernel->kern;
    memcpy(node->shape.grid, (uint32_t[]){kernel->gridDimX, kernel->gridDimY, kernel->gridDimZ},
           sizeof node->shape.grid);
    memcpy(node->shape.block, (uint32_t[]){kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ},
           sizeof node->shape.block);
    node->shape.dynamic_shared_bytes = kernel->sharedMemBytes;
    if (!find_place(&place))
        return false;
    node->context = place.context;

    struct family *family = rows_find_family(node->function, place, &node->shape, arguments);
    if (!family)
        return false;
    arguments_gather(family->key.kernel, arguments, words);
    node->row = rows_find(family, words);
    keep_arguments(node, family->key.kernel, arguments);
    return node->row != NULL;
}

static enum graph_obstacle read_kernel(struct graph_node *node, CUgraphNode handle)
{
    CUDA_KERNEL_NODE_PARAMS kernel = {0};
    CUkernelNodeAttrValue updatable = {{0}};
    bool is_known = node_attributes_read(&node->attributes, handle);

    driver.node_attribute(handle, CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE, &updatable);
    memcpy(node->shape.cluster, node->attributes.cluster, sizeof node->shape.cluster);
    if (driver.node_kernel(handle, &kernel) != CUDA_SUCCESS)
        return OBSTACLE_OTHER;
    node->context = kernel.ctx; /* Here the driver has filled it in. */
    if (!graph_node_set_kernel(node, &kernel) || !is_known)
        return OBSTACLE_OTHER;
    return updatable.deviceUpdatableKernelNode.deviceUpdatable ? OBSTACLE_UPDATED : OBSTACLE_NONE;
}

static void read_transfer(struct graph_node *node, CUgraphNode handle)
{
    CUDA_MEMCPY3D copy;
    CUDA_MEMSET_NODE_PARAMS set;

    if (node->kind == NODE_COPY && driver.node_copy(handle, &copy) == CUDA_SUCCESS)
        graph_node_keep(node, &copy, sizeof copy);
    if (node->kind == NODE_SET && driver.node_set(handle, &set) == CUDA_SUCCESS)
        graph_node_keep(node, &set, sizeof set);
}

static enum graph_obstacle append(struct reading *reading, struct graph_node node,
                                  CUgraphNode handle)
{
    struct graph_nodes *nodes = &reading->nodes;
    enum graph_obstacle obstacle = OBSTACLE_NONE;

    if (nodes->count == reading->capacity) {
        size_t capacity = nodes->count * 3 / 2 + 8;
        struct graph_node *grown = reallocarray(nodes->list, capacity, sizeof node);
        if (!grown)
            return OBSTACLE_OTHER;
        nodes->list = grown;
        reading->capacity = capacity;
    }
    if (node.kind == NODE_KERNEL)
        obstacle = read_kernel(&node, handle);
    else
        read_transfer(&node, handle);
    nodes->list[nodes->count++] = node;
    return obstacle;
}

static void read_graph(struct reading *reading, CUgraph graph, CUgraphNode outer);

// NOLINTNEXTLINE(misc-no-recursion): as deep as the program nests its graphs.
static enum graph_obstacle read_node(struct reading *reading, struct graph_node node,
                                     CUgraphNode handle)
{
    CUgraphNodeType type;
    CUgraph child;

    if (driver.node_type(handle, &type) != CUDA_SUCCESS)
        return OBSTACLE_OTHER;
    switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
        return append(reading, node, handle);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
    case CU_GRAPH_NODE_TYPE_MEMSET:
        node.kind = type == CU_GRAPH_NODE_TYPE_MEMCPY ? NODE_COPY : NODE_SET;
        return append(reading, node, handle);
    case CU_GRAPH_NODE_TYPE_GRAPH:
        if (driver.node_child(handle, &child) != CUDA_SUCCESS)
            return OBSTACLE_OTHER;
        read_graph(reading, child, node.handle);
        return OBSTACLE_NONE;
    case CU_GRAPH_NODE_TYPE_EMPTY:
        return OBSTACLE_NONE;
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
        return OBSTACLE_CONDITIONAL;
    case CU_GRAPH_NODE_TYPE_HOST:
        return OBSTACLE_HOST_NODE;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
        return OBSTACLE_MEMORY_NODE;
    default:
        return OBSTACLE_WAITING_NODE;
    }
}

static void note_obstacle(struct graph_nodes *nodes, enum graph_obstacle obstacle)
{
    nodes->has_conditional |= obstacle == OBSTACLE_CONDITIONAL;
    /* A node that waits rules out the most, so it must not be hidden by another. */
    if (!nodes->obstacle || obstacle == OBSTACLE_WAITING_NODE)
        nodes->obstacle = obstacle;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void read_graph(struct reading *reading, CUgraph graph, CUgraphNode outer)
{
    struct graph_order order;

    if (!graph_order_read(&order, graph))
        note_obstacle(&reading->nodes, OBSTACLE_OTHER);
    reading->nodes.branches |= order.branches;
    reading->nodes.several_sinks |= order.several_sinks;
    /* CUPTI numbers nodes as they were created, and those of a child graph after its parent's. */
    uint32_t first_trace_id = reading->next_trace_id;
    reading->next_trace_id += (uint32_t)order.count;
    for (size_t i = 0; i < order.count; i++) {
        CUgraphNode handle = order.nodes[order.sequence[i]];
        struct graph_node node = {.handle = outer ? outer : handle,
                                  .trace_id = first_trace_id + (uint32_t)order.sequence[i]};
        note_obstacle(&reading->nodes, read_node(reading, node, handle));
    }
    graph_order_release(&order);
}

struct graph_nodes graph_nodes_read(CUgraph graph)
{
    struct reading reading = {0};

    read_graph(&reading, graph, NULL);
    return reading.nodes;
}
