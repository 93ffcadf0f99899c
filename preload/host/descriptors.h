/*
 * Descriptors 0 to 2 are the program's. It may have closed them, or have put a file of its own
 * there, so the recorder neither takes them nor trusts them.
 */
#ifndef ROOFPROBE_DESCRIPTORS_H
#define ROOFPROBE_DESCRIPTORS_H

/* Notes which file standard error is, before the program can change that. */
void descriptors_note_start(void);

/* A descriptor of standard error, or -1 if descriptor 2 is no longer that file. */
int descriptors_take_stderr(void);
void descriptors_release_stderr(int descriptor);

/* These give close-on-exec descriptors above 2, or return -1 with errno set. */
int descriptors_open(const char *path, int flags);
int descriptors_pipe(int ends[2]);

#endif
