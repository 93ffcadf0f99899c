/* Runs one piece of work, with the side effects that reading counters has on an H100. */
#include "tests/fake_cuda/driver/gpu.h"

#define SLOWDOWN_AFTER_REPLAY 1.15
#define SLOWDOWN_WHEN_CONTENDED 1.1
#define SLOWDOWN_WHEN_PATCHED 15

enum {
    TRACED_BLOCK_NS = 7,
    TRANSFER_NS = 3000,
    PROFILER_WAIT_NS = 25000,
    RANGE_OVERHEAD_NS = 2000
};

static uint64_t later(uint64_t a_ns, uint64_t b_ns)
{
    return a_ns > b_ns ? a_ns : b_ns;
}

static bool is_held_up(const struct operation *operation)
{
    if (operation->kind == OPERATION_WAIT)
        return *(volatile unsigned *)operation->target < operation->value;
    return operation->kind == OPERATION_KERNEL && operation->kernel->behaviour->waits &&
           !((volatile int *)operation->arguments.data)[1];
}

static void record(CUstream stream, const struct operation *operation, const char *name)
{
    const struct tool *tool = gpu_tool;

    if (tool && operation->traced)
        tool->record(stream, operation, name);
}

static void finish(CUstream stream, struct operation *operation, double duration_ns)
{
    operation->end_ns = later(operation->end_ns, operation->start_ns + (uint64_t)duration_ns);
    stream->clock_ns = operation->end_ns;
    stream->context->latest_ns = later(stream->context->latest_ns, operation->end_ns);
}

static void replay_earlier_passes(CUcontext context, const struct operation *operation)
{
    int saved[DATA_WORDS];

    if (!memory_has_room_for_replay(context->device))
        gpu_trap("a replay with no room to save the program's memory");
    memcpy(saved, operation->arguments.data, sizeof saved);
    for (unsigned pass = 1; pass < context->replay_passes; pass++) {
        operation->kernel->behaviour->run(operation->arguments);
        memcpy(operation->arguments.data, saved, sizeof saved);
    }
    operation->kernel->replays++;
    context->slowed = true;
}

static void run_under_counters(CUstream stream, struct operation *operation, struct work work)
{
    CUcontext context = stream->context;
    struct operation profiler_wait = *operation;

    operation->kernel->under_counters++;
    if (context->counting == COUNTING_REPLAY)
        replay_earlier_passes(context, operation);
    operation->kernel->behaviour->run(operation->arguments);
    if (context->counting != COUNTING_REPLAY) {
        finish(stream, &profiler_wait, PROFILER_WAIT_NS);
        record(stream, &profiler_wait, "WaitNs");
        operation->start_ns = profiler_wait.end_ns;
    }
    work.duration_ns += RANGE_OVERHEAD_NS;
    finish(stream, operation,
           work.duration_ns * (context->counting == COUNTING_PATCHED ? SLOWDOWN_WHEN_PATCHED : 1));
    context->synchronized_ns = context->latest_ns;
    if (context->counting == COUNTING_REPLAY)
        operation->start_ns = operation->end_ns = 0;
    context->count(context, work);
}

/* Tracing instruments every block. */
static double tracing_ns(const struct shape *shape)
{
    uint64_t blocks_per_sm = (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2] / SM_COUNT;

    return (double)(TRACED_BLOCK_NS * blocks_per_sm);
}

/* Kernels from several threads slow each other, except while the profiler has them take turns. */
static double contention(CUcontext context)
{
    static long contended = -1;

    if (contended < 0)
        contended = gpu_setting("FAKE_CUDA_CONTENTION", 0);
    return contended && !context->count ? SLOWDOWN_WHEN_CONTENDED : 1;
}

static void run_kernel(CUstream stream, struct operation *operation)
{
    struct kernel *kernel = operation->kernel;
    struct work work = kernel->behaviour->work(operation->arguments);
    CUcontext context = stream->context;

    work.duration_ns *= contention(context);
    kernel->launches++;
    kernel->total_ns += (uint64_t)work.duration_ns;
    if (!kernel->behaviour->run) {
        context->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
        return;
    }
    if (operation->shape.window_bytes || operation->shape.preferred_cluster)
        operation->arguments.data[3] +=
            (int)(operation->shape.window_bytes + operation->shape.preferred_cluster);
    if (operation->traced)
        work.duration_ns += tracing_ns(&operation->shape);
    if (context->counting && !context->out_of_range) {
        run_under_counters(stream, operation, work);
    } else {
        kernel->behaviour->run(operation->arguments);
        finish(stream, operation, work.duration_ns * (context->slowed ? SLOWDOWN_AFTER_REPLAY : 1));
    }
    record(stream, operation, kernel->name);
}

static void run_transfer(CUstream stream, struct operation *operation)
{
    if (operation->kind == OPERATION_COPY)
        memcpy(operation->target, operation->source, operation->bytes);
    for (size_t i = 0; operation->kind == OPERATION_SET && i < operation->bytes / 4; i++)
        ((unsigned *)operation->target)[i] = operation->value;
    finish(stream, operation, TRANSFER_NS);
    record(stream, operation, NULL);
}

bool operation_run(CUstream stream, struct operation *operation)
{
    CUcontext context = stream->context;
    bool has_waited = operation->start_ns;

    if (!has_waited)
        operation->start_ns =
            later(later(stream->clock_ns, context->synchronized_ns), gpu_now_ns());
    if (context->fault)
        return true;
    if (is_held_up(operation))
        return false;
    if (has_waited)
        operation->end_ns = later(context->latest_ns, gpu_now_ns());
    if (operation->kind == OPERATION_KERNEL)
        run_kernel(stream, operation);
    else if (operation->kind == OPERATION_HOST)
        operation->host_function(operation->target);
    else if (operation->kind == OPERATION_EVENT)
        event_reach(stream, operation);
    else if (operation->kind != OPERATION_WAIT)
        run_transfer(stream, operation);
    return true;
}
