/* The command as the process was started, whatever the program has made of its arguments since. */
#ifndef ROOFPROBE_COMMAND_LINE_H
#define ROOFPROBE_COMMAND_LINE_H

#include <stdbool.h>

/*
 * For the caller to free, or NULL. Any argument may be a secret, so unless the whole is wanted this
 * has only the words that are known to name the program, and its script or module.
 */
char *command_line_describe(bool is_whole);

#endif
