/* Activity records, in the client's buffers. Every record takes the room of a kernel's. */
#include "tests/fake_cuda/cupti/tool.h"

#include <utlist.h>

union record {
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityMemset4 set;
};

struct buffer {
    uint8_t *bytes;
    size_t size;
    size_t used;
    bool unfinished; /* It holds a record that will never get its timestamps. */
    struct buffer *next;
};

static atomic_bool enabled[CUPTI_ACTIVITY_KIND_COUNT];
static _Atomic(CUpti_BuffersCallbackRequestFunc) request;
static _Atomic(CUpti_BuffersCallbackCompleteFunc) complete;
static _Atomic(CUpti_TimestampCallbackFunc) client_clock;
static struct buffer *filling;
static struct buffer *full;
static atomic_bool any_full;
static atomic_size_t dropped;

static CUpti_ActivityKind kind_of(enum operation_kind kind)
{
    return kind == OPERATION_KERNEL ? CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL
           : kind == OPERATION_COPY ? CUPTI_ACTIVITY_KIND_MEMCPY
           : kind == OPERATION_SET  ? CUPTI_ACTIVITY_KIND_MEMSET
                                    : CUPTI_ACTIVITY_KIND_INVALID;
}

bool activity_traces(enum operation_kind kind)
{
    return enabled[kind_of(kind)];
}

static void close_buffer(void)
{
    if (!filling)
        return;
    LL_APPEND(full, filling);
    filling = NULL;
    any_full = true;
}

static void append(const union record *record, bool finished)
{
    if (filling && filling->used + sizeof *record > filling->size)
        close_buffer();
    if (!filling) {
        struct buffer fresh = {0};
        size_t max_records;
        if (request)
            request(&fresh.bytes, &fresh.size, &max_records);
        if (!fresh.bytes) {
            dropped++;
            return;
        }
        *(filling = gpu_allocate(sizeof fresh)) = fresh;
    }
    memcpy(filling->bytes + filling->used, record, sizeof *record);
    filling->used += sizeof *record;
    filling->unfinished |= !finished;
}

static CUpti_ActivityKernel9 kernel_record(CUstream stream, const struct operation *operation)
{
    const struct shape *shape = &operation->shape;

    return (CUpti_ActivityKernel9){
        .kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        .deviceId = (uint32_t)stream->context->device,
        .streamId = stream->id,
        .correlationId = operation->correlation,
        .graphId = operation->graph_id,
        .graphNodeId = (uint64_t)operation->graph_id << 32 | operation->node_index,
        .gridX = (int32_t)shape->grid[0],
        .gridY = (int32_t)shape->grid[1],
        .gridZ = (int32_t)shape->grid[2],
        .blockX = (int32_t)shape->block[0],
        .blockY = (int32_t)shape->block[1],
        .blockZ = (int32_t)shape->block[2],
        .clusterX = shape->cluster[0],
        .clusterY = shape->cluster[1],
        .clusterZ = shape->cluster[2],
        .dynamicSharedMemory = (int32_t)shape->shared_bytes,
        .registersPerThread = 16,
    };
}

static void describe_copy(CUpti_ActivityMemcpy5 *copy, CUmemorytype to, CUmemorytype from)
{
    static const uint8_t memories[] = {CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
                                       [CU_MEMORYTYPE_HOST] = CUPTI_ACTIVITY_MEMORY_KIND_PINNED,
                                       [CU_MEMORYTYPE_DEVICE] = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE};
    static const uint8_t kinds[2][2] = {
        {CUPTI_ACTIVITY_MEMCPY_KIND_HTOH, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD},
        {CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD}};

    copy->copyKind = kinds[from == CU_MEMORYTYPE_DEVICE][to == CU_MEMORYTYPE_DEVICE];
    copy->srcKind = memories[from];
    copy->dstKind = memories[to];
}

