/* Finding and making families and rows. */
#ifndef ROOFPROBE_ROWS_H
#define ROOFPROBE_ROWS_H

#include "preload/table/arguments.h"

struct range;

/* Where a launch runs. */
struct place {
    CUcontext context;
    struct device *device;
};

/* These two take the table lock, and give NULL only for a bad handle or when memory is out. */
struct family *rows_find_family(CUfunction handle, struct place place,
                                const struct launch_shape *shape, struct arguments arguments);
struct row *rows_find(struct family *family, const uint64_t *words);

/* The rest need the lock held. */
struct row *rows_unseen(struct family_key key);

/* range may be NULL. */
void row_count(struct row *row, struct range *range, uint64_t launches, bool in_graph);

/* A row that was merged into another stays, since caches and records may still point to it. */
void rows_retire(struct row *row);
bool rows_many_retired(void);

static inline struct row *row_current(struct row *row)
{
    for (struct row *next; (next = PEEK(row->merged_into));)
        row = next;
    return row;
}

static inline struct kernel *row_kernel(const struct row *row)
{
    return row->family->key.kernel;
}

static inline struct device *row_device(const struct row *row)
{
    return row->family->key.device;
}

/* The longest typical time of its rows; 0 if none is timed. Needs the table lock. */
double rows_longest_ns(const struct family *family);

#endif
