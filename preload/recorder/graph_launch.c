/* One launch of a graph: as it is, as a timed copy, or node by node so that kernels are sampled. */
#include "preload/recorder/recorder.h"

static CUresult run_kernel(const struct graph_node *node, struct place place, CUstream stream)
{
    struct node_launch kernel;
    struct launch launch = {.threads = shape_threads(&node->shape)};
    CUresult result;

    graph_node_launch(node, &kernel);
    kernel.config.hStream = stream;
    do {
        launch_begin_node(&launch,
                          (struct sample){.row = node_row(node),
                                          .place = place,
                                          .stream = stream,
                                          .arguments = {kernel.arguments, NULL}},
                          node->captured.stack);
        result = driver.launch(&kernel.config, node->function, kernel.arguments, NULL);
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

static CUresult unroll(const struct sample *sample)
{
    CUresult result = CUDA_SUCCESS;

    FOR_EACH_NODE(node, sample->graph->nodes) {
        if (result != CUDA_SUCCESS || node->disabled)
            continue;
        result = node->kind == NODE_KERNEL ? run_kernel(node, sample->place, sample->stream)
                 : node->kind == NODE_COPY ? run_copy(node->payload, sample->stream)
                                           : run_set(node->payload, sample->stream);
        if (result == CUDA_SUCCESS && node->transfer)
            table_count_transfer(node->transfer, 1, node->bytes);
    }
    GATE_LOCKED(GATE_FOREVER);
    visit_end_unroll(recorder.visit, sample->place.context);
    return driver_is_fault(result) ? CUDA_SUCCESS : result;
}

static void count(struct thread *thread, struct graph *graph, struct graph_rows *rows)
{
    const struct graph_nodes *nodes = &graph->nodes;

    for (size_t i = nodes->count > LAST_LAUNCHES ? nodes->count - LAST_LAUNCHES : 0;
         i < nodes->count; i++)
        if (node_row(&nodes->list[i]))
            thread_note_launch(thread, nodes->list[i].row);
    if (rows->range != thread_range)
        table_collect_graph(rows, thread_range);
    rows->launches++;
    graph->launches++;
}

/* Only the trace shows what a conditional node runs. */
static void note_bodies(const struct graph *graph)
{
    bool is_stale = graph->visits_before != PEEK(tallies.visits);

    if (is_stale && !PEEK(tallies.has_stale_bodies))
        POKE(tallies.has_stale_bodies, true);
    if (PEEK(tallies.flags) & RUN_UNTRACED_BODIES)
        return;
    if (PEEK(tallies.has_stale_bodies) || !PEEK(recorder.watch.is_superseded))
        tallies.flags |= RUN_UNTRACED_BODIES;
}

static CUresult launch_known(PFN_cuGraphLaunch_v10000 function, CUstream given,
                             struct thread *thread, struct sample *sample)
{
    struct hazards *hazards = &recorder.watch.hazards;
    struct graph *graph = sample->graph;
    CUresult result = CUDA_SUCCESS;

    if (gate.stops_launches || visit_must_decide(recorder.visit, graph)) {
        struct delay delay = {0};
        delay_begin(&delay, sample->place, sample->stream);
        launch_decide(sample);
        delay_end(&delay, sample->stream, 0);
    }
    gate_note_stream(sample->stream);
    if (sample->action == ACTION_UNROLL)
        return unroll(sample);
    if (graph->may_wait && !PEEK(hazards->may_be_blocked))
        hazards->may_be_blocked = true;
    if (!PEEK(hazards->launched_graph))
        hazards->launched_graph = true;
    if (graph->nodes.has_conditional)
        note_bodies(graph);
    POKE(graph->was_updated_untraced, false);
    launching.graph = sample->action == ACTION_PASS ? NULL : graph->rows;
    if (!graph_copy_launch(&recorder.watch, thread, graph, sample->place, sample->stream,
                           sample->action == ACTION_LAUNCH))
        result = function(graph->handle, given);
    launching.graph = NULL;
    if (sample->action != ACTION_LAUNCH)
        launch_end_sample(sample, result);
    if (result == CUDA_SUCCESS)
        count(thread, graph, graph->rows);
    return result;
}

CUresult launch_graph(PFN_cuGraphLaunch_v10000 function, CUgraphExec handle, CUstream given,
                      CUstream stream)
{
    struct watch *watch = &recorder.watch;
    struct thread *thread = recorder_depth++ == 0 && recorder_admits() ? thread_self() : NULL;
    struct graph *graph = thread && !watch_is_captured(watch, stream)
                              ? thread_find_graph(watch, thread, handle)
                              : NULL;
    const struct place *place =
        graph && graph_rows(graph) ? thread_find_place(watch, thread, stream) : NULL;
    CUresult result =
        place ? launch_known(function, given, thread,
                             &(struct sample){.graph = graph, .place = *place, .stream = stream})
              : CUDA_SUCCESS;
    struct launch launch = {0};

    recorder_depth--;
    if (place)
        return result;
    launch_begin(&launch, NULL, NULL, (struct arguments){0}, stream);
    result = function(handle, given);
    launch_end(&launch, &result);
    return result;
}
