/* A growing list of messages. */
#ifndef ROOFPROBE_COMPARE_SENTENCES_H
#define ROOFPROBE_COMPARE_SENTENCES_H

#include <stddef.h>

struct sentences {
    char **items;
    size_t count;
};

void sentences_add(struct sentences *sentences, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void sentences_release(struct sentences *sentences);

#endif
