#include "report/util/escape.h"

#include <stdbool.h>
#include <string.h>

void escape_markup(FILE *stream, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};

    while (text && *text) {
        size_t plain = strcspn(text, special);
        fwrite(text, 1, plain, stream);
        text += plain;
        if (*text)
            fputs(entities[strchr(special, *text++) - special], stream);
    }
}

static bool starts_formula(const char *text)
{
    text += strspn(text, " ");
    return *text && strchr("=+-@", *text);
}

void escape_csv(FILE *stream, const char *text)
{
    if (!text || !*text)
        return;
    fputs(starts_formula(text) ? "\"'" : "\"", stream);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', stream);
        putc(*text, stream);
    }
    putc('"', stream);
}

/* A backslash does not stop GitHub making links, mentions and emoji; an empty comment does. */
static bool starts_link(const char *text, const char *at)
{
    bool is_web = at - text >= 2 && strncasecmp(at - 2, "www.", 4) == 0;

    return (is_web || strchr("@#:", *at)) && at[1] && at[1] != ' ';
}

void escape_markdown(FILE *stream, const char *text)
{
    for (const char *at = text; at && *at; at++) {
        if (strchr("\\`*_[]<>|&~$#", *at))
            putc('\\', stream);
        putc(*at, stream);
        if (starts_link(text, at))
            fputs("<!---->", stream);
    }
}

static size_t longest_backtick_run(const char *text)
{
    size_t longest = 0;

    for (size_t run = 0; *text; text++) {
        run = *text == '`' ? run + 1 : 0;
        if (run > longest)
            longest = run;
    }
    return longest;
}

static void write_backticks(FILE *stream, size_t count)
{
    while (count--)
        putc('`', stream);
}

static void write_code_span(FILE *stream, const char *text, bool is_in_cell)
{
    if (!text || !*text)
        return;

    size_t backticks = longest_backtick_run(text);
    const char *padding = backticks || *text == ' ' ? " " : "";
    write_backticks(stream, backticks + 1);
    fputs(padding, stream);
    for (; *text; text++) {
        if (is_in_cell && *text == '|')
            putc('\\', stream);
        putc(*text, stream);
    }
    fputs(padding, stream);
    write_backticks(stream, backticks + 1);
}

void escape_markdown_code(FILE *stream, const char *text)
{
    write_code_span(stream, text, false);
}

void escape_markdown_code_cell(FILE *stream, const char *text)
{
    write_code_span(stream, text, true);
}
