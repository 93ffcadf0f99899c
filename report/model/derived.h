/* A launch's work from its machine code, or from the library call that made it. */
#ifndef ROOFPROBE_MODEL_DERIVED_H
#define ROOFPROBE_MODEL_DERIVED_H

#include "report/model/kernel.h"

/* rows[i] is the profile's row i, with its times and its call. */
void derived_read(struct kernel *rows, const struct profile *profile);

/* Enough so for a roofline. */
bool derived_is_narrow(struct interval interval);

/* Whether either row's derived work rules out the other's, be that derived or counted. */
bool derived_differ(const struct kernel *left, const struct kernel *right);

/* Adds so many launches' work to a sum, which starts zeroed. */
void derived_add(struct derived *sum, const struct derived *work, double launches);

/* Takes in the work of a like row. The launches are those of each. */
void derived_merge(struct derived *work, double launches, const struct derived *other,
                   double other_launches);

/* The share of the counted FLOP that the call did not ask for, or NaN. */
double derived_padding_share(const struct kernel *kernel);

/* "From its code: 2 GFLOP, and 12 GB requested", or NULL. The caller frees it. */
char *derived_text(const struct kernel *kernel);

#endif
