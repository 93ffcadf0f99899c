#include "report/model/rows.h"

#include "report/model/derived.h"
#include "report/model/notes.h"
#include "report/model/work.h"
#include "report/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ALIKE_FRACTION 0.10
#define ALIKE_NS 1000.0
#define SAMPLE_OVERHEAD_NS 3000.0
#define SAME_WORK_FRACTION 0.02

enum {
    /* Keeps the merge linear where every launch of one shape does different work. */
    MAX_CANDIDATES = 256
};

struct member {
    struct kernel *kernel;
    double timeless_launches; /* Those of recorded rows that had no timed launch. */
};

struct family {
    struct member *members;
    size_t count;
};

enum agreement {
    WORK_DIFFERS,
    WORK_UNKNOWN,
    WORK_IS_CLOSE,
    WORK_AGREES,
};

static enum agreement compare_work(const struct work *left, const struct work *right)
{
    const double pairs[][2] = {
        {left->flop[PIPE_FP16], right->flop[PIPE_FP16]},
        {left->flop[PIPE_FP32], right->flop[PIPE_FP32]},
        {left->flop[PIPE_FP64], right->flop[PIPE_FP64]},
        {left->flop[PIPE_TENSOR], right->flop[PIPE_TENSOR]},
        {left->bytes[LEVEL_REQUESTED], right->bytes[LEVEL_REQUESTED]},
    };
    enum agreement agreement = WORK_AGREES;

    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        double apart = fabs(pairs[i][0] - pairs[i][1]);
        if (apart > SAME_WORK_FRACTION * pairs[i][0])
            return WORK_DIFFERS;
        agreement = apart > 0 ? WORK_IS_CLOSE : agreement;
    }
    return isnan(left->flop[PIPE_FP32] + right->flop[PIPE_FP32]) ? WORK_UNKNOWN : agreement;
}

double rows_typical_ns(const struct kernel *kernel)
{
    if (kernel->times.timed_launches > 0)
        return spread_quantile_ns(&kernel->times.spread, 0.5);
    return kernel_counter(kernel, COUNTER_DURATION_NS);
}

double rows_recorded_ns(const struct kernel *row)
{
    if (row->times.timed_launches > 0)
        return row->times.total_ns;
    if (!isnan(rows_typical_ns(row)))
        return row->times.launches * rows_typical_ns(row);
    return row->times.inferred_ns > 0 ? row->times.inferred_ns : NAN;
}

/* A launch or two say little by their median: it is enough that the row has seen their like. */
static bool lies_within(const struct kernel *row, const struct kernel *kernel)
{
    const struct spread *spread = &kernel->times.spread;

    return !row->sample && row->times.timed_launches <= 2 &&
           rows_typical_ns(row) >= (1 - ALIKE_FRACTION) * spread_quantile_ns(spread, 0) &&
           rows_typical_ns(row) <= (1 + ALIKE_FRACTION) * spread_quantile_ns(spread, 0.95);
}

static bool is_bare(const struct kernel *row)
{
    return !row->sample && row->times.timed_launches == 0;
}

/* How far apart two rows are in time, or infinity if they must stay apart. */
static double distance_ns(const struct kernel *kernel, const struct kernel *row)
{
    enum agreement agreement = compare_work(&kernel->work, &row->work);
    double kernel_ns = rows_typical_ns(kernel);
    double row_ns = rows_typical_ns(row);

    if (agreement == WORK_DIFFERS || derived_differ(kernel, row))
        return INFINITY;
    if (isnan(kernel_ns) || isnan(row_ns))
        return agreement >= WORK_IS_CLOSE || (is_bare(kernel) && is_bare(row)) ? 0 : INFINITY;

    double apart_ns = fabs(kernel_ns - row_ns);
    double allowed_ns = fmax(ALIKE_FRACTION * kernel_ns, ALIKE_NS);
    if (kernel->times.event_launches + row->times.event_launches > 0)
        allowed_ns = fmax(allowed_ns, PROFILE_EVENT_ERROR_NS);
    if (kernel->times.timed_launches == 0 || row->times.timed_launches == 0)
        allowed_ns += SAMPLE_OVERHEAD_NS;
    return apart_ns <= allowed_ns || lies_within(row, kernel) ? apart_ns : INFINITY;
}

static struct member *nearest_member(const struct family *family, const struct kernel *row)
{
    struct member *nearest = NULL;
    double nearest_ns = INFINITY;

    /* Launches that were never timed are taken for the only size that was seen. */
    if (family->count == 1 && (note_applies(row, NOTE_MANY_SHAPES) ||
                               (is_bare(row) && !derived_differ(family->members->kernel, row))))
        return family->members;

    for (size_t i = 0; i < family->count && i < MAX_CANDIDATES; i++) {
        double apart_ns = distance_ns(family->members[i].kernel, row);
        if (apart_ns < nearest_ns) {
            nearest_ns = apart_ns;
            nearest = &family->members[i];
        }
    }
    return nearest;
}

