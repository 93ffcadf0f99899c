#include "report/nightly/page.h"
#include "report/util/escape.h"
#include "report/util/text.h"

#include <stdlib.h>
#include <string.h>

/* These keep a page within the 65,536 characters of a pull-request comment. */
enum {
    MOST_ROWS = 40,
    MOST_CELL_COLUMNS = 100,
    MOST_REMARK_COLUMNS = 300,
};

static void write_title(FILE *stream, const char *title)
{
    fputs("## ", stream);
    escape_markdown(stream, title);
    fputs("\n\n", stream);
}

static void write_heading(FILE *stream, const char *text)
{
    fputc('#', stream);
    write_title(stream, text);
}

static void write_note(FILE *stream, const char *label, const char *text)
{
    if (label)
        fprintf(stream, "**%s:** ", label);
    escape_markdown(stream, text);
    fputs("\n\n", stream);
}

static void write_cell(FILE *stream, void (*escape)(FILE *, const char *), const char *text,
                       size_t columns)
{
    char *clipped = text_clipped(text ? text : "", columns);

    fputc(' ', stream);
    escape(stream, clipped);
    fputs(" |", stream);
    free(clipped);
}

static void write_row(FILE *stream, const struct sheet *sheet, size_t row)
{
    size_t count = strlen(sheet->table.alignment);
    char *const *cells = sheet->table.cells + row * count;

    fputc('|', stream);
    write_cell(stream, row ? escape_markdown_code_cell : escape_markdown, cells[count - 1],
               MOST_CELL_COLUMNS);
    for (size_t i = 0; i + 1 < count; i++)
        write_cell(stream, escape_markdown, cells[i], MOST_CELL_COLUMNS);
    write_cell(stream, escape_markdown, row ? sheet->remarks[row - 1] : "why", MOST_REMARK_COLUMNS);
    fputc('\n', stream);
}

static void write_sheet(FILE *stream, const struct sheet *sheet)
{
    write_row(stream, sheet, 0);
    fputs("|---|", stream);
    for (const char *side = sheet->table.alignment; side[1]; side++)
        fputs(*side == 'r' ? "--:|" : "---|", stream);
    fputs("---|\n", stream);
    for (size_t row = 1; row <= sheet->row_count; row++)
        write_row(stream, sheet, row);
    fputc('\n', stream);
}

static void write_end(FILE *stream)
{
    fputs("<sub>roofprobe " ROOFPROBE_VERSION "</sub>\n", stream);
}

const struct page_style page_markdown = {write_title, write_heading, write_note,
                                         write_sheet, write_end,     MOST_ROWS};
