#include "report/compare/total.h"

#include "report/util/memory.h"

#include <math.h>

double total_threshold_of(const struct thresholds *thresholds, const struct track *track)
{
    const struct rule *rule = thresholds_rule(thresholds, track->short_name, track->name);

    return rule ? rule->threshold : thresholds->kernel;
}

/* The kernels of one process share its clocks, so their noise adds up. */
void total_add(struct measure *total, const struct measure *measures, struct span span,
               const struct measure *stand_in)
{
    for (size_t run = span.first; run < span.first + span.count; run++) {
        const struct measure *part =
            isnan(measures[run].typical.time_ns) ? stand_in : &measures[run];
        total[run].launches += part->launches;
        total[run].typical.time_ns += part->typical.time_ns;
        total[run].typical.noise_ns += part->typical.noise_ns;
        total[run].whole.time_ns += part->whole.time_ns;
        total[run].whole.noise_ns += part->whole.noise_ns;
        for (size_t i = 0; i < READING_COUNT; i++)
            total[run].clock_loss_ns[i] += part->clock_loss_ns[i];
    }
}

struct measure *total_create(size_t run_count)
{
    struct measure *total = memory_zeroed(run_count, sizeof *total);

    for (size_t run = 0; run < run_count; run++)
        for (size_t fact = 0; fact < FACT_COUNT; fact++)
            total[run].facts[fact] = NAN;
    return total;
}
