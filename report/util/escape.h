/*
 * Writes a text so that it stays text in a format. It must be printable (see text_printable()),
 * as all texts of a report are. NULL writes nothing.
 */
#ifndef ROOFPROBE_UTIL_ESCAPE_H
#define ROOFPROBE_UTIL_ESCAPE_H

#include <stdio.h>

/* For HTML, SVG and XML: between tags, or in a quoted attribute. */
void escape_markup(FILE *stream, const char *text);

/* One cell, without its separator. What a spreadsheet would take for a formula gets a "'" first. */
void escape_csv(FILE *stream, const char *text);

/* Prose, in a paragraph or a table. */
void escape_markdown(FILE *stream, const char *text);

/* A name, as a code span: there GitHub makes no links, mentions or emoji either. */
void escape_markdown_code(FILE *stream, const char *text);

/* The same in a table's cell, where '|' needs an escape even in a code span. */
void escape_markdown_code_cell(FILE *stream, const char *text);

#endif
