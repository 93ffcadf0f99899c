/* Copies and memsets. Each is described by the words of its call, from a0 on. */
#include "preload/interpose/interpose.h"

// NOLINTBEGIN(performance-no-int-to-ptr)
#define END(type, address) ((struct transfer_end){CU_MEMORYTYPE_##type, address})
#define LINE(to, from, bytes)                                                                      \
    note(call, stream, (struct transfer_call){to, from, bytes, false, true})
#define SET(size) note(call, stream, (struct transfer_call){.bytes = (size), .is_memset = true})
#define BOX(copy) note(call, stream, transfers_describe(copy))

static void note(struct call call, uintptr_t stream, struct transfer_call transfer)
{
    recorder_note_transfer(&transfer, call_stream(call, (CUstream)stream));
}

static const CUDA_MEMCPY3D *flat(CUDA_MEMCPY3D *box, const CUDA_MEMCPY2D *copy)
{
    *box = (CUDA_MEMCPY3D){.srcMemoryType = copy->srcMemoryType,
                           .srcHost = copy->srcHost,
                           .srcDevice = copy->srcDevice,
                           .dstMemoryType = copy->dstMemoryType,
                           .dstHost = copy->dstHost,
                           .dstDevice = copy->dstDevice,
                           .WidthInBytes = copy->WidthInBytes,
                           .Height = copy->Height,
                           .Depth = 1};
    return box;
}

#define FLAT(copy) BOX(flat(&(CUDA_MEMCPY3D){0}, (const CUDA_MEMCPY2D *)(copy)))

/* It has contexts where the other has reserved pointers. */
_Static_assert(sizeof(CUDA_MEMCPY3D_PEER) == sizeof(CUDA_MEMCPY3D), "the two must agree");

static void lines(struct call call, uintptr_t stream, const uintptr_t *to, const uintptr_t *from,
                  const size_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        LINE(END(UNIFIED, to[i]), END(UNIFIED, from[i]), bytes[i]);
}

#define LINES lines(call, stream, (uintptr_t *)a0, (uintptr_t *)a1, (size_t *)a2, a3)

static void boxes(struct call call, uintptr_t stream, const CUDA_MEMCPY3D_BATCH_OP *list,
                  size_t count)
{
    for (const CUDA_MEMCPY3D_BATCH_OP *box = list; box < list + count; box++) {
        struct transfer_call transfer = transfers_describe_operation(box);
        if (transfer.bytes)
            note(call, stream, transfer);
    }
}

#define BOXES(list, count) boxes(call, stream, (const CUDA_MEMCPY3D_BATCH_OP *)(list), count)

static CUresult pass_on(struct call call, bool waits, WORDS(uintptr_t))
{
    if (waits)
        AS_RECORDER(recorder_begin_wait());
    CUresult result = ((CUresult(*)(WORDS(uintptr_t)))call.function)(WORDS());
    if (waits)
        AS_RECORDER(recorder_end_wait());
    return result;
}

