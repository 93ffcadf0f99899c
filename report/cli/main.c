#include "report/cli/command.h"
#include "report/cli/typed_paths.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* In the order of the help text. Each is defined as NAME_command in NAME.c. */
#define COMMANDS(X)                                                                                \
    X(run) X(report) X(explain) X(compare) X(history) X(inspect) X(calibrate) X(doctor)

#define DECLARE(name) extern const struct command name##_command;
#define ADDRESS(name) &name##_command,
COMMANDS(DECLARE)
static const struct command *const commands[] = {COMMANDS(ADDRESS) NULL};

static void print_overview(FILE *stream)
{
    fputs("Usage: roofprobe COMMAND [options]\n\n"
          "Shows how far each kernel of a CUDA program is from its roof, and why.\n\n"
          "Commands:\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\nExamples:\n"
          "  roofprobe run -- ./app\n"
          "  roofprobe report roofprobe-out --format json\n\n"
          "'roofprobe COMMAND --help' describes a command; 'roofprobe --version' gives the "
          "version.\nExit status: 0 fine, 1 a regression, 2 bad usage or input.\n",
          stream);
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int start(const struct command *command, int argc, char **argv)
{
    /* Later words of "run" may be the profiled program's own. */
    bool is_run = command == &run_command;
    int last = is_run ? 1 : argc - 1;

    for (int i = 1; i <= last && i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (is_help(argv[i])) {
            fputs(command->help, stdout);
            return EXIT_FINE;
        }
    }
    if (!is_run)
        typed_paths_expand_words(argc, argv);
    return command->run(argc, argv);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (is_help(argv[1]) || strcmp(argv[1], "help") == 0) {
        print_overview(stdout);
        return EXIT_FINE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("roofprobe " ROOFPROBE_VERSION);
        return EXIT_FINE;
    }
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp(argv[1], (*command)->name) == 0)
            return start(*command, argc - 1, argv + 1);
    return command_misused("", "unknown command '%s'", argv[1]);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    struct error error;

    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    error_set(&error, "cannot write to standard output: %s. Send it somewhere else.",
              strerror(errno));
    return command_fail(&error);
}
