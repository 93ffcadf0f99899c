#include "report/html/html.h"

#include "report/html/data.h"
#include "report/model/group.h"
#include "report/render/overview.h"
#include "report/util/escape.h"
#include "report/util/memory.h"
#include "report/util/text.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    TITLE_COLUMNS = 80
};

static void add_rows(struct row_list *list, struct kernel *const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *APPEND(list->items, list->count) = rows[i];
}

static struct row_list row_list_of(const struct report *report)
{
    struct row_list list = {.selected_count = report->kernel_count};
    struct row_list scratch = {0};

    add_rows(&list, report->kernels, report->kernel_count);
    add_rows(&scratch, report->kernels, report->kernel_count);

    /* The rows that this report comes to own are just the new groups. */
    struct report grouped = {.kernels = scratch.items, .kernel_count = scratch.count};
    if (scratch.count)
        group_by_name(&grouped);
    add_rows(&list, grouped.rows, grouped.row_count);
    free(grouped.rows);
    free(scratch.items);
    return list;
}

static void row_list_release(struct row_list *list)
{
    for (size_t i = list->selected_count; i < list->count; i++)
        kernel_free(list->items[i]);
    free(list->items);
}

/* Writes the template up to the slot, and returns what follows that. */
static const char *write_until(const char *template, const char *slot, FILE *stream)
{
    const char *found = strstr(template, slot);

    assert(found);
    fwrite(template, 1, (size_t)(found - template), stream);
    return found + strlen(slot);
}

static void write_title(const struct run *run, FILE *stream)
{
    char *command = text_clipped(run->command ? run->command : "report", TITLE_COLUMNS);

    escape_markup(stream, command);
    free(command);
}

/* For viewers that run no scripts, such as a CI server's. */
static void write_summary(const struct report *report, FILE *stream)
{
    char *text;
    size_t size;
    FILE *memory = memory_checked(open_memstream(&text, &size));

    render_summary(report, memory);
    fclose(memory);
    escape_markup(stream, text);
    free(text);
}

void render_html(const struct report *report, FILE *stream)
{
    struct row_list rows = row_list_of(report);
    const char *rest = (const char *)html_template;

    rest = write_until(rest, "@TITLE@", stream);
    write_title(&report->run, stream);
    rest = write_until(rest, "@SUMMARY@", stream);
    write_summary(report, stream);
    rest = write_until(rest, "\"@OVERVIEW@\"", stream);
    data_write_overview(report, &rows, stream);
    rest = write_until(rest, "\"@PAGES@\"", stream);
    data_write_pages(&rows, stream);
    fputs(rest, stream);
    row_list_release(&rows);
}
