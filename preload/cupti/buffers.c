#include "preload/cupti/buffers.h"

#include "preload/cupti/guest.h"
#include "preload/cupti/records.h"

/* Untouched buffers take no memory. When all are out, CUPTI drops records and counts them. */
enum {
    BUFFER_COUNT = 256
};

static _Alignas(8) uint8_t pool[BUFFER_COUNT][RECORD_BUFFER_BYTES];
static atomic_bool taken[BUFFER_COUNT];
static _Atomic(CUpti_BuffersCallbackRequestFunc) guest_requested;
static _Atomic(CUpti_BuffersCallbackCompleteFunc) guest_completed;

bool buffers_are_out(void)
{
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        if (PEEK(taken[i]))
            return true;
    return false;
}

void buffers_take_back(void)
{
    for (size_t i = 0; i < BUFFER_COUNT; i++)
        taken[i] = false;
}

bool buffers_running_out(void)
{
    return taken[3 * BUFFER_COUNT / 4];
}

void buffers_set_guest(CUpti_BuffersCallbackRequestFunc requested,
                       CUpti_BuffersCallbackCompleteFunc completed)
{
    guest_completed = completed;
    guest_requested = requested;
}

void CUPTIAPI buffers_requested(uint8_t **buffer, size_t *size, size_t *max_records)
{
    if (guest_is_tracing() && guest_requested) {
        guest_requested(buffer, size, max_records);
        return;
    }
    *buffer = NULL;
    *size = 0;
    *max_records = 0;
    for (size_t i = 0; i < BUFFER_COUNT && !*buffer; i++) {
        if (!atomic_exchange(&taken[i], true)) {
            *buffer = pool[i];
            *size = RECORD_BUFFER_BYTES;
        }
    }
}

void CUPTIAPI buffers_completed(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                size_t valid_bytes)
{
    size_t index = ((uintptr_t)buffer - (uintptr_t)pool) / RECORD_BUFFER_BYTES;

    if (index < BUFFER_COUNT) {
        records_read(buffer, valid_bytes);
        taken[index] = false;
    } else if (buffer && guest_completed) {
        guest_completed(context, stream, buffer, size, valid_bytes);
    }
}
