/*
 * Descriptors 0 to 2 are the program's. It may have closed them, or have put a file of its own
 * there, so the recorder neither takes them nor trusts them.
 */
#ifndef ROOFPROBE_DESCRIPTORS_H
#define ROOFPROBE_DESCRIPTORS_H

/* Notes which file standard error is, before the program can change that. */
void descriptors_note_start(void);

/* A copy of descriptor 2 for the caller to close, or -1 if that is no longer the same file. */
int descriptors_copy_stderr(void);

/* These give close-on-exec descriptors above 2, or return -1 with errno set. */
int descriptors_create(const char *path); /* It fails if anything has that name, even a link. */
int descriptors_pipe(int ends[2]);

#endif
