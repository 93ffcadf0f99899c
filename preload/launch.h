/* One kernel launch, from the interposed call's side. */
#ifndef ROOFPROBE_LAUNCH_H
#define ROOFPROBE_LAUNCH_H

#include "preload/sampling/sampler.h"

struct launch {
    struct sample sample;
    struct row_slot *slot; /* NULL if the launch is counted in the row itself. */
    struct timing *timing; /* NULL unless events time it. */
    bool entered;
    bool in_graph;
    bool repeated; /* It failed under counters, and is being made again without. */
    int saved_errno;
};

/* Clearing the whole structure would be a sixth of the cost of a counted launch. */
static inline void launch_prepare(struct launch *launch)
{
    launch->in_graph = launch->repeated = false;
}

/* After launch_prepare(), or on a zeroed structure. A NULL handle is work that is neither counted
 * nor sampled. */
void launch_begin(struct launch *launch, CUfunction handle, const struct launch_shape *shape,
                  struct arguments arguments, CUstream stream);

/* For a node of a graph that runs node by node, from inside the recorder. */
void launch_begin_node(struct launch *launch, struct row *row, struct place place,
                       struct arguments arguments, CUstream stream);

/* May change the result to what it would have been unprofiled. True: begin and launch again. */
bool launch_end(struct launch *launch, CUresult *result);

/* Whether work on this stream goes into a graph instead of running. */
bool launch_is_captured(CUstream stream);

#endif
