/* Each launching thread finds its streams, graphs and rows in caches of its own. */
#include "preload/watch/watch.h"

/* An entry lies in one of this many slots after its hash. */
enum {
    WAYS = 8
};

THREAD_LOCAL struct range *thread_range;
static THREAD_LOCAL struct thread *self;
static pthread_key_t exit_key;

static void thread_ended(void *thread)
{
    self = NULL;
    ((struct thread *)thread)->is_taken = false;
}

static void create_exit_key(void)
{
    pthread_key_create(&exit_key, thread_ended);
}

SELDOM static struct thread *add_thread(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic(struct thread *) all;
    KEEP_ERRNO;

    for (self = all; self && atomic_exchange(&self->is_taken, true);)
        self = self->next;
    if (!self && (self = calloc(1, sizeof *self))) {
        self->is_taken = true;
        table_add_thread(&self->counts);
        while (!atomic_compare_exchange_weak(&all, &self->next, self))
            continue;
    }
    if (!self)
        return NULL;
    self->id = self->random = hash_mix((uintptr_t)self, clock_now_ns());
    pthread_once(&once, create_exit_key);
    pthread_setspecific(exit_key, self);
    return self;
}

struct thread *thread_self(void)
{
    return self ? self : add_thread();
}

bool watch_is_captured(const struct watch *watch, CUstream stream)
{
    CUstreamCaptureStatus status;

    return PEEK(watch->hazards.captures) &&
           driver.stream_is_capturing(stream, &status) == CUDA_SUCCESS &&
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

const struct place *thread_find_place(struct watch *watch, struct thread *thread, CUstream stream)
{
    unsigned generation = PEEK(watch->stream_changes);
    CUstream key = stream;
    struct place place;

    /* The default streams belong to whichever context is current. */
    if (!stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) {
        if (driver.context_current(&place.context) != CUDA_SUCCESS || !place.context)
            return NULL;
        key = (CUstream)place.context;
    }
    if (thread->last_stream.stream == key && thread->last_stream.generation == generation)
        return &thread->last_stream.place;
    struct stream_slot *slot = &thread->streams[hash_mix(0, (uintptr_t)key) % STREAM_SLOTS];
    if (slot->stream != key || slot->generation != generation) {
        KEEP_ERRNO;
        if (driver.stream_context(stream, &place.context) != CUDA_SUCCESS ||
            !(place.device = watch_find_device(watch, place.context)))
            return NULL;
        place.sm_count = watch_partition(stream);
        *slot = (struct stream_slot){key, generation, place};
    }
    thread->last_stream = *slot;
    return &slot->place;
}

struct graph *thread_find_graph(struct watch *watch, struct thread *thread, CUgraphExec handle)
{
    unsigned generation = PEEK(watch->graph_changes);
    struct graph_slot *slot = &thread->graphs[hash_mix(0, (uintptr_t)handle) % GRAPH_SLOTS];

    if (slot->handle != handle || slot->generation != generation || !slot->graph)
        *slot = (struct graph_slot){handle, generation, graphs_find(watch, handle)};
    return slot->graph;
}

static size_t shape_hash(CUfunction handle, const struct launch_shape *shape)
{
    uint64_t grid =
        shape->grid[0] ^ (uint64_t)shape->grid[1] << 24 ^ (uint64_t)shape->grid[2] << 44;
    uint64_t rest =
        shape->block[0] ^ shape->block[1] << 11 ^ (uint64_t)shape->dynamic_shared_bytes << 40;

    return (hash_mix((uintptr_t)handle + thread_call, rest) + hash_mix(0, grid)) >> 32;
}

struct shape_slot *thread_find_shape(const struct watch *watch, struct thread *thread,
                                     CUfunction handle, struct place place,
                                     const struct launch_shape *shape)
{
    unsigned generation = PEEK(watch->kernel_changes);
    size_t first = shape_hash(handle, shape);

    for (size_t way = 0; way < WAYS; way++) {
        struct shape_slot *slot = &thread->shapes[(first + way) % SHAPE_SLOTS];
        if (slot->handle == handle && slot->generation == generation &&
            slot->device == place.device && slot->call == thread_call &&
            slot->sm_count == place.sm_count && memcmp(&slot->shape, shape, sizeof *shape) == 0)
            return slot;
    }
    return NULL;
}

struct shape_slot *thread_add_shape(struct watch *watch, struct thread *thread, CUfunction handle,
                                    struct place place, const struct launch_shape *shape,
                                    struct arguments arguments)
{
    unsigned generation = watch->kernel_changes;
    struct family *family = watch_find_family(watch, handle, place, shape, arguments, thread_call);
    size_t first = shape_hash(handle, shape);
    size_t way = 0;

    if (!family)
        return NULL;
    while (way < WAYS && thread->shapes[(first + way) % SHAPE_SLOTS].family &&
           thread->shapes[(first + way) % SHAPE_SLOTS].generation == generation)
        way++;
    struct shape_slot *slot =
        &thread->shapes[(first + (way < WAYS ? way : thread->evictions++ % WAYS)) % SHAPE_SLOTS];
    *slot =
        (struct shape_slot){handle,      place.device,   *shape, generation,
                            thread_call, place.sm_count, family, .threads = shape_threads(shape)};
    return slot;
}

static bool slot_holds(const struct row_slot *slot, const struct shape_slot *shape,
                       uint64_t signature)
{
    return slot->family == shape->family && slot->signature == signature &&
           slot->range == thread_range && slot->threads == shape->threads &&
           !PEEK(slot->row->merged_into);
}

static struct row_slot *find_row(struct thread *thread, const struct shape_slot *shape,
                                 uint64_t signature, const uint64_t *words)
{
    size_t first = hash_mix(signature + shape->threads,
                            (uintptr_t)shape->family ^ (uintptr_t)thread_range << 8) >>
                   32;
    struct row_slot *stale = NULL;

    for (size_t way = 0; way < WAYS; way++) {
        struct row_slot *slot = &thread->counts.slots[(first + way) % ROW_SLOTS];
        if (slot_holds(slot, shape, signature))
            return slot;
        if (!stale && (!slot->row || PEEK(slot->row->merged_into)))
            stale = slot;
    }
    if (!stale)
        stale = &thread->counts.slots[(first + thread->evictions++ % WAYS) % ROW_SLOTS];
    return table_fill_slot(stale, shape->family, words, thread_range, shape->threads) ? stale
                                                                                      : NULL;
}

/* A mask only ever loses bits, so a copy that is out of date matches too seldom, not too often. */
static void keep_plain_arguments(struct shape_slot *shape, const uint64_t *words)
{
    const struct family *family = shape->family;
    const struct kernel *kernel = family->key.kernel;
    bool are_plain =
        family->word_count == kernel->parameter_count && family->word_count <= PLAIN_ARGUMENTS;

    shape->plain_is_wide = 0;
    for (uint32_t i = 0; are_plain && i < family->word_count; i++) {
        are_plain = kernel->parameters[i].bytes == 4 || kernel->parameters[i].bytes == 8;
        shape->plain_is_wide |= (uint8_t)((kernel->parameters[i].bytes == 8) << i);
        shape->plain[i].value = words[i];
        shape->plain[i].mask = PEEK(family->mask[i]);
    }
    shape->plain_count = are_plain && shape->last_row ? (uint8_t)family->word_count : 0;
}

__attribute__((noinline)) static struct row_slot *
find_by_signature(struct thread *thread, struct shape_slot *shape, struct arguments arguments)
{
    struct family *family = shape->family;
    uint64_t words[MAX_ARGUMENT_WORDS];

    if (family->word_count)
        arguments_gather(family->key.kernel, arguments, words);
    uint64_t signature = arguments_signature(family, words);
    if (!shape->last_row || !slot_holds(shape->last_row, shape, signature)) {
        shape->last_row = find_row(thread, shape, signature, words);
        if (family->word_count && shapes_ignore_arguments(family->shapes))
            shape->generation--; /* So that the next launch looks its family up again. */
    }
    keep_plain_arguments(shape, words);
    shape->plain_row = shape->last_row ? shape->last_row->row : NULL;
    return shape->last_row;
}

struct row_slot *thread_find_row(struct thread *thread, struct shape_slot *shape,
                                 struct arguments arguments)
{
    struct row_slot *slot = shape->last_row;
    uint64_t differs = !shape->plain_count || !arguments.pointers;

    for (unsigned i = 0; arguments.pointers && i < shape->plain_count; i++) {
        uint32_t narrow = 0;
        uint64_t wide = 0;
        if (!arguments.pointers[i])
            differs = true;
        else if (shape->plain_is_wide >> i & 1)
            memcpy(&wide, arguments.pointers[i], sizeof wide);
        else
            memcpy(&narrow, arguments.pointers[i], sizeof narrow);
        differs |= ((wide | narrow) ^ shape->plain[i].value) & shape->plain[i].mask;
    }
    if (!differs && slot->row == shape->plain_row && slot->threads == shape->threads &&
        slot->range == thread_range && !PEEK(slot->row->merged_into))
        return slot;
    return find_by_signature(thread, shape, arguments);
}
