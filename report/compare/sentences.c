#include "report/compare/sentences.h"

#include "report/util/memory.h"
#include "report/util/text.h"

#include <stdlib.h>

void sentences_add(struct sentences *sentences, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    *APPEND(sentences->items, sentences->count) = text_format_list(format, arguments);
    va_end(arguments);
}

void sentences_release(struct sentences *sentences)
{
    for (size_t i = 0; i < sentences->count; i++)
        free(sentences->items[i]);
    free(sentences->items);
    *sentences = (struct sentences){0};
}
