/*
 * Times the kernels of a graph by launching a copy in its place that has an event between each two
 * nodes. Launching the nodes one by one could fill the stream's queue and block, or fail half-way.
 */
#ifndef ROOFPROBE_GRAPH_COPY_H
#define ROOFPROBE_GRAPH_COPY_H

#include "preload/table/threads.h"

/* Before every launch. True if the stream is that of the graph's last launch, or there was none. */
bool graph_copy_follow(struct graph *graph, const struct thread *thread, CUstream stream);

/* For a launch that the draw has chosen. False if nothing was launched. */
bool graph_copy_launch(struct graph *graph, struct thread *thread, struct place place,
                       CUstream stream);

#endif
