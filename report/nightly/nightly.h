/* The writers of a comparison and of a history; docs/nightly.md describes what they write. */
#ifndef ROOFPROBE_NIGHTLY_NIGHTLY_H
#define ROOFPROBE_NIGHTLY_NIGHTLY_H

#include "report/compare/comparison.h"
#include "report/history/history.h"
#include "report/nightly/page.h"

#include <stdio.h>

void comparison_show(const struct comparison *comparison, const struct page *page);
void comparison_write_json(const struct comparison *comparison, FILE *stream);
void comparison_write_junit(const struct comparison *comparison, FILE *stream);

/* Only HTML can hold the charts; the other styles have a line of bars for each kernel. */
void history_show(const struct history *history, const struct page *page);
void history_write_charts(const struct history *history, FILE *stream);
void history_write_json(const struct history *history, FILE *stream);

#endif
