#include "preload/watch/timings.h"

#include <pthread.h>

enum {
    MAX_EVENTS = 1 << 14
};

struct spare {
    CUcontext context;
    CUevent event;
};

static struct {
    pthread_mutex_t lock;
    struct timing *pending; /* The newest first. */
    size_t event_count;     /* Spare or in use. */
    size_t spare_count;
    struct spare spares[MAX_EVENTS];
} store = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Under the lock. */
static CUevent take_event(CUcontext context)
{
    CUevent event = NULL;

    for (size_t i = store.spare_count; i-- > 0;) {
        if (store.spares[i].context == context) {
            event = store.spares[i].event;
            store.spares[i] = store.spares[--store.spare_count];
            return event;
        }
    }
    if (store.event_count == MAX_EVENTS || driver.context_push(context) != CUDA_SUCCESS)
        return NULL;
    bool is_made = driver.event_create(&event, CU_EVENT_DEFAULT) == CUDA_SUCCESS;
    driver.context_pop(&context);
    store.event_count += is_made;
    return is_made ? event : NULL;
}

/* Under the lock. The driver frees a graph that is still running when it has finished. */
static void release(struct timing *timing)
{
    if (timing->copy)
        driver.executable_destroy(timing->copy);
    for (size_t i = 0; i < timing->count; i++)
        store.spares[store.spare_count++] = (struct spare){timing->context, timing->marks[i].event};
    free(timing);
}

void timing_release(struct timing *timing)
{
    pthread_mutex_lock(&store.lock);
    release(timing);
    pthread_mutex_unlock(&store.lock);
}

struct timing *timing_open(CUcontext context, size_t event_count)
{
    struct timing *timing = calloc(1, sizeof *timing + event_count * sizeof *timing->marks);

    if (!timing)
        return NULL;
    timing->context = context;
    timing->capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    driver.exchange_capture_mode(&timing->capture_mode);
    pthread_mutex_lock(&store.lock);
    while (timing->count < event_count &&
           (timing->marks[timing->count].event = take_event(context)))
        timing->count++;
    pthread_mutex_unlock(&store.lock);
    if (timing->count == event_count)
        return timing;
    timing_close(timing, false);
    return NULL;
}

void timing_close(struct timing *timing, bool is_queued)
{
    CUstreamCaptureMode capture_mode = timing->capture_mode;

    pthread_mutex_lock(&store.lock);
    if (is_queued) {
        timing->next = store.pending;
        store.pending = timing;
    } else {
        release(timing);
    }
    pthread_mutex_unlock(&store.lock);
    driver.exchange_capture_mode(&capture_mode);
}

static CUevent last_event(const struct timing *timing)
{
    return timing->marks[timing->count - 1].event;
}

void timings_order_after(CUgraphExec graph, CUstream stream)
{
    pthread_mutex_lock(&store.lock);
    const struct timing *timing = store.pending;
    while (timing && timing->graph != graph)
        timing = timing->next;
    if (timing)
        driver.stream_wait_event(stream, last_event(timing), CU_EVENT_WAIT_DEFAULT);
    pthread_mutex_unlock(&store.lock);
}

/* After a fault of the GPU it counts as finished, and its events cannot be read. */
static bool has_finished(const struct timing *timing)
{
    CUcontext pushed;

    if (driver.context_push(timing->context) != CUDA_SUCCESS)
        return false;
    CUresult result = driver.event_query(last_event(timing));
    driver.context_pop(&pushed);
    return result != CUDA_ERROR_NOT_READY;
}

struct timing *timings_take_finished(void)
{
    struct timing *finished = NULL;

    pthread_mutex_lock(&store.lock);
    for (struct timing **link = &store.pending, *timing; (timing = *link);) {
        if (!has_finished(timing)) {
            link = &timing->next;
            continue;
        }
        *link = timing->next;
        timing->next = finished;
        finished = timing;
    }
    pthread_mutex_unlock(&store.lock);
    return finished;
}

void timings_destroy(CUcontext context)
{
    CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;

    driver.exchange_capture_mode(&capture_mode);
    pthread_mutex_lock(&store.lock);
    for (struct timing **link = &store.pending, *timing; (timing = *link);) {
        if (context && timing->context != context) {
            link = &timing->next;
            continue;
        }
        *link = timing->next;
        release(timing);
    }
    for (size_t i = store.spare_count; i-- > 0;) {
        if (context && store.spares[i].context != context)
            continue;
        driver.event_destroy(store.spares[i].event);
        store.spares[i] = store.spares[--store.spare_count];
        store.event_count--;
    }
    pthread_mutex_unlock(&store.lock);
    driver.exchange_capture_mode(&capture_mode);
}
