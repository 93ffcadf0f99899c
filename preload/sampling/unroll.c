#include "preload/sampling/unroll.h"

#include "preload/launch.h"
#include "preload/sampling/gate.h"
#include "preload/sampling/idle.h"
#include "preload/table/kernels.h"

/* The program may have lowered the function's limit since it made the graph. */
static bool shared_memory_fits(const struct graph_node *node)
{
    int most_bytes = 0;

    return node->shape.dynamic_shared_bytes == 0 ||
           (driver.function_attribute(&most_bytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      kernels_function(node->function)) == CUDA_SUCCESS &&
            node->shape.dynamic_shared_bytes <= (uint32_t)most_bytes);
}

bool unroll_is_possible(const struct graph *graph, CUcontext context)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.list[i];
        if (node->disabled)
            continue;
        if (!node->payload ||
            (node->kind == NODE_KERNEL &&
             (!node->row || node->context != context || !shared_memory_fits(node))))
            return false;
    }
    return true;
}

static CUresult run_kernel(const struct graph_node *node, struct place place, CUstream stream)
{
    const struct launch_shape *shape = &node->shape;
    void *pointers[MAX_PARAMETERS];
    CUlaunchAttribute attributes[MAX_NODE_ATTRIBUTES];
    CUlaunchConfig config = {shape->grid[0],
                             shape->grid[1],
                             shape->grid[2],
                             shape->block[0],
                             shape->block[1],
                             shape->block[2],
                             shape->dynamic_shared_bytes,
                             stream,
                             attributes,
                             node_attributes_list(&node->attributes, attributes)};
    struct launch launch = {0};
    CUresult result;

    graph_node_arguments(node, pointers);
    do {
        launch_begin_node(&launch, node->row, place, (struct arguments){pointers, NULL}, stream);
        result = driver.launch(&config, node->function, pointers, NULL);
    } while (launch_end(&launch, &result));
    return result;
}

static CUresult run_copy(const CUDA_MEMCPY3D *copy, CUstream stream)
{
    bool arrays =
        copy->srcMemoryType == CU_MEMORYTYPE_ARRAY || copy->dstMemoryType == CU_MEMORYTYPE_ARRAY;

    if (arrays || copy->Height > 1 || copy->Depth > 1 || copy->srcY || copy->srcZ || copy->dstY ||
        copy->dstZ)
        return driver.copy_3d(copy, stream);
    /* A plain copy may be wider than the largest pitch. */
    CUdeviceptr from =
        copy->srcMemoryType == CU_MEMORYTYPE_HOST ? (uintptr_t)copy->srcHost : copy->srcDevice;
    CUdeviceptr to =
        copy->dstMemoryType == CU_MEMORYTYPE_HOST ? (uintptr_t)copy->dstHost : copy->dstDevice;
    return driver.copy(to + copy->dstXInBytes, from + copy->srcXInBytes, copy->WidthInBytes,
                       stream);
}

static CUresult run_set(const CUDA_MEMSET_NODE_PARAMS *set, CUstream stream)
{
    bool line = set->height <= 1;

    switch (set->elementSize) {
    case 1:
        return line ? driver.set_line_8(set->dst, (uint8_t)set->value, set->width, stream)
                    : driver.set_8(set->dst, set->pitch, (uint8_t)set->value, set->width,
                                   set->height, stream);
    case 2:
        return line ? driver.set_line_16(set->dst, (uint16_t)set->value, set->width, stream)
                    : driver.set_16(set->dst, set->pitch, (uint16_t)set->value, set->width,
                                    set->height, stream);
    default:
        return line ? driver.set_line_32(set->dst, set->value, set->width, stream)
                    : driver.set_32(set->dst, set->pitch, set->value, set->width, set->height,
                                    stream);
    }
}

static CUresult run_node(const struct graph_node *node, struct place place, CUstream stream)
{
    if (node->disabled)
        return CUDA_SUCCESS;
    if (node->kind == NODE_KERNEL)
        return run_kernel(node, place, stream);
    return node->kind == NODE_COPY ? run_copy(node->payload, stream)
                                   : run_set(node->payload, stream);
}

CUresult unroll_graph(const struct graph *graph, struct place place, CUstream stream)
{
    CUresult result = CUDA_SUCCESS;

    for (size_t i = 0; i < graph->nodes.count && result == CUDA_SUCCESS; i++)
        result = run_node(&graph->nodes.list[i], place, stream);
    /* The driver orders launches of one graph even across streams; it knows nothing of this one. */
    gate_lock();
    idle_take_context(place.context);
    sampler_let_pass(NULL);
    return driver_is_fault(result) ? CUDA_SUCCESS : result;
}
