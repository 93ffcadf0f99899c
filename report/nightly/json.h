/* The parts of the JSON that compare and history share. */
#ifndef ROOFPROBE_NIGHTLY_JSON_H
#define ROOFPROBE_NIGHTLY_JSON_H

#include "report/compare/change.h"
#include "report/util/json_writer.h"

/* These write members of the object that is open. A NULL track is the total. */
void compare_json_names(struct json_writer *writer, const struct track *track);
void compare_json_change(struct json_writer *writer, const struct change *change, const char *why);

void compare_json_runs(struct json_writer *writer, const char *key, const struct series *series,
                       struct span span);
void compare_json_sentences(struct json_writer *writer, const char *key,
                            const struct sentences *sentences);

#endif
