/*
 * Counts kernels with CUPTI and nothing else: the reference for the recorder's counts, and the
 * floor for its cost. The driver loads it through CUDA_INJECTION64_PATH.
 *
 * With COUNTER_STOPS set it stops tracing at once, and later switches it on and off again as a
 * client that times in bursts must. That shows what an idle CUPTI still costs.
 */
#include <stdbool.h> /* Some versions of cupti.h need it first. */

#include <cupti.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    BUFFER_BYTES = 1 << 20
};

static atomic_ulong kernels;

static void CUPTIAPI requested(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *max_records = 0;
}

static void CUPTIAPI completed(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                               size_t valid_bytes)
{
    CUpti_Activity *record = NULL;

    (void)context, (void)stream, (void)size;
    while (cuptiActivityGetNextRecord(buffer, valid_bytes, &record) == CUPTI_SUCCESS)
        kernels += record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    free(buffer);
}

static void report(void)
{
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    fprintf(stderr, "cupti counted %lu kernels\n", kernels);
}

/* By then the context exists. */
static void *switch_again(void *unused)
{
    nanosleep(&(struct timespec){.tv_nsec = 400000000}, NULL);
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    return unused;
}

int InitializeInjection(void);

int InitializeInjection(void)
{
    pthread_t thread;

    cuptiActivityRegisterCallbacks(requested, completed);
    cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    if (getenv("COUNTER_STOPS")) {
        cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
        if (pthread_create(&thread, NULL, switch_again, NULL) == 0)
            pthread_detach(thread);
    }
    return atexit(report) == 0;
}
