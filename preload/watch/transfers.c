/* Tells from a copy's call what kind of copy it is, and counts it. */
#include "preload/watch/watch.h"

enum {
    LEAST_REPEATED_BYTES = 64 << 10,
    SAMPLED_WORDS = 16,
};

enum memory {
    MEMORY_PAGEABLE,
    MEMORY_PINNED,
    MEMORY_DEVICE
};

static enum memory memory_of(struct transfer_end end)
{
    unsigned type = 0;

    if (end.type == CU_MEMORYTYPE_ARRAY)
        return MEMORY_DEVICE;
    if (driver.pointer_attribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, end.address) !=
        CUDA_SUCCESS)
        return end.type == CU_MEMORYTYPE_DEVICE ? MEMORY_DEVICE : MEMORY_PAGEABLE;
    return type == CU_MEMORYTYPE_HOST ? MEMORY_PINNED : MEMORY_DEVICE;
}

static bool joins_devices(const struct transfer_call *call)
{
    int to = 0;
    int from = 0;

    return driver.pointer_attribute(&to, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, call->to.address) ==
               CUDA_SUCCESS &&
           driver.pointer_attribute(&from, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                    call->from.address) == CUDA_SUCCESS &&
           to != from;
}

static enum transfer_kind kind_of(const struct watch *watch, const struct transfer_call *call,
                                  bool *is_pageable)
{
    if (call->is_memset)
        return TRANSFER_MEMSET;
    enum memory to = memory_of(call->to);
    enum memory from = memory_of(call->from);
    *is_pageable = to == MEMORY_PAGEABLE || from == MEMORY_PAGEABLE;
    if (from != MEMORY_DEVICE)
        return to == MEMORY_DEVICE ? TRANSFER_TO_DEVICE : TRANSFER_ON_HOST;
    if (to != MEMORY_DEVICE)
        return TRANSFER_TO_HOST;
    return watch->has_several_devices && joins_devices(call) ? TRANSFER_TO_PEER
                                                             : TRANSFER_ON_DEVICE;
}

static struct transfer_end end_of(CUmemorytype type, const void *host, CUdeviceptr device)
{
    return (struct transfer_end){type, type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device};
}

struct transfer_call transfers_describe(const CUDA_MEMCPY3D *copy)
{
    return (struct transfer_call){end_of(copy->dstMemoryType, copy->dstHost, copy->dstDevice),
                                  end_of(copy->srcMemoryType, copy->srcHost, copy->srcDevice),
                                  .bytes = copy->WidthInBytes * copy->Height * copy->Depth};
}

static size_t element_bytes(CUarray array)
{
    static const uint8_t channel_bytes[] = {
        [CU_AD_FORMAT_UNSIGNED_INT8] = 1,  [CU_AD_FORMAT_SIGNED_INT8] = 1,
        [CU_AD_FORMAT_UNSIGNED_INT16] = 2, [CU_AD_FORMAT_SIGNED_INT16] = 2,
        [CU_AD_FORMAT_UNSIGNED_INT32] = 4, [CU_AD_FORMAT_SIGNED_INT32] = 4,
        [CU_AD_FORMAT_HALF] = 2,           [CU_AD_FORMAT_FLOAT] = 4,
    };
    CUDA_ARRAY3D_DESCRIPTOR layout;

    if (driver.array_layout(&layout, array) != CUDA_SUCCESS ||
        layout.Format >= COUNT_OF(channel_bytes))
        return 0;
    return (size_t)channel_bytes[layout.Format] * layout.NumChannels;
}

static struct transfer_end end_of_operand(const CUmemcpy3DOperand *operand, size_t *bytes)
{
    if (operand->type == CU_MEMCPY_OPERAND_TYPE_POINTER)
        return (struct transfer_end){CU_MEMORYTYPE_UNIFIED, operand->op.ptr.ptr};
    *bytes = element_bytes(operand->op.array.array);
    return (struct transfer_end){CU_MEMORYTYPE_ARRAY, 0};
}

struct transfer_call transfers_describe_operation(const CUDA_MEMCPY3D_BATCH_OP *copy)
{
    size_t bytes = 1; /* With an array, the extent is in its elements. */
    struct transfer_end to = end_of_operand(&copy->dst, &bytes);
    struct transfer_end from = end_of_operand(&copy->src, &bytes);

    return (struct transfer_call){
        to, from, .bytes = bytes * copy->extent.width * copy->extent.height * copy->extent.depth};
}

struct transfer *transfers_find(struct watch *watch, struct device *device,
                                const struct transfer_call *call)
{
    bool is_pageable = false;
    enum transfer_kind kind = kind_of(watch, call, &is_pageable);

    return table_find_transfer(device, kind, is_pageable, call->bytes);
}

/* The driver has just accepted this memory. Only a hash of it is kept, and only in the process. */
static bool is_repeated(struct watch *watch, const struct transfer_call *call)
{
    uint64_t hash = hash_mix(call->from.address, call->bytes);

    for (uint64_t i = 0, word; i < SAMPLED_WORDS; i++) {
        uintptr_t at = call->from.address + (call->bytes - sizeof word) / (SAMPLED_WORDS - 1) * i;
        memcpy(&word, (const void *)at, sizeof word); // NOLINT(performance-no-int-to-ptr)
        hash = hash_mix(hash, word);
    }
    return atomic_exchange(&watch->recent_copies[hash % RECENT_COPIES], hash) == hash;
}

void transfers_count(struct watch *watch, struct device *device, const struct transfer_call *call)
{
    bool is_pageable = false;
    enum transfer_kind kind = kind_of(watch, call, &is_pageable);
    struct transfer *transfer = table_find_transfer(device, kind, is_pageable, call->bytes);

    tallies.copies += !call->is_memset;
    table_count_transfer(transfer, 1, call->bytes);
    if (kind == TRANSFER_TO_DEVICE && call->is_line && call->bytes >= LEAST_REPEATED_BYTES &&
        is_repeated(watch, call)) {
        transfer->repeated_count++;
        transfer->repeated_bytes += call->bytes;
    }
    uint64_t copies = table_transfer_turn(transfer);
    if (copies)
        table_add_caller(SUBJECT_TRANSFER, transfer,
                         callers_sample(watch, copies == transfer->count), copies);
}
