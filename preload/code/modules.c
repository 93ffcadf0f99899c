#include "preload/code/modules.h"

#include "preload/host/hash.h"

#include <pthread.h>

enum {
    MAX_NAMES = 1 << 16,
    MAX_KEPT_BYTES = 8 << 20,
    MAX_CUBIN_BYTES = 4 << 20,
};

/* Only a hash of the name is kept. A collision adds flags, which errs on the safe side. */
struct entry {
    uint64_t name_hash;
    struct code_facts facts;
    UT_hash_handle hh;
};

struct module {
    const void *image;
    size_t size;
    struct kept_cubin *copy;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *entries;
static size_t kept_bytes;

static struct entry *find(uint64_t name_hash)
{
    struct entry *entry;

    HASH_FIND(hh, entries, &name_hash, sizeof name_hash, entry);
    return entry;
}

static struct entry *find_or_add(uint64_t name_hash)
{
    struct entry *entry = find(name_hash);

    if (entry || HASH_COUNT(entries) >= MAX_NAMES || !(entry = calloc(1, sizeof *entry)))
        return entry;
    entry->name_hash = name_hash;
    HASH_ADD(hh, entries, name_hash, sizeof name_hash, entry);
    if (HASH_WAS_ADDED(entry))
        return entry;
    free(entry);
    return NULL;
}

static struct kept_cubin *keep(struct module *module)
{
    if (module->copy || module->size > MAX_CUBIN_BYTES ||
        kept_bytes + module->size > MAX_KEPT_BYTES)
        return module->copy;
    module->copy = malloc(sizeof *module->copy + module->size);
    if (module->copy) {
        module->copy->size = module->size;
        memcpy(module->copy->image, module->image, module->size);
        kept_bytes += module->size;
    }
    return module->copy;
}

/* Kernels of one name keep their mix only while they agree on it. It is never changed or freed. */
static void note_half_mix(struct code_facts *facts, const struct scanned_kernel *kernel)
{
    static const struct half_mix none[HALF_OPCODES];
    struct half_mix *copy;

    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): the floats are never NaN or -0.
    if (memcmp(facts->half_mix ? facts->half_mix : none, kernel->half_mix, sizeof none) == 0)
        facts->flags |= facts->flags ? 0 : CODE_HALF_MIX;
    else if (!facts->flags && (copy = malloc(sizeof none)))
        *facts =
            (struct code_facts){CODE_HALF_MIX, NULL, memcpy(copy, kernel->half_mix, sizeof none)};
    else
        facts->flags &= ~(uint32_t)CODE_HALF_MIX;
}

static void note_kernel(const struct scanned_kernel *kernel, void *module)
{
    uint64_t name_hash = hash_text(kernel->name);

    pthread_mutex_lock(&lock);
    struct entry *entry = find_or_add(name_hash);
    if (entry) {
        note_half_mix(&entry->facts, kernel);
        entry->facts.flags |= kernel->flags & ~(uint32_t)CODE_HALF_MIX;
        entry->facts.cubin = kernel->flags & SCAN_LINE_INFORMATION ? keep(module) : NULL;
    }
    pthread_mutex_unlock(&lock);
}

bool modules_add(const void *image, size_t size)
{
    struct module module = {image, size, NULL};

    return scan_cubin(image, size, note_kernel, &module);
}

void modules_distrust(void)
{
    pthread_mutex_lock(&lock);
    for (struct entry *entry = entries; entry; entry = entry->hh.next) {
        entry->facts.flags &= ~(uint32_t)(CODE_SCANNED | CODE_HALF_MIX);
        entry->facts.cubin = NULL;
    }
    pthread_mutex_unlock(&lock);
}

struct code_facts modules_find(const char *kernel_name)
{
    struct code_facts facts = {0};
    uint64_t name_hash = hash_text(kernel_name);

    pthread_mutex_lock(&lock);
    const struct entry *entry = find(name_hash);
    if (entry)
        facts = entry->facts;
    pthread_mutex_unlock(&lock);
    return facts;
}
