#include "report/cli/command.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int command_fail(const struct error *error)
{
    error_print(error);
    return EXIT_BAD_INPUT;
}

int command_misused(const char *name, const char *format, ...)
{
    struct error error;
    char cause[512];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    error_set(&error, "%s. See 'roofprobe %s%s--help'.", cause, name, *name ? " " : "");
    return command_fail(&error);
}

int command_bad_option(int code, char **argv)
{
    const char *word = argv[optind - 1];

    if (code == ':')
        return command_misused(argv[0], "option '%s' needs a value", word);
    if (optopt && strncmp(word, "--", 2) != 0)
        return command_misused(argv[0], "unknown option '-%c'", optopt);
    /* It may be meant for the profiled program, and its value may be a secret. */
    return command_misused(argv[0], "unknown option '%.*s'", (int)strcspn(word, "="), word);
}

int command_compile_pattern(const char *name, const char *option, const char *text,
                            regex_t *pattern)
{
    int problem = regcomp(pattern, text, REG_EXTENDED | REG_NOSUB);
    char cause[128];

    if (!problem)
        return EXIT_FINE;
    regerror(problem, pattern, cause, sizeof cause);
    return command_misused(name, "%s '%s' is not a regular expression: %s", option, text, cause);
}

bool command_parse_whole(const char *text, unsigned long *number)
{
    char *end;

    errno = 0;
    *number = strtoul(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && errno == 0;
}
