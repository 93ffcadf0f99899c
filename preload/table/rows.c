#include "preload/table/rows.h"

#include "preload/host/clock.h"
#include "preload/table/kernels.h"
#include "preload/table/ranges.h"
#include "preload/table/splitting.h"
#include "preload/table/threads.h"

enum {
    MAX_RETIRED_ROWS = 1 << 14,             /* Past these, merged rows count against the limit. */
    MAX_WORD_BYTES = 8 << 20,               /* All stored arguments together. */
    MAX_ROWS = PROFILE_SHAPE_LIMIT * 3 / 2, /* With the folded ones. */
};

static size_t row_total;
static size_t retired_rows;
static size_t word_bytes;

static void *keep_words(const uint64_t *words, size_t count)
{
    size_t bytes = count * sizeof *words;
    void *copy = bytes && word_bytes + bytes <= MAX_WORD_BYTES ? malloc(bytes) : NULL;

    if (!copy)
        return NULL;
    word_bytes += bytes;
    return memcpy(copy, words, bytes);
}

bool rows_many_retired(void)
{
    return retired_rows > MAX_RETIRED_ROWS / 4;
}

void rows_retire(struct row *row)
{
    if (retired_rows < MAX_RETIRED_ROWS) {
        retired_rows++;
        row_total--;
    }
    if (row->words)
        word_bytes -= row->family->word_count * sizeof *row->words;
    free(row->words);
    row->words = NULL;
}

static struct row *add_row(struct family *family, uint64_t *words)
{
    struct row *row = calloc(1, sizeof *row);

    if (!row) {
        free(words);
        return NULL;
    }
    row->family = family;
    row->words = words;
    row->signature = words ? arguments_signature(family, words) : 0;
    row->attention = true;
    row->samples.reason = row_kernel(row)->excluded;
    if (family->flags & ROW_FOLDED)
        row->samples.reason = REASON_FOLDED;
    row->sibling = family->rows;
    family->rows = row;
    family->row_count++;
    family->untidy = true;
    row_total++;
    return row;
}

static struct family *find_family(const struct family_key *key)
{
    struct family *family;

    HASH_FIND(hh, table.families, key, sizeof *key, family);
    return family;
}

static struct family *add_family(const struct family_key *key, uint32_t flags)
{
    struct family *family = calloc(1, sizeof *family);

    if (!family)
        return NULL;
    family->key = *key;
    family->flags = flags;
    family->blocks_per_sm = PROFILE_NONE;
    HASH_ADD(hh, table.families, key, sizeof *key, family);
    if (HASH_WAS_ADDED(family))
        return family;
    free(family);
    return NULL;
}

static struct family *folded_family(struct family_key key)
{
    key.shape = (struct launch_shape){0};
    if (row_total >= MAX_ROWS && !find_family(&key))
        key.kernel = kernels_others();
    struct family *family = find_family(&key);
    return family ? family : add_family(&key, ROW_FOLDED);
}

/* NULL if a family with this key can still be added. */
static struct family *find_or_fold(const struct family_key *key)
{
    struct family *family = find_family(key);
    bool full =
        row_total >= PROFILE_SHAPE_LIMIT || HASH_COUNT(table.families) >= PROFILE_SHAPE_LIMIT;

    return family || (!full && key->kernel->excluded != REASON_FOLDED) ? family
                                                                       : folded_family(*key);
}

static void split_by_arguments(struct family *family, struct arguments arguments)
{
    uint64_t words[MAX_ARGUMENT_WORDS];
    uint32_t count = arguments_gather(family->key.kernel, arguments, words);

    family->first_words = keep_words(words, count);
    memset(words, 0xff, count * sizeof *words);
    family->mask = keep_words(words, count);
    if (family->first_words && family->mask)
        family->word_count = count;
    else if (count)
        family->flags |= ROW_ARGUMENTS_MERGED;
}

