/* Writing from inside someone else's process. */
#ifndef ROOFPROBE_MESSAGE_H
#define ROOFPROBE_MESSAGE_H

#include "preload/shared/profile_format.h"

#include <stdbool.h>
#include <stddef.h>

/* Like a loop of write(), but a closed pipe or a file-size limit raises no signal. */
bool write_quietly(int descriptor, const void *bytes, size_t count);

/* One line on the stderr that the process started with, with control characters replaced. */
void message_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The one warning that a process gets when it loses counters or times; detail may be NULL. */
void message_degraded(enum reason reason, const char *detail);

#endif
