#include "preload/watch/reading.h"

/* What two events read beyond the traced time of the kernel between them, on the H100 and H200. */
static const double excess_ns[] = {
    [READING_QUEUED] = 3000, [READING_IDLE] = 2000, [READING_NODE] = 3000};

#define SHORTEST_KERNEL_NS 500.0
#define USUAL_CALLS_NS 25000.0
#define NEGLIGIBLE_SHARE 0.02

uint64_t reading_duration_ns(struct reading reading, bool is_first)
{
    double duration_ns = reading.elapsed_ns - excess_ns[reading.kind];

    if (reading.kind == READING_IDLE) {
        double calls_ns = reading.launch_call_ns + reading.record_call_ns;
        duration_ns -= reading.launch_call_ns;
        /* A thread that was interrupted cannot tell when in its calls the kernel began. */
        if (calls_ns > USUAL_CALLS_NS && calls_ns > NEGLIGIBLE_SHARE * duration_ns && !is_first)
            return 0;
    }
    return (uint64_t)(duration_ns > SHORTEST_KERNEL_NS ? duration_ns + 0.5 : SHORTEST_KERNEL_NS);
}
