#include "preload/shared/ancestors.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libroofprobe"

enum {
    PARENT_FIELD = 4,
    SESSION_FIELD = 6,
    START_FIELD = 22,
};

static FILE *open_file(long pid, const char *name)
{
    char path[64];

    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    return fopen(path, "re");
}

static bool read_stat(FILE *stream, struct ancestor *process)
{
    char line[1024] = "";

    if (!stream)
        return false;
    line[fread(line, 1, sizeof line - 1, stream)] = '\0';
    fclose(stream);

    /* The name, in brackets, may itself hold spaces and brackets. */
    const char *name = strchr(line, '(');
    const char *field = strrchr(line, ')');
    if (!name || !field)
        return false;
    *process = (struct ancestor){.pid = strtol(line, NULL, 10)};
    snprintf(process->name, sizeof process->name, "%.*s", (int)(field - name - 1), name + 1);
    for (int number = 3; number <= START_FIELD && (field = strchr(field + 1, ' ')); number++) {
        if (number == PARENT_FIELD)
            process->parent = strtol(field, NULL, 10);
        else if (number == SESSION_FIELD)
            process->session = strtol(field, NULL, 10);
        else if (number == START_FIELD)
            process->started_ticks = strtoull(field, NULL, 10);
    }
    return field != NULL;
}

bool ancestor_self(struct ancestor *self)
{
    return read_stat(fopen("/proc/self/stat", "re"), self);
}

bool ancestor_parent(const struct ancestor *child, struct ancestor *parent)
{
    return read_stat(open_file(child->parent, "stat"), parent);
}

static bool has_entry(FILE *stream, int separator, const char *prefix, const char *text)
{
    char *entry = NULL;
    size_t size = 0;
    bool found = false;

    if (!stream)
        return false;
    while (!found && getdelim(&entry, &size, separator, stream) > 0)
        found = strncmp(entry, prefix, strlen(prefix)) == 0 && strstr(entry + strlen(prefix), text);
    free(entry);
    fclose(stream);
    return found;
}

bool ancestor_has_variable(const struct ancestor *process, const char *name, const char *text)
{
    char prefix[64];

    snprintf(prefix, sizeof prefix, "%s=", name);
    return has_entry(open_file(process->pid, "environ"), '\0', prefix, text);
}

/* A static program has only the variable, and one that has set its title only the mapping. */
bool ancestor_is_preloaded(const struct ancestor *process)
{
    return ancestor_has_variable(process, "LD_PRELOAD", LIBRARY) ||
           has_entry(open_file(process->pid, "maps"), '\n', "", LIBRARY);
}

static bool is_among(const char *word, const char *const *list)
{
    while (*list && strcmp(word, *list) != 0)
        list++;
    return *list != NULL;
}

bool ancestor_is_prompt(const struct ancestor *process)
{
    static const char *const shells[] = {"bash", "sh",   "dash", "ash", "zsh", "fish",
                                         "ksh",  "mksh", "tcsh", "csh", "nu",  NULL};
    static const char *const options_with_value[] = {
        "--rcfile", "--init-file", "--init-command", "-C", "-o", "-O", NULL};
    FILE *stream = is_among(process->name, shells) ? open_file(process->pid, "cmdline") : NULL;
    char *word = NULL;
    size_t size = 0;
    bool may_be_script = false;
    bool has_script = false;

    if (!stream)
        return false;
    /* The commands that follow -c count as a script too. */
    while (!has_script && getdelim(&word, &size, '\0', stream) > 0) {
        has_script = may_be_script && *word != '-' && *word != '+';
        may_be_script = !is_among(word, options_with_value);
    }
    free(word);
    fclose(stream);
    return !has_script;
}
