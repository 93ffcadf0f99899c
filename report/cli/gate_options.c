#include "report/cli/gate_options.h"

#include "report/cli/command.h"
#include "report/profile/paths.h"
#include "report/util/memory.h"
#include "report/util/text.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* The names of those with the code 's' are also the keys of a thresholds file. */
static const struct option known[] = {
    {"threshold", required_argument, NULL, 's'},
    {"total", required_argument, NULL, 's'},
    {"min-share", required_argument, NULL, 's'},
    {"max-vanished", required_argument, NULL, 's'},
    {"kernel", required_argument, NULL, 'k'},
    {"thresholds", required_argument, NULL, 't'},
    {"group", required_argument, NULL, 'g'},
    {"run-per-folder", no_argument, NULL, 'r'},
    {"allow-incomplete", no_argument, NULL, 'i'},
    {"format", required_argument, NULL, 'f'},
    {"output", required_argument, NULL, 'o'},
    {"check", no_argument, NULL, 'c'},
    {0},
};

static int parse_format(struct gate_options *options, const char *command)
{
    char *names = NULL;

    for (options->format = options->formats; options->format->name; options->format++)
        if (strcmp(optarg, options->format->name) == 0)
            return EXIT_FINE;
    for (const struct gate_format *format = options->formats; format->name; format++)
        text_append(&names, ", ", "%s", format->name);
    command_misused(command, "the format is one of %s; not '%s'", names, optarg);
    free(names);
    return EXIT_BAD_INPUT;
}

static int parse_option(struct gate_options *options, int code, char **argv)
{
    struct error error;

    switch (code) {
    case 's':
    case 'k':
        return EXIT_FINE;
    case 't':
        return thresholds_read(&options->thresholds, optarg, &error) < 0 ? command_fail(&error)
                                                                         : EXIT_FINE;
    case 'g':
        options->is_by_shape = strcmp(optarg, "shape") == 0;
        if (!options->is_by_shape && strcmp(optarg, "name") != 0)
            return command_misused(argv[0], "--group is name or shape, not '%s'", optarg);
        return EXIT_FINE;
    case 'r':
        options->is_run_per_folder = true;
        return EXIT_FINE;
    case 'i':
        options->allows_incomplete = true;
        return EXIT_FINE;
    case 'c':
        options->only_checks = true;
        return EXIT_FINE;
    case 'f':
        return parse_format(options, argv[0]);
    case 'o':
        if (path_is_profile(optarg))
            return command_misused(argv[0], "'%s' is a profile's name; give -o another", optarg);
        if (strcmp(optarg, "-") != 0)
            *APPEND(options->outputs, options->output_count) = optarg;
        return EXIT_FINE;
    default:
        return command_bad_option(code, argv);
    }
}

static int add_rule(struct thresholds *thresholds, const char *text, struct error *error)
{
    const char *separator = strrchr(text, '=');

    if (!separator)
        return error_set(error, "'%.200s' is not REGEX=PERCENT, such as gemm=10%%", text);

    char *pattern = text_format("%.*s", (int)(separator - text), text);
    int result = thresholds_add_rule(thresholds, pattern, separator + 1, error);
    free(pattern);
    return result;
}

/* A pass of their own lets the flags override a file that is named after them. */
static int parse_threshold_flags(struct thresholds *thresholds, int argc, char **argv)
{
    struct error error;
    int index = 0;

    optind = 0;
    for (int code; (code = getopt_long(argc, argv, ":o:", known, &index)) != -1;) {
        if ((code == 's' && thresholds_set(thresholds, known[index].name, optarg, &error) < 0) ||
            (code == 'k' && add_rule(thresholds, optarg, &error) < 0))
            return command_misused(argv[0], "--%s: %s", known[index].name, error.message);
    }
    return EXIT_FINE;
}

int gate_options_parse(struct gate_options *options, const struct gate_format *formats, int argc,
                       char **argv)
{
    *options = (struct gate_options){.formats = formats, .thresholds = thresholds_default()};
    for (int code; (code = getopt_long(argc, argv, ":o:", known, NULL)) != -1;)
        if (parse_option(options, code, argv) != EXIT_FINE)
            return EXIT_BAD_INPUT;
    if (options->format && options->output_count > 1)
        return command_misused(argv[0],
                               "with several files their suffixes give the formats; drop --format");
    return parse_threshold_flags(&options->thresholds, argc, argv);
}

void gate_options_release(struct gate_options *options)
{
    thresholds_release(&options->thresholds);
    free(options->outputs);
}

static const struct gate_format *format_for(const struct gate_options *options, const char *path)
{
    const char *suffix = strrchr(path, '.');

    if (options->format)
        return options->format;
    for (const struct gate_format *format = options->formats; suffix && format->name; format++)
        if (strcasecmp(suffix, format->suffix) == 0)
            return format;
    return options->formats;
}

static void write_as(const struct gate_format *format, const void *subject, FILE *stream)
{
    format->write(subject, &(struct page){format->style, stream});
}

int gate_options_write(const struct gate_options *options, const void *subject, struct error *error)
{
    write_as(options->format && !options->output_count ? options->format : options->formats,
             subject, stdout);
    for (size_t i = 0; i < options->output_count; i++) {
        const char *path = options->outputs[i];
        FILE *stream = fopen(path, "we");
        if (stream)
            write_as(format_for(options, path), subject, stream);

        bool is_failed = !stream || ferror(stream);
        if ((stream && fclose(stream) != 0) || is_failed)
            return error_set(error, "cannot write %s: %s. Give -o another place.", path,
                             strerror(errno));
    }
    return 0;
}
