/* The output formats: each is a renderer in one of the writers' folders and a row in format.c. */
#ifndef ROOFPROBE_CLI_FORMAT_H
#define ROOFPROBE_CLI_FORMAT_H

#include "report/render/render.h"

struct format {
    const char *name;
    const char *suffix;
    renderer *render;
    bool is_written_at_exit;
};

/* Ends with a zeroed row. */
extern const struct format formats[];

const struct format *format_named(const char *name);

/* By a file name's ending; NULL if no format has it. */
const struct format *format_of_path(const char *path);

/* "text, json", for the caller to free. */
char *format_list(void);

/* Returns 0, or -1 with errno set; a regular file that could not be finished is removed. */
int format_write_file(renderer *render, const struct report *report, const char *path);

#endif
