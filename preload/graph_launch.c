#include "preload/graph_launch.h"

#include "preload/cupti/tags.h"
#include "preload/host/process.h"
#include "preload/launch.h"
#include "preload/recorder.h"
#include "preload/sampling/gate.h"
#include "preload/sampling/graph_sampler.h"
#include "preload/sampling/unroll.h"
#include "preload/watch/graph_copy.h"
#include "preload/watch/watch.h"

static void count(struct thread *thread, struct graph *graph)
{
    const struct graph_nodes *nodes = &graph->nodes;
    size_t first = nodes->count > LAST_LAUNCHES ? nodes->count - LAST_LAUNCHES : 0;

    for (size_t i = first; i < nodes->count; i++)
        if (nodes->list[i].row && !nodes->list[i].disabled)
            thread_note_launch(thread, nodes->list[i].row);
    graph_count(graph, thread_range);
}

static CUresult launch_or_copy(struct call call, struct graph_sample *sample, CUstream stream)
{
    struct graph *graph = sample->graph;

    if (graph_copy_follow(graph, sample->thread, call_stream(call, stream)) &&
        watch_draws(sample->thread, PEEK(graph->timing_threshold)) &&
        sample->action == GRAPH_LAUNCH &&
        graph_copy_launch(graph, sample->thread, sample->place, call_stream(call, stream)))
        return CUDA_SUCCESS;
    return ((PFN_cuGraphLaunch_v10000)call.function)(graph->handle, stream);
}

static CUresult launch_known(struct call call, struct graph_sample *sample, CUstream stream)
{
    struct graph *graph = sample->graph;

    graph_sampler_begin(sample);
    if (sample->action == GRAPH_UNROLL)
        return unroll_graph(graph, sample->place, call_stream(call, stream));
    if (graph->may_wait && !PEEK(process_use.may_be_blocked))
        process_use.may_be_blocked = true;
    if (!PEEK(process_use.traced_graph))
        process_use.traced_graph = true;
    if (PEEK(graph->was_updated_untraced))
        graph->was_updated_untraced = false;
    launching.graph = sample->action == GRAPH_COUNT_WHOLE ? NULL : graph;
    CUresult result = launch_or_copy(call, sample, stream);
    launching.graph = NULL;
    graph_sampler_end(sample, result);
    if (result == CUDA_SUCCESS)
        count(sample->thread, graph);
    return result;
}

CUresult graph_launch(struct call call, CUgraphExec handle, CUstream stream)
{
    struct graph_sample sample = {0};
    struct launch launch = {0};
    const struct place *place = NULL;
    CUresult result;

    if (recorder_depth++ == 0 && recorder_admits() && (sample.thread = thread_self()) &&
        !launch_is_captured(call_stream(call, stream)) &&
        (sample.graph = thread_find_graph(sample.thread, handle)))
        place = thread_find_place(sample.thread, call_stream(call, stream));
    if (place) {
        sample.place = *place;
        POKE(sample.thread->launched_on, call_stream(call, stream));
        result = launch_known(call, &sample, stream);
        recorder_depth--;
        return result;
    }
    recorder_depth--;
    launch_begin(&launch, NULL, NULL, (struct arguments){0}, stream);
    result = ((PFN_cuGraphLaunch_v10000)call.function)(handle, stream);
    launch_end(&launch, &result);
    return result;
}
