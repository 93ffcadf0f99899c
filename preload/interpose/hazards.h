/* The calls after which a sample or a replay is less safe. */
#ifndef ROOFPROBE_HAZARDS_H
#define ROOFPROBE_HAZARDS_H

#include "preload/host/process.h"
#include "preload/interpose/watch.h"

/* Sets one of process_use's flags, after any sample that is under way has ended. */
void hazard_note(atomic_bool *hazard);

#endif
