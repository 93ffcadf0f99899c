#include "report/util/table.h"

#include "report/util/memory.h"
#include "report/util/paragraph.h"
#include "report/util/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    GAP_COLUMNS = 2,
    NARROWEST_LAST_COLUMNS = 16,
};

void table_add(struct table *table, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    *APPEND(table->cells, table->cell_count) = text_format_list(format, arguments);
    va_end(arguments);
}

void table_add_heading(struct table *table, const char *cells)
{
    do {
        int length = (int)strcspn(cells, "|");
        table_add(table, "%.*s", length, cells);
        cells += length;
    } while (*cells++);
}

static size_t *column_widths(const struct table *table, size_t count, size_t indent)
{
    size_t *widths = memory_zeroed(count, sizeof *widths);
    size_t used = indent;

    for (size_t i = 0; i < table->cell_count; i++) {
        size_t columns = text_columns(table->cells[i]);
        if (columns > widths[i % count])
            widths[i % count] = columns;
    }
    for (size_t i = 0; i + 1 < count; i++)
        used += widths[i] ? widths[i] + GAP_COLUMNS : 0;

    size_t room =
        used + NARROWEST_LAST_COLUMNS < PAGE_COLUMNS ? PAGE_COLUMNS - used : NARROWEST_LAST_COLUMNS;
    if (widths[count - 1] > room)
        widths[count - 1] = room;
    return widths;
}

/* Spaces are owed until more text follows, so that no line ends in them. */
static void print_row(const struct table *table, char *const *cells, const size_t *widths,
                      size_t owed, FILE *stream)
{
    for (size_t i = 0; table->alignment[i]; i++) {
        char *text = text_clipped(cells[i], widths[i]);
        size_t padding = widths[i] - text_columns(text);
        if (table->alignment[i] == 'r') {
            owed += padding;
            padding = 0;
        }
        if (*text) {
            fprintf(stream, "%*s%s", (int)owed, "", text);
            owed = 0;
        }
        owed += padding + (widths[i] ? GAP_COLUMNS : 0);
        free(text);
    }
    fputc('\n', stream);
}

void table_write(const struct table *table, FILE *stream, int indent)
{
    size_t count = strlen(table->alignment);
    size_t *widths = column_widths(table, count, (size_t)indent);

    for (size_t first = 0; first + count <= table->cell_count; first += count)
        print_row(table, table->cells + first, widths, (size_t)indent, stream);
    free(widths);
}

void table_release(struct table *table)
{
    for (size_t i = 0; i < table->cell_count; i++)
        free(table->cells[i]);
    free(table->cells);
    *table = (struct table){.alignment = table->alignment};
}

void table_print(struct table *table, FILE *stream, int indent)
{
    table_write(table, stream, indent);
    table_release(table);
}
