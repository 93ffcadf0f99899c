#include "preload/table/threads.h"

#include "preload/host/clock.h"
#include "preload/table/devices.h"
#include "preload/table/kernels.h"

#include <pthread.h>

/* An entry lies in one of this many slots after its hash. */
enum {
    WAYS = 8
};

THREAD_LOCAL struct range *thread_range;
atomic_uint streams_generation = 1;

static THREAD_LOCAL struct thread *self;
static struct thread *threads;
static pthread_key_t exit_key;
static struct row *last_launches[LAST_LAUNCHES];
static unsigned last_launch_count;

static void harvest_slot(struct row_slot *slot)
{
    uint64_t launches = PEEK(slot->launches);

    if (launches != slot->harvested)
        row_count(slot->row, slot->range, launches - slot->harvested, false);
    slot->harvested = launches;
}

static void harvest_thread(struct thread *thread)
{
    unsigned count = PEEK(thread->launch_count);
    unsigned fresh = count - thread->harvested_count;

    for (size_t i = 0; i < ROW_SLOTS; i++)
        harvest_slot(&thread->rows[i]);
    for (unsigned back = fresh < LAST_LAUNCHES ? fresh : LAST_LAUNCHES; back; back--) {
        struct row *row = thread->last_launches[(count - back) % LAST_LAUNCHES];
        if (row)
            last_launches[last_launch_count++ % LAST_LAUNCHES] = row;
    }
    thread->harvested_count = count;
}

void threads_harvest(void)
{
    for (struct thread *thread = threads; thread; thread = thread->next)
        harvest_thread(thread);
}

size_t threads_last_launches(struct row *rows[LAST_LAUNCHES])
{
    size_t count = 0;

    for (unsigned i = 0; i < LAST_LAUNCHES; i++)
        if ((rows[count] = last_launches[(last_launch_count + i) % LAST_LAUNCHES]))
            count++;
    return count;
}

bool threads_any_launching(void)
{
    for (const struct thread *thread = threads; thread; thread = thread->next)
        if (thread->launching)
            return true;
    return false;
}

uint64_t threads_beside(const struct thread *asker, CUstream stream)
{
    uint64_t launches = 0;

    for (const struct thread *thread = threads; thread; thread = thread->next) {
        if (thread == asker || stream == CU_STREAM_PER_THREAD || thread->launched_on != stream)
            continue;
        if (thread->launching)
            return UINT64_MAX;
        launches += PEEK(thread->launch_count);
    }
    return launches;
}

static void thread_ended(void *thread)
{
    struct thread **link = &threads;

    table_lock();
    harvest_thread(thread);
    while (*link != thread)
        link = &(*link)->next;
    *link = (*link)->next;
    table_unlock();
    self = NULL;
    free(thread);
}

static void create_exit_key(void)
{
    pthread_key_create(&exit_key, thread_ended);
}

struct thread *thread_self(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (self || !(self = calloc(1, sizeof *self)))
        return self;
    self->id = self->random = hash_mix((uintptr_t)self, clock_now_ns());
    pthread_once(&once, create_exit_key);
    pthread_setspecific(exit_key, self);
    table_lock();
    self->next = threads;
    threads = self;
    table_unlock();
    return self;
}

const struct place *thread_find_place(struct thread *thread, CUstream stream)
{
    unsigned generation = PEEK(streams_generation);
    CUstream key = stream;
    CUcontext context;
    CUdevice ordinal;

    /* The default streams belong to whichever context is current. */
    if (!stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) {
        if (driver.context_current(&context) != CUDA_SUCCESS || !context)
            return NULL;
        key = (CUstream)context;
    }
    if (thread->last_stream.stream == key && thread->last_stream.generation == generation)
        return &thread->last_stream.place;
    struct stream_slot *slot = &thread->streams[hash_mix(0, (uintptr_t)key) % STREAM_SLOTS];
    if (slot->stream == key && slot->generation == generation) {
        thread->last_stream = *slot;
        return &slot->place;
    }
    if (!driver_stream_place(stream, &context, &ordinal))
        return NULL;
    struct device *device = devices_find(ordinal);
    if (!device)
        return NULL;
    *slot = (struct stream_slot){key, generation, {context, device}};
    return &slot->place;
}

