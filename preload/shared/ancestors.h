/* This process and those above it, as /proc shows them. What cannot be read counts as absent. */
#ifndef ROOFPROBE_ANCESTORS_H
#define ROOFPROBE_ANCESTORS_H

#include <stdbool.h>

struct ancestor {
    long pid;
    long parent;
    long session;
    unsigned long long started_ticks;
    char name[16];
};

bool ancestor_self(struct ancestor *self);
bool ancestor_parent(const struct ancestor *child, struct ancestor *parent);

/* Whether it started with that variable set, to a value that contains the text. */
bool ancestor_has_variable(const struct ancestor *process, const char *name, const char *text);

bool ancestor_is_preloaded(const struct ancestor *process);

/* A shell with no script, which takes its commands one by one. */
bool ancestor_is_prompt(const struct ancestor *process);

#endif
