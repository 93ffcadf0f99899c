/* Each pass of counters comes from a few launches of any shape. Ratios carry them to the mean. */
#include "report/model/drift.h"
#include "report/model/halves.h"
#include "report/model/rows.h"
#include "report/model/shapes.h"
#include "report/util/memory.h"

#include <math.h>
#include <stdlib.h>

/* What a counter can be in proportion to. */
enum basis {
    BY_CALL_FLOP,
    BY_INSTRUCTIONS,
    BY_TIME,
    BY_THREADS,
};

struct samples {
    const struct kernel **rows;
    size_t count;
    enum basis of_memory; /* For the hardware counters. */
};

struct ratio {
    double value;
    double error; /* Relative; NaN from a single sample. */
};

static double basis_of(const struct kernel *row, enum basis basis)
{
    if (basis == BY_CALL_FLOP)
        return row->derived.from == WORK_CALL ? row->derived.flop.high : NAN;
    if (basis == BY_INSTRUCTIONS)
        return kernel_counter(row, COUNTER_SASS_INSTRUCTIONS);
    if (basis == BY_THREADS)
        return shapes_row_threads(row);
    return rows_recorded_ns(row) / row->times.launches;
}

static struct ratio ratio_of(const struct samples *samples, size_t counter, enum basis basis)
{
    double values = 0;
    double bases = 0;
    double count = 0;
    double squares = 0;

    for (size_t i = 0; i < samples->count; i++) {
        double value = samples->rows[i]->sample->values[counter];
        double base = basis_of(samples->rows[i], basis);
        if (value >= 0 && base > 0) {
            values += drift_is_amount(counter) ? value : value * base;
            bases += base;
            count++;
        }
    }
    for (size_t i = 0; i < samples->count; i++)
        squares += fmax(pow(samples->rows[i]->sample->values[counter] -
                                values / bases * basis_of(samples->rows[i], basis),
                            2),
                        0);
    return (struct ratio){values / bases,
                          count > 1 ? sqrt(squares * count / (count - 1)) / values : NAN};
}

/* The FLOP pass patches the kernel and has no time, but it counts the instructions too. */
static struct ratio mean_value(const struct samples *samples, size_t counter, const double *means)
{
    bool is_tensor = counter >= COUNTER_COUNT;
    bool is_patched = !is_tensor && (counter_table[counter].set == SET_FLOP ||
                                     counter_table[counter].set == SET_DETAIL_SASS);
    enum basis basis = is_tensor ? BY_CALL_FLOP : is_patched ? BY_INSTRUCTIONS : samples->of_memory;
    struct ratio ratio = ratio_of(samples, counter, basis);

    if (isnan(ratio.value * means[basis])) {
        basis = BY_TIME;
        ratio = ratio_of(samples, counter, basis);
    }
    if (drift_is_amount(counter))
        ratio.value = round(ratio.value * means[basis]);
    return ratio;
}

/* With no shape, the samples must say how many FLOP a 16-bit instruction does. */
static void weigh_halves(struct record_kernel *code, const struct samples *samples)
{
    for (enum half_opcode opcode = 0; opcode < HALF_OPCODES; opcode++) {
        struct interval flop = {0, 0};
        double instructions = 0;
        for (size_t i = 0; i < samples->count; i++) {
            struct interval part = halves_opcode_flop(samples->rows[i], opcode);
            flop = (struct interval){flop.low + fmax(part.low, 0), flop.high + fmax(part.high, 0)};
            instructions += fmax(kernel_counter(samples->rows[i], halves_counter(opcode)), 0);
        }
        code->half_mix[opcode] = (struct half_mix){
            .has_repeated = true,
            .repeated_low = (float)(flop.low / fmax(instructions, 1)),
            .repeated_high = (float)(flop.high / fmax(instructions, 1)),
        };
    }
    code->code_flags |= CODE_HALF_MIX;
}

/* A row is settled by its own tensor cycles. The kernel is also if another row has its types. */
static uint32_t joint_flags(const struct samples *samples, const struct sample *mean)
{
    uint32_t flags = 0;
    bool has_operations = false;

    for (size_t i = 0; i < samples->count; i++) {
        const struct sample *sample = samples->rows[i]->sample;
        bool has_missed_them =
            sample->values[COUNTER_TENSOR_CYCLES] == 0 && mean->values[COUNTER_TENSOR_CYCLES] > 0;
        flags |= sample->flags & ~(has_missed_them ? (uint32_t)ROW_TENSOR_SETTLED : 0);
    }
    for (size_t i = COUNTER_COUNT; i < COUNT_OF(mean->values); i++)
        has_operations = has_operations || mean->values[i] > 0;
    return has_operations ? flags | ROW_TENSOR_SETTLED : flags;
}

/* A row whose threads are not known is taken to run as many in a given time as the others. */
static double mean_threads(struct kernel *const *rows, size_t count, double mean_ns)
{
    double threads = 0;
    double time_ns = 0;

    for (size_t i = 0; i < count; i++) {
        double each = shapes_row_threads(rows[i]);
        if (each > 0 && rows_recorded_ns(rows[i]) > 0) {
            threads += rows[i]->times.launches * each;
            time_ns += rows_recorded_ns(rows[i]);
        }
    }
    return threads / time_ns * mean_ns;
}

/* A short launch takes longer than its work explains, so threads are better where they fit. */
static enum basis best_basis(const struct samples *samples)
{
    return ratio_of(samples, COUNTER_WARP_INSTRUCTIONS, BY_THREADS).error <
                   ratio_of(samples, COUNTER_WARP_INSTRUCTIONS, BY_TIME).error
               ? BY_THREADS
               : BY_TIME;
}

void shapes_join_samples(struct kernel *whole, struct kernel *const *rows, size_t count,
                         struct sample *sample)
{
    struct samples samples = {0};
    double means[] = {basis_of(whole, BY_CALL_FLOP), NAN, kernel_mean_ns(whole),
                      mean_threads(rows, count, kernel_mean_ns(whole))};

    *sample = (struct sample){0};
    for (size_t i = 0; i < count; i++) {
        if (!rows[i]->sample)
            continue;
        *APPEND(samples.rows, samples.count) = rows[i];
        if (rows[i]->sample->cache_state > sample->cache_state)
            sample->cache_state = rows[i]->sample->cache_state;
    }
    whole->sample = samples.count && means[BY_TIME] > 0 ? sample : NULL;
    whole->work_error = NAN;
    if (whole->sample) {
        samples.of_memory = best_basis(&samples);

        struct ratio instructions = mean_value(&samples, COUNTER_WARP_INSTRUCTIONS, means);
        means[BY_INSTRUCTIONS] = instructions.value;
        for (size_t i = 0; i < COUNT_OF(sample->values); i++)
            sample->values[i] = mean_value(&samples, i, means).value;
        sample->values[COUNTER_DURATION_NS] = means[BY_TIME];
        sample->flags = joint_flags(&samples, sample);
        whole->work_error =
            fmax(instructions.error, mean_value(&samples, COUNTER_L2_SECTORS, means).error);
        weigh_halves(&whole->code, &samples);
    }
    free(samples.rows);
}