void activity_record(CUstream stream, const struct operation *operation, const char *name)
{
    CUpti_TimestampCallbackFunc clock = client_clock;
    uint64_t shift_ns = clock && operation->start_ns ? clock() - gpu_now_ns() : 0;
    uint64_t start_ns = operation->start_ns + shift_ns;
    uint64_t end_ns = operation->end_ns + shift_ns;
    union record record = {kernel_record(stream, operation)};

#define TRANSFER                                                                                   \
    {.kind = kind_of(operation->kind),                                                             \
     .bytes = operation->bytes,                                                                    \
     .start = start_ns,                                                                            \
     .end = end_ns,                                                                                \
     .deviceId = (uint32_t)stream->context->device,                                                \
     .correlationId = operation->correlation}
    record.kernel.name = name;
    record.kernel.start = start_ns;
    record.kernel.end = end_ns;
    if (operation->kind == OPERATION_COPY) {
        record.copy = (CUpti_ActivityMemcpy5)TRANSFER;
        describe_copy(&record.copy, memory_type(operation->target), memory_type(operation->source));
    }
    if (operation->kind == OPERATION_SET)
        record.set = (CUpti_ActivityMemset4)TRANSFER;
    append(&record, end_ns != 0);
}

enum delivery {
    DELIVER_FULL,
    DELIVER_FINISHED,
    DELIVER_ALL
};

/* Buffers leave in order, so an unfinished one holds back all that follow it. */
static struct buffer *take_buffer(enum delivery delivery)
{
    gpu_lock();
    if (!full && filling && delivery >= (filling->unfinished ? DELIVER_ALL : DELIVER_FINISHED))
        close_buffer();
    struct buffer *buffer = full && (delivery == DELIVER_ALL || !full->unfinished) ? full : NULL;
    if (buffer)
        full = buffer->next;
    any_full = buffer != NULL;
    gpu_unlock();
    return buffer;
}

static void deliver(enum delivery delivery)
{
    static pthread_mutex_t delivering = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&delivering);
    for (struct buffer *buffer; (buffer = take_buffer(delivery)); free(buffer))
        complete(NULL, 0, buffer->bytes, buffer->size, buffer->used);
    pthread_mutex_unlock(&delivering);
}

void activity_deliver(void)
{
    if (any_full)
        deliver(DELIVER_FULL);
}

void activity_reset(void)
{
    for (size_t kind = 0; kind < COUNT_OF(enabled); kind++)
        enabled[kind] = false;
    deliver(DELIVER_ALL);
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
                                           CUpti_BuffersCallbackCompleteFunc completed)
{
    RETURN_IF_TOLD_TO_FAIL();
    request = requested;
    complete = completed;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock)
{
    RETURN_IF_TOLD_TO_FAIL();
    client_clock = clock;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *now_ns)
{
    RETURN_IF_TOLD_TO_FAIL();
    *now_ns = gpu_now_ns();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attribute, size_t *size, void *value)
{
    return tool_injected_result(__func__);
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    RETURN_IF_TOLD_TO_FAIL();
    if (!tool_attach())
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    enabled[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    RETURN_IF_TOLD_TO_FAIL();
    if (FAKE_CUPTI_VERSION < 130000 && kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        tool_wait_for_gpu("CUPTI 12 stops tracing only after work that waits for the program");
    enabled[kind] = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flags)
{
    RETURN_IF_TOLD_TO_FAIL();
    if (!gpu_is_usable())
        gpu_trap("a flush in a forked child, or after the driver has gone");
    gpu_await_pause_in_copies();
    deliver(flags & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED ? DELIVER_ALL : DELIVER_FINISHED);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t valid_bytes, CUpti_Activity **record)
{
    RETURN_IF_TOLD_TO_FAIL();
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : buffer;
    if (next >= buffer + valid_bytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t stream, size_t *count)
{
    RETURN_IF_TOLD_TO_FAIL();
    *count = atomic_exchange(&dropped, 0);
    return CUPTI_SUCCESS;
}
