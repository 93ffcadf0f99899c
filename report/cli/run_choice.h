/* --run: which run of a folder "report" and "explain" show. */
#ifndef ROOFPROBE_CLI_RUN_CHOICE_H
#define ROOFPROBE_CLI_RUN_CHOICE_H

#include "report/model/report.h"

/*
 * Like report_load(), for the run that is wanted: "last", "all" or an id. NULL is "last" for
 * folders, and "all" if a file is named. A line on stderr tells of runs that "last" has passed
 * over.
 */
int run_choice_load(struct report *report, char *const *arguments, size_t count, const char *wanted,
                    enum roof_kind roof_kind, struct error *error);

/* Notes that a run begins, so that if it records nothing an earlier one does not pass for it. */
void run_choice_note_start(const char *folder);

#endif
