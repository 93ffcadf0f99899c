/* Files in folders that other programs, and other users, read and write too. */
#ifndef ROOFPROBE_FILES_H
#define ROOFPROBE_FILES_H

#include <stdbool.h>
#include <stdio.h>

typedef void file_writer(const void *subject, FILE *stream);

bool files_is_folder(const char *path);

/* These return 0, or -1 with errno set. */
int files_make_folders(const char *path);

/*
 * A new file takes the name. A reader sees the old content or the new one, never a part, and a link
 * or a pipe that had the name is replaced, never opened.
 */
int files_replace_with(const char *path, file_writer *write, const void *subject);
int files_replace(const char *path, const char *text);

/* Opens for reading and never waits. NULL with errno set, to ENODEV for a pipe or a device. */
FILE *files_open_regular(const char *path);

#endif
