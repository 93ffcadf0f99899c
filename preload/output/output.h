/*
 * When the profile is written: about once a second, so that a crash loses little, and at the end.
 * One thread does it, and nothing else. Only the two calls below wait for it, for a limited time.
 */
#ifndef ROOFPROBE_OUTPUT_H
#define ROOFPROBE_OUTPUT_H

#include <stdbool.h>

void output_start(void);

/* Has a snapshot saved now. It is safe in a signal handler, and does nothing in a child. */
void output_flush(void);

/* Has the last profile saved and reported. It is complete if the last records have been read. */
void output_finish(bool is_complete);

#endif
