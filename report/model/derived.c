#include "report/model/derived.h"

#include "report/model/call.h"
#include "report/model/rows.h"
#include "report/util/memory.h"
#include "report/util/quantity.h"
#include "report/util/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAME_WORK_RATIO 1.02
#define WIDEST_RATIO 1.25

/* With less of its call's time, a kernel may have left a part of the work to the others. */
#define MAIN_SHARE 0.8

struct call_use {
    double launches;
    double time_ns;
    struct kernel *heaviest;
};

static void add(struct interval *sum, struct interval part, double factor)
{
    sum->low += factor * part.low;
    sum->high += factor * part.high;
}

static struct derived from_code(const struct profile *profile, const struct record_derived *record)
{
    const char *type = profile_string(profile, record->tensor_type);
    struct derived work = {
        .from = WORK_CODE,
        .bytes = record->requested_bytes,
        .pipe_flop = {record->fp16_flop, record->fp32_flop, record->fp64_flop, record->tensor_flop},
    };

    for (size_t i = 0; i < PIPE_COUNT; i++)
        add(&work.flop, work.pipe_flop[i], 1);
    if (record->refusal || (isnan(work.flop.low) && isnan(work.bytes.low)))
        return (struct derived){.refusal = record->refusal};
    if (!type[strspn(type, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        snprintf(work.tensor_type, sizeof work.tensor_type, "%s", type);
    return work;
}

static void give_call(struct kernel *row, double runs_per_launch)
{
    struct call_work whole = call_work(row->call, row->function->name);
    struct derived work = {.from = WORK_CALL};

    row->is_main_of_call = true;
    row->bus_bytes = runs_per_launch * call_bus_bytes(row->call);
    add(&work.flop, whole.flop, runs_per_launch);
    add(&work.bytes, whole.bytes, runs_per_launch);
    if (whole.pipe < PIPE_COUNT)
        work.pipe_flop[whole.pipe] = work.flop;
    if (whole.pipe == PIPE_TENSOR && whole.tensor_type)
        snprintf(work.tensor_type, sizeof work.tensor_type, "%s", whole.tensor_type);
    if (!isnan(work.flop.low))
        row->derived = work;
}

static void read_calls(struct kernel *rows, const struct profile *profile)
{
    struct call_use *uses = memory_zeroed(profile->call_count, sizeof *uses);

    for (size_t i = 0; i < profile->row_count; i++) {
        struct kernel *row = &rows[i];
        if (!row->call || row->times.launches == 0)
            continue;

        struct call_use *use = &uses[profile->rows[i].record.call - 1];
        use->launches += row->times.launches;
        use->time_ns += rows_recorded_ns(row);
        if (!use->heaviest || rows_recorded_ns(row) > rows_recorded_ns(use->heaviest))
            use->heaviest = row;
        if (profile->calls[use - uses].most_kernels == 1)
            give_call(row, 1);
    }
    for (size_t i = 0; i < profile->call_count; i++) {
        struct kernel *row = uses[i].heaviest;
        if (row && !row->is_main_of_call && rows_recorded_ns(row) >= MAIN_SHARE * uses[i].time_ns)
            give_call(row, call_runs(&profile->calls[i], uses[i].launches) / row->times.launches);
    }
    free(uses);
}

void derived_read(struct kernel *rows, const struct profile *profile)
{
    for (size_t i = 0; i < profile->derived_count; i++)
        rows[profile->derived[i].row].derived = from_code(profile, &profile->derived[i]);
    read_calls(rows, profile);
}

bool derived_is_narrow(struct interval interval)
{
    return interval.high <= WIDEST_RATIO * interval.low;
}

static bool are_apart(struct interval left, struct interval right)
{
    return left.low > SAME_WORK_RATIO * right.high || right.low > SAME_WORK_RATIO * left.high;
}

/* Only the bytes: counters take in the FLOP of an MMA that is predicated off. */
static bool rules_out_counted(const struct derived *derived, const struct kernel *counted)
{
    double bytes = counted->work.bytes[LEVEL_REQUESTED];

    return derived->from == WORK_CODE && are_apart(derived->bytes, (struct interval){bytes, bytes});
}

bool derived_differ(const struct kernel *left, const struct kernel *right)
{
    const struct derived *first = &left->derived;
    const struct derived *second = &right->derived;

    if (first->from != second->from)
        return rules_out_counted(first, right) || rules_out_counted(second, left);
    return first->from != WORK_NONE &&
           (are_apart(first->flop, second->flop) || are_apart(first->bytes, second->bytes));
}

void derived_add(struct derived *sum, const struct derived *work, double launches)
{
    if (sum->from == WORK_NONE)
        sum->from = work->from;
    if (!*sum->tensor_type)
        memcpy(sum->tensor_type, work->tensor_type, sizeof sum->tensor_type);
    add(&sum->flop, work->flop, launches);
    add(&sum->bytes, work->bytes, launches);
    for (size_t i = 0; i < PIPE_COUNT; i++)
        add(&sum->pipe_flop[i], work->pipe_flop[i], launches);
}

void derived_merge(struct derived *work, double launches, const struct derived *other,
                   double other_launches)
{
    struct derived mean = {0};

    if (work->from == WORK_NONE && (other->from != WORK_NONE || !work->refusal)) {
        *work = *other;
    } else if (work->from != WORK_NONE && work->from == other->from &&
               (work->flop.high != other->flop.high || work->bytes.high != other->bytes.high)) {
        derived_add(&mean, work, launches / (launches + other_launches));
        derived_add(&mean, other, other_launches / (launches + other_launches));
        *work = mean;
    }
}

double derived_padding_share(const struct kernel *kernel)
{
    const struct derived *derived = &kernel->derived;

    if (derived->from != WORK_CALL || derived->flop.high > SAME_WORK_RATIO * derived->flop.low)
        return NAN;
    for (size_t i = 0; i < PIPE_COUNT; i++)
        if (derived->pipe_flop[i].low > 0 && kernel->work.flop[i] >= derived->pipe_flop[i].low)
            return 1 - derived->pipe_flop[i].low / kernel->work.flop[i];
    return NAN;
}

char *derived_text(const struct kernel *kernel)
{
    const struct derived *work = &kernel->derived;
    bool is_call = work->from == WORK_CALL;

    if (work->from == WORK_NONE)
        return NULL;
    return text_format(
        "From its %s: %s, and %s %s", is_call ? "call" : "code",
        quantity_interval(work->flop.low, work->flop.high - work->flop.low, "FLOP").text,
        quantity_interval(work->bytes.low, work->bytes.high - work->bytes.low, "B").text,
        is_call ? "of inputs and outputs" : "requested");
}
