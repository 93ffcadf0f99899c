/* The shapes whose work was derived bound the work of the others, for each thread or each ns. */
#include "report/model/derived.h"
#include "report/model/rows.h"
#include "report/model/shapes.h"

#include <math.h>

enum {
    FEWEST_KNOWN_ROWS = 3,
    FIGURES = PIPE_COUNT + 2,
};

/* Of the known rows' time. The smallest shapes fill no block, and would only widen the bounds. */
#define TELLING_SHARE 0.002

enum measure {
    BY_TIME,
    BY_THREADS,
    MEASURES
};

struct bounds {
    struct interval rates[FIGURES][MEASURES];
    size_t rows;
};

static struct interval *figure_of(struct derived *work, size_t figure)
{
    if (figure < PIPE_COUNT)
        return &work->pipe_flop[figure];
    return figure == PIPE_COUNT ? &work->flop : &work->bytes;
}

/* Of one launch. */
static double measure_of(const struct kernel *row, enum measure measure)
{
    return measure == BY_TIME ? rows_recorded_ns(row) / row->times.launches
                              : shapes_row_threads(row);
}

/* Where the recorder has stopped telling a size argument's values apart, code gives little. */
static bool is_known(const struct kernel *row)
{
    return row->derived.from != WORK_NONE && derived_is_narrow(row->derived.bytes);
}

static struct bounds bounds_of(struct kernel *const *rows, size_t count)
{
    struct bounds bounds = {0};
    double known_ns = 0;

    for (size_t i = 0; i < count; i++)
        known_ns += is_known(rows[i]) ? fmax(rows_recorded_ns(rows[i]), 0) : 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_known(rows[i]) ||
            !(rows_recorded_ns(rows[i]) >= known_ns * fmin(TELLING_SHARE, 1 / (double)count)))
            continue;
        for (size_t figure = 0; figure < FIGURES; figure++) {
            for (enum measure measure = 0; measure < MEASURES; measure++) {
                struct interval *rate = &bounds.rates[figure][measure];
                struct interval work = *figure_of(&rows[i]->derived, figure);
                double low = work.low / measure_of(rows[i], measure);
                double high = work.high / measure_of(rows[i], measure);
                *rate = bounds.rows
                            ? (struct interval){fmin(rate->low, low), fmax(rate->high, high)}
                            : (struct interval){low, high};
            }
        }
        bounds.rows++;
    }
    return bounds;
}

static struct derived bounded(const struct kernel *row, const struct bounds *bounds)
{
    struct derived work = {0};

    for (size_t figure = 0; figure < FIGURES; figure++) {
        struct interval narrowest = {NAN, NAN};
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            struct interval rate = bounds->rates[figure][measure];
            double amount = measure_of(row, measure);
            if (amount * (rate.high - rate.low) < narrowest.high - narrowest.low ||
                isnan(narrowest.high))
                narrowest = (struct interval){amount * rate.low, amount * rate.high};
        }
        *figure_of(&work, figure) = narrowest;
    }
    return work;
}

/* Rows that were not kept for the derivation have none. */
static uint32_t first_refusal(struct kernel *const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i]->derived.refusal)
            return rows[i]->derived.refusal;
    return REFUSAL_NONE;
}

struct derived shapes_join_derived(struct kernel *const *rows, size_t count, double launches)
{
    struct bounds bounds = bounds_of(rows, count);
    struct derived mean = {0};

    for (size_t i = 0; i < count; i++) {
        const struct kernel *row = rows[i];
        bool is_bounded = !is_known(row) && bounds.rows >= FEWEST_KNOWN_ROWS;
        struct derived work = is_bounded ? bounded(row, &bounds) : row->derived;
        if (!is_bounded && work.from == WORK_NONE)
            return (struct derived){.refusal = first_refusal(rows, count)};
        derived_add(&mean, &work, row->times.launches / launches);
    }
    return mean;
}