static void merge_times(struct times *times, const struct times *other)
{
    spread_merge(&times->spread, times->timed_launches, &other->spread, other->timed_launches);
    times->launches += other->launches;
    times->graph_launches += other->graph_launches;
    times->timed_launches += other->timed_launches;
    times->event_launches += other->event_launches;
    times->overlapped_launches += other->overlapped_launches;
    times->total_ns += other->total_ns;
    times->estimated_ns += other->estimated_ns;
    times->error_ns = hypot(times->error_ns, other->error_ns);
    times->inferred_ns += other->inferred_ns;
    times->inferred_error_ns += other->inferred_error_ns;
    times->min_ns = fmin(times->min_ns, other->min_ns);
    times->max_ns = fmax(times->max_ns, other->max_ns);
}

/* The first reading of each counter stays. Returns whether anything was added. */
static bool fill_sample(struct sample *sample, const struct sample *other)
{
    bool has_grown = other->flags & ~sample->flags & ROW_TENSOR_SETTLED;

    if (isnan(sample->values[COUNTER_DURATION_NS]))
        sample->cache_state = other->cache_state;
    for (size_t i = 0; i < COUNT_OF(sample->values); i++) {
        if (isnan(sample->values[i]) && !isnan(other->values[i])) {
            sample->values[i] = other->values[i];
            has_grown = true;
        }
    }
    if (has_grown)
        sample->flags |= other->flags;
    return has_grown;
}

static void adopt_sample(struct kernel *kernel, const struct kernel *row)
{
    kernel->sample = memory_checked(malloc(sizeof *kernel->sample));
    *kernel->sample = *row->sample;
    kernel->work = row->work;
    kernel->code = row->code;
    kernel->blocks_per_sm = row->blocks_per_sm;
    kernel->reason = row->reason;
    kernel->work_error = row->work_error;
}

static void merge_row(struct kernel *kernel, const struct kernel *row)
{
    if (compare_work(&kernel->work, &row->work) != WORK_AGREES && (kernel->sample || row->sample))
        kernel->notes |= 1U << NOTE_OTHER_ARGUMENTS;
    if (is_bare(row) && kernel->times.timed_launches > 0)
        kernel->notes |= 1U << NOTE_ESTIMATED;
    kernel->notes |= row->notes;
    derived_merge(&kernel->derived, kernel->times.launches, &row->derived, row->times.launches);
    kernel->bus_bytes += (row->bus_bytes - kernel->bus_bytes) * row->times.launches /
                         (kernel->times.launches + row->times.launches);
    kernel->shape_count = fmax(kernel->shape_count, row->shape_count);
    kernel->is_main_of_call = kernel->is_main_of_call || row->is_main_of_call;
    merge_times(&kernel->times, &row->times);
    if (kernel->reason == REASON_NONE)
        kernel->reason = row->reason;
    if (row->sample && !kernel->sample)
        adopt_sample(kernel, row);
    else if (row->sample && !note_applies(row, NOTE_MANY_SHAPES) &&
             fill_sample(kernel->sample, row->sample))
        kernel->work = work_count(kernel);
}

static struct family *family_of(struct row_index *index, const struct kernel *row)
{
    bool has_many = note_applies(row, NOTE_MANY_SHAPES);
    struct {
        const void *function;
        const void *device;
        const void *call;
        struct launch_shape shape;
        uint32_t sm_count;
        uint32_t has_many;
    } key = {row->function, row->device,   has_many ? NULL : row->call,
             row->shape,    row->sm_count, has_many};
    _Static_assert(sizeof key == 3 * sizeof(void *) + sizeof key.shape + 2 * sizeof(uint32_t),
                   "padding would be hashed");
    void **slot = map_slot(&index->by_shape, &key, sizeof key);

    if (!*slot)
        *slot = memory_zeroed(1, sizeof(struct family));
    return *slot;
}

struct kernel *rows_add(struct row_index *index, struct report *report, const struct kernel *row)
{
    struct family *family = family_of(index, row);
    struct member *member = nearest_member(family, row);

    if (member) {
        merge_row(member->kernel, row);
    } else {
        member = APPEND(family->members, family->count);
        member->kernel = memory_checked(malloc(sizeof *member->kernel));
        *member->kernel = *row;
        if (row->sample)
            adopt_sample(member->kernel, row);
        *APPEND(report->rows, report->row_count) = member->kernel;
    }
    if (row->times.timed_launches == 0)
        member->timeless_launches += row->times.launches;
    return member->kernel;
}

static void finish_member(const struct member *member)
{
    struct times *times = &member->kernel->times;

    times->median_ns = round(rows_typical_ns(member->kernel));
    if (isnan(times->median_ns) && times->inferred_ns > 0) {
        times->total_ns = times->estimated_ns = round(times->inferred_ns);
        times->error_ns = times->inferred_error_ns;
        member->kernel->notes |= 1U << NOTE_INFERRED_TIME;
        return;
    }
    if (times->timed_launches == 0) {
        times->min_ns = times->max_ns = times->median_ns;
        times->total_ns = times->launches * times->median_ns;
        times->estimated_ns = (times->launches - 1) * times->median_ns;
        times->error_ns = NAN;
        return;
    }
    times->estimated_ns = round(times->estimated_ns + member->timeless_launches * times->median_ns);
    times->total_ns = round(times->total_ns + member->timeless_launches * times->median_ns);
}

static void finish_family(void *value)
{
    struct family *family = value;

    for (size_t i = 0; i < family->count; i++)
        finish_member(&family->members[i]);
    free(family->members);
    free(family);
}

void rows_finish(struct row_index *index)
{
    map_release(&index->by_shape, finish_family);
}
