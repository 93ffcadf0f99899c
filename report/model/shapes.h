/* One row for a kernel whose shape keeps changing. Its figures are those of the mean launch. */
#ifndef ROOFPROBE_MODEL_SHAPES_H
#define ROOFPROBE_MODEL_SHAPES_H

#include "report/model/kernel.h"

/* Of recorded rows of one kernel on one GPU. The result borrows the sample, which this fills. */
struct kernel shapes_join(struct kernel *const *rows, size_t count, struct sample *sample);

/* Of the mean launch of a recorded row, a folded one too; NaN if unknown. */
double shapes_row_threads(const struct kernel *row);

/* For shapes_join(): the mean over so many launches. */
struct derived shapes_join_derived(struct kernel *const *rows, size_t count, double launches);

/* For shapes_join(), once the whole has its times and its derived work. */
void shapes_join_samples(struct kernel *whole, struct kernel *const *rows, size_t count,
                         struct sample *sample);

#endif
