/* A profiler that imports CUPTI's functions, from whichever one the program has made global. */
#include <stdbool.h> /* Some versions of cupti.h need it first. */

#include <cupti.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BUFFER_BYTES = 1 << 20
};

/* work() waits for its kernels. */
void guest_profile(void (*work)(void));

static int kernels;

static void CUPTIAPI on_call(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void *call)
{
    (void)data, (void)domain, (void)id, (void)call;
}

static void CUPTIAPI on_request(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *max_records = 0;
}

static void CUPTIAPI on_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                               size_t valid_bytes)
{
    (void)context, (void)stream, (void)size;
    for (CUpti_Activity *record = NULL; !cuptiActivityGetNextRecord(buffer, valid_bytes, &record);)
        kernels += record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    free(buffer);
}

void guest_profile(void (*work)(void))
{
    CUpti_SubscriberHandle subscriber;

    if (cuptiSubscribe(&subscriber, on_call, NULL) ||
        cuptiActivityRegisterCallbacks(on_request, on_buffer) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL))
        return;
    work();
    if (!cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) &&
        !cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) && !cuptiUnsubscribe(subscriber))
        printf("the guest has seen %d kernels\n", kernels);
}
