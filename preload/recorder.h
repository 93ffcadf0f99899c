/* The recorder's life in a process, from its first use of CUDA to its exit. */
#ifndef ROOFPROBE_RECORDER_H
#define ROOFPROBE_RECORDER_H

#include "preload/interpose/route.h"

enum recorder_state {
    RECORDER_DORMANT,  /* The process has not used CUDA. */
    RECORDER_ATTACHED, /* It has, but has launched nothing: no thread, no file. */
    RECORDER_PAUSED,
    RECORDER_RECORDING,
    RECORDER_OFF, /* By ROOFPROBE_MODE, in a forked child, or after the report. */
};

extern _Atomic(enum recorder_state) recorder_state;

/* Reads the settings and finds CUPTI, once. False if the recorder is off. */
bool recorder_attach(void);

static inline bool recorder_is_attached(void)
{
    enum recorder_state state = recorder_state;

    return state != RECORDER_DORMANT && state != RECORDER_OFF;
}

bool recorder_admits_slowly(void);

/* Whether a launch made now is recorded. The first starts the recording. */
static inline bool recorder_admits(void)
{
    return recorder_state == RECORDER_RECORDING || recorder_admits_slowly();
}

/* cudaProfilerStart and cudaProfilerStop. The first start drops what was recorded before it. */
void recorder_resume(void);
void recorder_pause(void);

/* Call after loading a library that the last flush needs, so that it runs before that one's exit.
 */
void recorder_drain_before_libraries(void);

#endif
