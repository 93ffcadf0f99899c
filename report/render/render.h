/* What every writer of a report looks like, and the two plain ones. */
#ifndef ROOFPROBE_RENDER_RENDER_H
#define ROOFPROBE_RENDER_RENDER_H

#include "report/model/report.h"

#include <stdio.h>

/* Whoever closes the stream checks it for errors. */
typedef void renderer(const struct report *report, FILE *stream);

renderer render_text;
renderer render_json;

#endif
