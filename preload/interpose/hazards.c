#include "preload/interpose/hazards.h"

#include "preload/sampling/gate.h"
#include "preload/sampling/sampler.h"
#include "preload/visit/visit.h"

void hazard_note(atomic_bool *hazard)
{
    if (PEEK(*hazard))
        return;
    gate_lock();
    *hazard = true;
    gate_unlock();
}

/* Any CUDA work on a thread begins with making a context current there. */
static void thread_uses_cuda(void)
{
    static THREAD_LOCAL bool counted;

    if (counted)
        return;
    counted = true;
    gate_lock();
    process_use.cuda_threads++;
    gate_unlock();
}

WATCH(cuCtxSetCurrent, 4000, (CUcontext context), (, context), thread_uses_cuda(), NOTHING)
WATCH(cuCtxPushCurrent_v2, 4000, (CUcontext context), (, context), thread_uses_cuda(), NOTHING)

WATCH(cuCtxCreate_v2, 3020, (CUcontext * made, unsigned flags, CUdevice device),
      (, made, flags, device), thread_uses_cuda(), visit_note_context())
WATCH(cuCtxCreate_v3, 11040,
      (CUcontext * made, CUexecAffinityParam *affinity, int count, unsigned flags, CUdevice device),
      (, made, affinity, count, flags, device), thread_uses_cuda(), visit_note_context())
WATCH(cuCtxCreate_v4, 12050,
      (CUcontext * made, CUctxCreateParams *how, unsigned flags, CUdevice device),
      (, made, how, flags, device), thread_uses_cuda(), visit_note_context())

WATCH(cuStreamCreate, 2000, (CUstream * stream, unsigned flags), (, stream, flags),
      hazard_note(&process_use.created_stream), NOTHING)
WATCH(cuStreamCreateWithPriority, 5050, (CUstream * stream, unsigned flags, int priority),
      (, stream, flags, priority), hazard_note(&process_use.created_stream), NOTHING)
WATCH(cuGreenCtxStreamCreate, 12050,
      (CUstream * stream, CUgreenCtx context, unsigned flags, int priority),
      (, stream, context, flags, priority), hazard_note(&process_use.created_stream), NOTHING)

/* Closing a window waits for the GPU, so it must happen before the GPU starts to wait for others.
 */
static void blocking(void)
{
    sampler_interrupt();
    process_use.may_be_blocked = true;
}

#define BLOCKED process_use.may_be_blocked = true

WATCH_STREAMED(cuLaunchHostFunc, 10000, (CUstream stream, CUhostFn function, void *data),
               (, stream, function, data), blocking(), BLOCKED)
WATCH_STREAMED(cuLaunchHostFunc_v2, 13020,
               (CUstream stream, CUhostFn function, void *data, unsigned mode),
               (, stream, function, data, mode), blocking(), BLOCKED)
WATCH_STREAMED(cuStreamAddCallback, 5000,
               (CUstream stream, CUstreamCallback function, void *data, unsigned flags),
               (, stream, function, data, flags), blocking(), BLOCKED)
WATCH_STREAMED(cuStreamWaitValue32, 8000,
               (CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags),
               (, stream, address, value, flags), blocking(), BLOCKED)
WATCH_STREAMED(cuStreamWaitValue32_v2, 11070,
               (CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags),
               (, stream, address, value, flags), blocking(), BLOCKED)
WATCH_STREAMED(cuStreamWaitValue64, 9000,
               (CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags),
               (, stream, address, value, flags), blocking(), BLOCKED)
WATCH_STREAMED(cuStreamWaitValue64_v2, 11070,
               (CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags),
               (, stream, address, value, flags), blocking(), BLOCKED)
WATCH_STREAMED(cuStreamBatchMemOp, 8000,
               (CUstream stream, unsigned count, CUstreamBatchMemOpParams *operations,
                unsigned flags),
               (, stream, count, operations, flags), blocking(), BLOCKED)
WATCH_STREAMED(cuStreamBatchMemOp_v2, 11070,
               (CUstream stream, unsigned count, CUstreamBatchMemOpParams *operations,
                unsigned flags),
               (, stream, count, operations, flags), blocking(), BLOCKED)
WATCH_STREAMED(cuWaitExternalSemaphoresAsync, 10000,
               (const CUexternalSemaphore *semaphores,
                const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS *waits, unsigned count, CUstream stream),
               (, semaphores, waits, count, stream), blocking(), BLOCKED)
