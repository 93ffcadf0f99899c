#include "report/cli/command.h"
#include "report/cubin/listing.h"
#include "report/util/memory.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char help[] =
    "Usage: roofprobe inspect BINARY... [options]\n\n"
    "Lists the kernels in executables, libraries, object files, cubins and fatbins, with their\n"
    "registers, shared memory, stack, constant memory and source line. Needs no GPU.\n\n"
    "Options:\n"
    "  --kernel REGEX     only kernels whose short, full or mangled name matches\n"
    "  --arch ARCH        only this architecture; sm_90 includes sm_90a\n"
    "  --format FORMAT    text (the default) or json, which has full names and every figure\n"
    "  -o, --output FILE  write to FILE instead of standard output\n\n"
    "Examples:\n"
    "  roofprobe inspect ./app\n"
    "  roofprobe inspect libcublas.so.13 --arch sm_90 --kernel 'gemv.*double'\n"
    "  roofprobe inspect ./app --format json | jq '.kernels[] | select(.stack_bytes != 0)'\n";

struct options {
    const char *pattern;
    struct architecture architecture;
    void (*write)(const struct listing *listings, size_t count, FILE *stream);
    const char *output;
    char **paths;
    size_t path_count;
};

static int parse_option(int code, char **argv, struct options *options)
{
    switch (code) {
    case 'k':
        options->pattern = optarg;
        return EXIT_FINE;
    case 'a':
        if (!architecture_parse(optarg, &options->architecture))
            return command_misused(argv[0], "'%s' is not an architecture such as sm_90", optarg);
        return EXIT_FINE;
    case 'f':
        if (strcmp(optarg, "text") != 0 && strcmp(optarg, "json") != 0)
            return command_misused(argv[0], "the format is text or json, not '%s'", optarg);
        options->write = strcmp(optarg, "json") == 0 ? listing_write_json : listing_write_text;
        return EXIT_FINE;
    case 'o':
        options->output = optarg;
        return EXIT_FINE;
    default:
        return command_bad_option(code, argv);
    }
}

static bool is_same_file(const char *left, const char *right)
{
    struct stat first;
    struct stat second;

    return stat(left, &first) == 0 && stat(right, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static int parse_options(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {
        {"kernel", required_argument, NULL, 'k'},
        {"arch", required_argument, NULL, 'a'},
        {"format", required_argument, NULL, 'f'},
        {"output", required_argument, NULL, 'o'},
        {0},
    };

    for (int code; (code = getopt_long(argc, argv, ":o:", known, NULL)) != -1;)
        if (parse_option(code, argv, options) != EXIT_FINE)
            return EXIT_BAD_INPUT;
    if (optind == argc)
        return command_misused(argv[0], "name a binary to inspect");
    for (int i = optind; options->output && i < argc; i++)
        if (is_same_file(argv[i], options->output))
            return command_misused(argv[0], "the output would overwrite '%s'", argv[i]);
    options->paths = argv + optind;
    options->path_count = (size_t)(argc - optind);
    return EXIT_FINE;
}

static int write_listings(const struct listing *listings, const struct options *options,
                          struct error *error)
{
    if (!options->output) {
        options->write(listings, options->path_count, stdout);
        return 0;
    }

    FILE *stream = fopen(options->output, "w");
    if (stream) {
        options->write(listings, options->path_count, stream);
        bool failed = ferror(stream);
        if (fclose(stream) == 0 && !failed)
            return 0;
    }
    return error_set(error, "cannot write %s: %s. Give -o another place.", options->output,
                     strerror(errno));
}

/* Everything is read before anything is written, so a damaged binary leaves no partial output. */
static int inspect_binaries(const struct options *options, const regex_t *pattern)
{
    struct listing_filter filter = {pattern, options->architecture};
    struct listing *listings = memory_zeroed(options->path_count, sizeof *listings);
    struct error error;
    int result = 0;

    for (size_t i = 0; result == 0 && i < options->path_count; i++)
        result = listing_read(&listings[i], options->paths[i], &filter, &error);
    if (result == 0)
        result = write_listings(listings, options, &error);
    for (size_t i = 0; i < options->path_count; i++)
        listing_release(&listings[i]);
    free(listings);
    return result < 0 ? command_fail(&error) : EXIT_FINE;
}

static int inspect_run(int argc, char **argv)
{
    struct options options = {.write = listing_write_text};
    regex_t pattern;

    if (parse_options(argc, argv, &options) != EXIT_FINE)
        return EXIT_BAD_INPUT;
    if (!options.pattern)
        return inspect_binaries(&options, NULL);
    if (command_compile_pattern(argv[0], "--kernel", options.pattern, &pattern) != EXIT_FINE)
        return EXIT_BAD_INPUT;

    int status = inspect_binaries(&options, &pattern);
    regfree(&pattern);
    return status;
}

const struct command inspect_command = {
    .name = "inspect",
    .summary = "List the kernels in a binary, with their registers and memory; needs no GPU",
    .help = help,
    .run = inspect_run,
};