static uint32_t occupancy(CUfunction handle, const struct launch_shape *shape)
{
    uint32_t threads = shape->block[0] * shape->block[1] * shape->block[2];
    int blocks;

    if (driver.occupancy(&blocks, kernels_function(handle), (int)threads,
                         shape->dynamic_shared_bytes) != CUDA_SUCCESS ||
        blocks <= 0)
        return PROFILE_NONE;
    return (uint32_t)blocks;
}

static struct family *find_in_context(CUfunction handle, struct family_key key,
                                      struct arguments arguments)
{
    if (!(key.kernel = kernels_find(handle)))
        return NULL;
    table_lock();
    struct family *family = find_or_fold(&key);
    table_unlock();
    if (family)
        return family;

    uint32_t blocks_per_sm = occupancy(handle, &key.shape);
    table_lock();
    if (!(family = find_or_fold(&key)) && (family = add_family(&key, 0))) {
        threads_harvest();
        table.novelty_launches = table.launches;
        table.novelty_ns = clock_now_ns();
        family->blocks_per_sm = blocks_per_sm;
        split_by_arguments(family, arguments);
    }
    table_unlock();
    return family;
}

struct family *rows_find_family(CUfunction handle, struct place place,
                                const struct launch_shape *shape, struct arguments arguments)
{
    CUcontext pushed;

    if (driver.context_push(place.context) != CUDA_SUCCESS)
        return NULL;
    struct family *family =
        find_in_context(handle, (struct family_key){NULL, place.device, *shape}, arguments);
    driver.context_pop(&pushed);
    return family;
}

static struct row *only_row(struct family *family)
{
    return !family ? NULL : family->rows ? family->rows : add_row(family, NULL);
}

static struct row *find_row(struct family *family, const uint64_t *words)
{
    uint64_t signature = arguments_signature(family, words);

    FOR_EACH_ROW(row, family)
        if (row->signature == signature)
            return row;
    return NULL;
}

static struct row *find_or_add_row(struct family *family, const uint64_t *words)
{
    if (family->word_count == 0)
        return only_row(family);
    splitting_make_room(family);
    struct row *row = find_row(family, words);
    if (row)
        return row;
    uint64_t *copy = row_total < PROFILE_SHAPE_LIMIT ? keep_words(words, family->word_count) : NULL;
    return copy ? add_row(family, copy) : only_row(folded_family(family->key));
}

struct row *rows_find(struct family *family, const uint64_t *words)
{
    bool is_pointer[MAX_ARGUMENT_WORDS];

    /* Where the data lies says nothing about how much there is. */
    for (uint32_t i = 0; i < family->word_count; i++)
        is_pointer[i] = ((words[i] ^ family->first_words[i]) & PEEK(family->mask[i])) &&
                        arguments_is_pointer(words[i]);
    table_lock();
    splitting_ignore_words(family, is_pointer);
    struct row *row = find_or_add_row(family, words);
    table_unlock();
    return row;
}

struct row *rows_unseen(struct family_key key)
{
    struct family *family = find_or_fold(&key);

    return only_row(family ? family : add_family(&key, ROW_COUNTED_BY_TRACE));
}

void row_count(struct row *row, struct range *range, uint64_t launches, bool in_graph)
{
    if (launches == 0)
        return;
    row = row_current(row);
    row->launches += launches;
    table.launches += launches;
    row->graph_launches += in_graph ? launches : 0;
    row_device(row)->last_launch_ns = clock_now_ns();
    if (row->family->flags & ROW_FOLDED)
        table.run.folded_launches += launches;
    if (range)
        ranges_count(range, row, launches);
    table.changes++;
}

double rows_longest_ns(const struct family *family)
{
    double longest_ns = 0;

    FOR_EACH_ROW(row, family)
        longest_ns = row->times.typical_ns > longest_ns ? row->times.typical_ns : longest_ns;
    return longest_ns;
}
