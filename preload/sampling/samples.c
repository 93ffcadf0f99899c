#include "preload/sampling/samples.h"

#include "preload/cupti/plan.h"
#include "preload/table/rows.h"

#include <math.h>

/* Some chips run HFMA2 in the tensor pipe, where it takes this many cycles. */
#define HFMA2_CYCLES 2
/* The types read so far must account for this much of the tensor pipe's time. */
#define TENSOR_EXPLAINED 0.99
/* Turing's shorter matrix instructions reach only this much of the peak on later chips. */
#define SHORT_MMA_RATE 0.75

void samples_clear(struct samples *samples)
{
    free(samples->values);
    samples->values = NULL;
    samples->passes = 0;
    samples->stale = false;
    samples->cache_state = CACHE_UNSAMPLED;
    samples->reason = REASON_FEW_LAUNCHES;
}

/* Whether the counters of these passes show different amounts of work. */
static bool work_differs(const struct plan *plan, uint64_t passes, const double *a, const double *b)
{
    static const enum counter telling[] = {COUNTER_WARP_INSTRUCTIONS, COUNTER_GLOBAL_BYTES,
                                           COUNTER_L1_BYTES, COUNTER_TENSOR_CYCLES,
                                           COUNTER_TMA_LOAD_BYTES};

    for (size_t i = 0; a && b && i < COUNT_OF(telling); i++) {
        int at = plan->index_of[telling[i]];
        if (at != PLAN_ABSENT && passes & pass_bit(plan->pass_of[at]) && !isnan(a[at] + b[at]) &&
            !times_alike(a[at], b[at], 0.02, 0))
            return true;
    }
    return false;
}

void samples_store(struct samples *samples, const struct plan *plan, uint64_t passes,
                   const double *values, enum cache_state cache_state)
{
    /* A replayed launch may have been a warm-up, whose FLOP must not meet a later one's bytes. */
    if (passes & pass_bit(0) &&
        (samples->stale || work_differs(plan, passes, samples->values, values)))
        samples_clear(samples);
    bool fresh = !samples->values;
    if (fresh && !(samples->values = calloc(plan->count, sizeof *values)))
        return;
    for (size_t i = 0; i < plan->count; i++) {
        if (passes & pass_bit(plan->pass_of[i]))
            samples->values[i] = values[i];
        else if (fresh)
            samples->values[i] = NAN;
    }
    samples->passes |= passes;
    if (passes & pass_bit(0))
        samples->cache_state = cache_state;
}

void samples_merge(struct row *into, struct row *from)
{
    if (__builtin_popcountll(from->samples.passes) > __builtin_popcountll(into->samples.passes)) {
        struct samples fewer = into->samples;
        into->samples = from->samples;
        into->flags = from->flags | (into->flags & ROW_STARTED_EARLY);
        from->samples = fewer;
    }
    into->samples.promised = 0;
    samples_clear(&from->samples);
}

static double value_of(const struct row *row, enum counter counter)
{
    const struct plan *plan = row_device(row)->plan;

    if (!row->samples.values || plan->index_of[counter] == PLAN_ABSENT)
        return NAN;
    return row->samples.values[plan->index_of[counter]];
}

/* The cycles that the operations counted so far would take the pipe at its peak. */
static double explained_cycles(const struct row *row)
{
    const struct device *device = row_device(row);
    const struct plan *plan = device->plan;
    double cycles = 0;

    for (size_t i = plan->first_tensor; device->peaks && i < plan->count; i++) {
        double peak = device->peaks[PEAK_COUNT + i - plan->first_tensor];
        if (row->samples.values[i] > 0 && peak > 0)
            cycles += row->samples.values[i] / peak * device->peaks[PEAK_TENSOR_CYCLES];
    }
    return cycles;
}

bool samples_tensor_settled(const struct row *row)
{
    const struct plan *plan = row_device(row)->plan;
    const struct kernel *kernel = row_kernel(row);
    double hfma2 = value_of(row, COUNTER_TENSOR_PIPE_HFMA2);
    double busy = value_of(row, COUNTER_TENSOR_CYCLES) - (isnan(hfma2) ? 0 : HFMA2_CYCLES * hfma2);

    if (!row->samples.values)
        return false;
    /* An HFMA2 can hold the pipe a little longer, which is all there is with no tensor instruction.
     */
    if ((kernel->code.flags & (CODE_SCANNED | SCAN_TENSOR)) == CODE_SCANNED &&
        busy <= HFMA2_CYCLES * hfma2)
        return true;
    if (!(plan->tensor_passes & ~row->samples.passes) && !plan->lacks_some_tensor)
        return true;
    double explained = explained_cycles(row);
    return explained >= TENSOR_EXPLAINED * busy ||
           times_alike(explained, SHORT_MMA_RATE * busy, 1 - TENSOR_EXPLAINED, 0);
}

static uint64_t missing_passes(const struct row *row)
{
    const struct plan *plan = row_device(row)->plan;

    if (!plan)
        return pass_bit(0);
    uint64_t passes = plan->memory_passes | plan->flop_passes | plan->detail_passes;
    /* Only the memory passes can tell whether the tensor pipe was used. */
    if (!(plan->memory_passes & ~row->samples.passes) && !samples_tensor_settled(row))
        passes |= plan->tensor_passes;
    return passes & ~row->samples.passes;
}

bool samples_complete(const struct row *row)
{
    return missing_passes(row) == 0;
}

uint64_t samples_needed(const struct row *row)
{
    const struct samples *samples = &row->samples;
    const struct plan *plan = row_device(row)->plan;
    bool retake = samples->stale || samples->cache_state == CACHE_REPLAYED;
    uint64_t needed = missing_passes(row) | (retake ? pass_bit(0) : 0);

    if (!plan)
        return needed;
    uint64_t first_type = plan->tensor_passes & plan_common_passes(plan);
    /* Its code foretells what the memory passes will say, so it need not miss a round for them. */
    if (plan->memory_passes & ~samples->passes && row_kernel(row)->code.flags & SCAN_TENSOR)
        needed |= first_type & ~samples->passes;
    /* The other types cost a new session, and the first may turn out to be all that there is. */
    if (first_type & ~samples->passes)
        needed &= plan_common_passes(plan);
    return needed & ~samples->promised;
}

bool samples_disagree(const struct row *a, const struct row *b)
{
    return work_differs(row_device(a)->plan, UINT64_MAX, a->samples.values, b->samples.values);
}

double samples_duration_ns(const struct row *row)
{
    double duration_ns = value_of(row, COUNTER_DURATION_NS);

    return duration_ns > 0 ? duration_ns : 0;
}

double samples_best_duration_ns(const struct row *row)
{
    return row->times.timed ? row->times.typical_ns : samples_duration_ns(row);
}