struct graph *thread_find_graph(struct thread *thread, CUgraphExec handle)
{
    unsigned generation = PEEK(graphs_generation);
    struct graph_slot *slot = &thread->graphs[hash_mix(0, (uintptr_t)handle) % GRAPH_SLOTS];

    if (slot->handle != handle || slot->generation != generation || !slot->graph)
        *slot = (struct graph_slot){handle, generation, graphs_find(handle)};
    return slot->graph;
}

static size_t shape_hash(CUfunction handle, const struct launch_shape *shape)
{
    uint64_t grid =
        shape->grid[0] ^ (uint64_t)shape->grid[1] << 24 ^ (uint64_t)shape->grid[2] << 44;
    uint64_t rest =
        shape->block[0] ^ shape->block[1] << 11 ^ (uint64_t)shape->dynamic_shared_bytes << 40;

    return (hash_mix((uintptr_t)handle, rest) + hash_mix(0, grid)) >> 32;
}

static struct shape_slot *find_shape(struct thread *thread, CUfunction handle, struct place place,
                                     const struct launch_shape *shape, struct arguments arguments)
{
    unsigned generation = PEEK(kernels_generation);
    size_t first = shape_hash(handle, shape);
    struct shape_slot *stale = NULL;

    for (size_t way = 0; way < WAYS; way++) {
        struct shape_slot *slot = &thread->shapes[(first + way) % SHAPE_SLOTS];
        if (slot->generation != generation)
            stale = stale ? stale : slot;
        else if (slot->handle == handle && slot->device == place.device &&
                 memcmp(&slot->shape, shape, sizeof *shape) == 0)
            return slot;
    }
    struct family *family = rows_find_family(handle, place, shape, arguments);
    if (!family)
        return NULL;
    if (!stale)
        stale = &thread->shapes[(first + thread->evictions++ % WAYS) % SHAPE_SLOTS];
    *stale = (struct shape_slot){handle, place.device, *shape, generation, family, NULL};
    return stale;
}

static struct row_slot *fill_slot(struct row_slot *slot, struct family *family,
                                  const uint64_t *words)
{
    struct row *row = rows_find(family, words);

    if (!row)
        return NULL;
    table_lock();
    harvest_slot(slot);
    slot->family = family;
    slot->signature = arguments_signature(family, words);
    slot->range = thread_range;
    slot->row = row;
    table_unlock();
    return slot;
}

static bool slot_holds(const struct row_slot *slot, const struct family *family, uint64_t signature)
{
    return slot->family == family && slot->signature == signature && slot->range == thread_range &&
           !PEEK(slot->row->merged_into);
}

static struct row_slot *find_row(struct thread *thread, struct family *family, uint64_t signature,
                                 const uint64_t *words)
{
    size_t first = hash_mix(signature, (uintptr_t)family ^ (uintptr_t)thread_range << 8) >> 32;
    struct row_slot *stale = NULL;

    for (size_t way = 0; way < WAYS; way++) {
        struct row_slot *slot = &thread->rows[(first + way) % ROW_SLOTS];
        if (slot_holds(slot, family, signature))
            return slot;
        if (!stale && (!slot->row || PEEK(slot->row->merged_into)))
            stale = slot;
    }
    if (!stale)
        stale = &thread->rows[(first + thread->evictions++ % WAYS) % ROW_SLOTS];
    return fill_slot(stale, family, words);
}

struct row_slot *thread_find_row(struct thread *thread, CUfunction handle, struct place place,
                                 const struct launch_shape *shape, struct arguments arguments)
{
    struct shape_slot *known = find_shape(thread, handle, place, shape, arguments);
    uint64_t words[MAX_ARGUMENT_WORDS];

    if (!known)
        return NULL;
    struct family *family = known->family;
    if (family->word_count)
        arguments_gather(family->key.kernel, arguments, words);
    uint64_t signature = arguments_signature(family, words);
    if (!known->last_row || !slot_holds(known->last_row, family, signature))
        known->last_row = find_row(thread, family, signature, words);
    return known->last_row;
}
