/* What the driver's stand-in offers that the real one does not. */
#ifndef FAKE_CUDA_EXTRAS_H
#define FAKE_CUDA_EXTRAS_H

#include <cuda.h>
#include <stdbool.h>

/* A way into the driver that no interposer knows. */
CUresult fake_launch_privately(CUfunction function, void **pointers);

/* From now on cuLaunchKernel does nothing, so that all it costs is the recorder's. */
void fake_become_null(void);

/* In the current context. */
bool fake_profiler_is_enabled(void);

/* The real driver has these too, but not every Toolkit's header. */
#if CUDA_VERSION < 13020
CUresult cuLaunchHostFunc_v2(CUstream stream, CUhostFn function, void *data, unsigned mode);
#endif
#if CUDA_VERSION < 13030
CUresult cuStreamBeginRecaptureToGraph(CUstream stream, CUstreamCaptureMode mode, CUgraph graph,
                                       void *callback, void *data);
#endif

#endif
