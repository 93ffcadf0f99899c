/* Lines of "KEY = VALUE" and "kernel PATTERN = VALUE", in UTF-8 with any line endings. */
#include "report/compare/thresholds.h"
#include "report/util/map.h"
#include "report/util/memory.h"
#include "report/util/text.h"

#include <ctype.h>
#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"

enum {
    MOST_BYTES = 1 << 20
};

struct parser {
    struct thresholds *thresholds;
    struct map seen; /* A setting's name, to the line that first had it. */
    size_t line;
};

/* Most of UTF-16 would be valid UTF-8, but for its zero bytes. */
static bool is_utf8(const char *text, size_t size)
{
    json_t *checked = strlen(text) == size ? json_string(text) : NULL;
    bool is_valid = checked != NULL;

    json_decref(checked);
    return is_valid;
}

static char *read_text(const char *path, struct error *error)
{
    FILE *stream = fopen(path, "re");
    char *bytes = memory_zeroed(MOST_BYTES + 2, 1);
    size_t size = stream ? fread(bytes, 1, MOST_BYTES + 1, stream) : 0;
    char *text = NULL;

    if (!stream || ferror(stream))
        error_set(error, "cannot read %s: %s. Give --thresholds a text file.", path,
                  strerror(errno));
    else if (size > MOST_BYTES)
        error_set(error, "%s is larger than 1 MiB. Give --thresholds a file of thresholds.", path);
    else if (!is_utf8(bytes, size))
        error_set(error,
                  "%s is not UTF-8 text; it may have another encoding, such as UTF-16 or Latin-1. "
                  "Save it as UTF-8.",
                  path);
    else
        text = text_copy(bytes);
    if (stream)
        fclose(stream);
    free(bytes);
    return text;
}

/* Text from web pages and word processors has no-break spaces, above all before "%". */
static void blank_odd_spaces(char *text)
{
    static const char *const spaces[] = {BYTE_ORDER_MARK, "\xc2\xa0", "\xe2\x80\xaf",
                                         "\xe2\x80\x89", "\xe2\x80\x8b"};

    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        for (char *found = text; (found = strstr(found, spaces[i]));)
            memset(found, ' ', strlen(spaces[i]));
}

static char *trim(char *text)
{
    size_t length = strlen(text += strspn(text, BLANKS));

    while (length && strchr(BLANKS, text[length - 1]))
        text[--length] = '\0';
    return text;
}

static char *unquote(char *text)
{
    size_t length = strlen(text = trim(text));

    if (length < 2 || !strchr("\"'", *text) || text[length - 1] != *text)
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

/* The '#' in a name such as "{lambda(int)#1}" starts no comment. */
static void cut_comment(char *line)
{
    for (char *mark = line; (mark = strchr(mark, '#')); mark++) {
        if (mark == line || mark[-1] != ')') {
            *mark = '\0';
            return;
        }
    }
}

static int note_setting(struct parser *parser, const char *name, struct error *error)
{
    void **slot = map_slot(&parser->seen, name, strlen(name));

    if (*slot)
        return error_set(error, "'%.200s' is already set on line %zu; keep one of the two", name,
                         *(size_t *)*slot);
    *slot = memcpy(memory_zeroed(1, sizeof parser->line), &parser->line, sizeof parser->line);
    return 0;
}

static int parse_setting(struct parser *parser, char *key, const char *value, struct error *error)
{
    size_t word = strcspn(key, BLANKS);

    if (word == strlen("kernel") && strncasecmp(key, "kernel", word) == 0) {
        const char *pattern = unquote(key + word);
        char *name = text_format("kernel %s", pattern);
        int result = note_setting(parser, name, error);
        free(name);
        return result < 0 ? -1 : thresholds_add_rule(parser->thresholds, pattern, value, error);
    }
    for (char *next = key; *next; next++)
        *next = (char)(strchr("_ ", *next) ? '-' : tolower((unsigned char)*next));
    if (thresholds_set(parser->thresholds, key, value, error) < 0)
        return -1;
    return note_setting(parser, key, error);
}

static int parse_line(struct parser *parser, char *line, struct error *error)
{
    cut_comment(line);
    line = trim(line);
    if (!*line || *line == ';')
        return 0;

    /* From the right, since a kernel's name may hold either. */
    char *separator = strrchr(line, strchr(line, '=') ? '=' : ':');
    if (!separator || separator == line)
        return error_set(error, "'%.80s' is not 'KEY = VALUE', such as 'threshold = 5%%'", line);
    *separator = '\0';
    return parse_setting(parser, unquote(line), unquote(separator + 1), error);
}

static int parse_text(struct parser *parser, char *text, struct error *error)
{
    blank_odd_spaces(text);
    while (*text) {
        char *line = text;
        char *end = text + strcspn(text, "\r\n");
        text = end + (*end != '\0') + (strncmp(end, "\r\n", 2) == 0);
        *end = '\0';
        parser->line++;
        if (parse_line(parser, line, error) < 0)
            return -1;
    }
    return 0;
}

int thresholds_read(struct thresholds *thresholds, const char *path, struct error *error)
{
    struct parser parser = {.thresholds = thresholds};
    char *text = read_text(path, error);
    struct error cause;

    if (!text)
        return -1;

    int result = parse_text(&parser, text, &cause);
    if (result < 0)
        error_set(error, "%s, line %zu: %s.", path, parser.line, cause.message);
    map_release(&parser.seen, free);
    free(text);
    return result;
}
