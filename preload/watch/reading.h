/* From the time between two events to the duration of the kernel between them. A pure function. */
#ifndef ROOFPROBE_READING_H
#define ROOFPROBE_READING_H

#include <stdbool.h>
#include <stdint.h>

enum reading_kind {
    READING_QUEUED, /* The GPU reached the first event only after the second was queued. */
    READING_IDLE,   /* The GPU passed the first event, and then waited for the launch. */
    READING_NODE,   /* The events are nodes of a graph. */
};

struct reading {
    enum reading_kind kind;
    double elapsed_ns;
    double launch_call_ns; /* These two are the host's time in the driver. */
    double record_calls_ns;
    bool is_shared; /* Another thread launched on the stream meanwhile. */
};

/* 0 if the reading says too little. It may be rougher for a row that has no time yet. */
uint64_t reading_duration_ns(struct reading reading, bool is_first);

#endif