/* A copy to the host waits for the GPU, even an asynchronous one if the memory is pageable. */
#define COPY_AS(id, text, since, ptsz, stream_word, ...)                                           \
    static CUresult copy_##id(struct call call, WORDS(uintptr_t))                                  \
    {                                                                                              \
        uintptr_t stream = stream_word;                                                            \
        CUresult result = pass_on(call, strstr(text, "toH"), WORDS());                             \
        if (result == CUDA_SUCCESS)                                                                \
            AS_RECORDER((__VA_ARGS__));                                                            \
        return result;                                                                             \
    }                                                                                              \
    DRIVER_AS(id, text, since, ptsz, INSIDE_CALL, copy_##id, (WORDS(uintptr_t)), (, WORDS()))
#define COPY(symbol, since, ...)                                                                   \
    COPY_AS(hook_##symbol, #symbol, since, false, 0, __VA_ARGS__)                                  \
    COPY_AS(ptds_##symbol, #symbol "_ptds", PER_THREAD(since), true, 0, __VA_ARGS__)
#define COPY_STREAMED(symbol, since, ...)                                                          \
    COPY_AS(hook_##symbol, #symbol, since, false, __VA_ARGS__)                                     \
    COPY_AS(ptsz_##symbol, #symbol "_ptsz", PER_THREAD(since), true, __VA_ARGS__)

COPY(cuMemcpy, 4000, LINE(END(UNIFIED, a0), END(UNIFIED, a1), a2))
COPY(cuMemcpyHtoD_v2, 3020, LINE(END(DEVICE, a0), END(HOST, a1), a2))
COPY(cuMemcpyDtoH_v2, 3020, LINE(END(HOST, a0), END(DEVICE, a1), a2))
COPY(cuMemcpyDtoD_v2, 3020, LINE(END(DEVICE, a0), END(DEVICE, a1), a2))
COPY(cuMemcpyPeer, 4000, LINE(END(DEVICE, a0), END(DEVICE, a2), a4))
COPY(cuMemcpyHtoA_v2, 3020, LINE(END(ARRAY, 0), END(HOST, a2), a3))
COPY(cuMemcpyAtoH_v2, 3020, LINE(END(HOST, a0), END(ARRAY, 0), a3))
COPY(cuMemcpyDtoA_v2, 3020, LINE(END(ARRAY, 0), END(DEVICE, a2), a3))
COPY(cuMemcpyAtoD_v2, 3020, LINE(END(DEVICE, a0), END(ARRAY, 0), a3))
COPY(cuMemcpyAtoA_v2, 3020, LINE(END(ARRAY, 0), END(ARRAY, 0), a4))
COPY(cuMemcpy2D_v2, 3020, FLAT(a0))
COPY(cuMemcpy2DUnaligned_v2, 3020, FLAT(a0))
COPY(cuMemcpy3D_v2, 3020, BOX((const CUDA_MEMCPY3D *)a0))
COPY(cuMemcpy3DPeer, 4000, BOX((const CUDA_MEMCPY3D *)a0))

COPY_STREAMED(cuMemcpyAsync, 4000, a3, LINE(END(UNIFIED, a0), END(UNIFIED, a1), a2))
COPY_STREAMED(cuMemcpyHtoDAsync_v2, 3020, a3, LINE(END(DEVICE, a0), END(HOST, a1), a2))
COPY_STREAMED(cuMemcpyDtoHAsync_v2, 3020, a3, LINE(END(HOST, a0), END(DEVICE, a1), a2))
COPY_STREAMED(cuMemcpyDtoDAsync_v2, 3020, a3, LINE(END(DEVICE, a0), END(DEVICE, a1), a2))
COPY_STREAMED(cuMemcpyPeerAsync, 4000, a5, LINE(END(DEVICE, a0), END(DEVICE, a2), a4))
COPY_STREAMED(cuMemcpyHtoAAsync_v2, 3020, a4, LINE(END(ARRAY, 0), END(HOST, a2), a3))
COPY_STREAMED(cuMemcpyAtoHAsync_v2, 3020, a4, LINE(END(HOST, a0), END(ARRAY, 0), a3))
COPY_STREAMED(cuMemcpy2DAsync_v2, 3020, a1, FLAT(a0))
COPY_STREAMED(cuMemcpy3DAsync_v2, 3020, a1, BOX((const CUDA_MEMCPY3D *)a0))
COPY_STREAMED(cuMemcpy3DPeerAsync, 4000, a1, BOX((const CUDA_MEMCPY3D *)a0))
COPY_STREAMED(cuMemcpyWithAttributesAsync, 13020, a4, LINE(END(UNIFIED, a0), END(UNIFIED, a1), a2))
COPY_STREAMED(cuMemcpy3DWithAttributesAsync, 13020, a2, BOXES(a0, 1))
COPY_STREAMED(cuMemcpyBatchAsync, 12080, b0, LINES)
COPY_STREAMED(cuMemcpyBatchAsync_v2, 13000, a7, LINES)
COPY_STREAMED(cuMemcpy3DBatchAsync, 12080, a4, BOXES(a1, a0))
COPY_STREAMED(cuMemcpy3DBatchAsync_v2, 13000, a3, BOXES(a1, a0))

COPY(cuMemsetD8_v2, 3020, SET(a2))
COPY(cuMemsetD16_v2, 3020, SET(2 * a2))
COPY(cuMemsetD32_v2, 3020, SET(4 * a2))
COPY(cuMemsetD2D8_v2, 3020, SET(a3 *a4))
COPY(cuMemsetD2D16_v2, 3020, SET(2 * a3 * a4))
COPY(cuMemsetD2D32_v2, 3020, SET(4 * a3 * a4))
COPY_STREAMED(cuMemsetD8Async, 3020, a3, SET(a2))
COPY_STREAMED(cuMemsetD16Async, 3020, a3, SET(2 * a2))
COPY_STREAMED(cuMemsetD32Async, 3020, a3, SET(4 * a2))
COPY_STREAMED(cuMemsetD2D8Async, 3020, a5, SET(a3 *a4))
COPY_STREAMED(cuMemsetD2D16Async, 3020, a5, SET(2 * a3 * a4))
COPY_STREAMED(cuMemsetD2D32Async, 3020, a5, SET(4 * a3 * a4))
// NOLINTEND(performance-no-int-to-ptr)
