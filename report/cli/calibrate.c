#include "preload/shared/places.h"
#include "report/cli/command.h"
#include "report/cli/typed_paths.h"
#include "report/model/calibration.h"
#include "report/util/files.h"
#include "report/util/install.h"
#include "report/util/memory.h"
#include "report/util/quantity.h"
#include "report/util/table.h"
#include "report/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <jansson.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    UUID_DIGITS = 32
};

static const char help[] =
    "Usage: roofprobe calibrate [--device N]\n\n"
    "Measures what this GPU really reaches: each precision, the tensor types, DRAM, the caches,\n"
    "shared memory and launch latency. Run it while the GPU is otherwise idle. Profiles recorded\n"
    "afterwards carry the result, and their reports show it beside the theoretical roofs.\n\n"
    "The result goes to $ROOFPROBE_CALIBRATION, by default\n"
    "${XDG_DATA_HOME:-$HOME/.local/share}/roofprobe/calibration.\n\n"
    "Options:\n"
    "  --device N  the GPU to measure, as CUDA numbers them (0)\n\n"
    "Examples:\n"
    "  roofprobe calibrate\n"
    "  roofprobe run -- ./app && roofprobe report roofprobe-out --roof measured\n";

static char *store_folder(void)
{
    const char *chosen = getenv("ROOFPROBE_CALIBRATION");

    return chosen && *chosen ? text_copy(chosen) : places_default_calibration();
}

/* Returns the descriptor of the program's output, or -1 with errno set. */
static int start_benchmarks(char *program, char *device, pid_t *child)
{
    char *arguments[] = {program, (char[]){"--ceilings"}, (char[]){"--device"}, device, NULL};
    posix_spawn_file_actions_t actions;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    /* A preloaded recorder would slow what is measured. */
    setenv("ROOFPROBE_MODE", "off", 1);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);

    int problem = posix_spawn(child, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (problem == 0)
        return ends[0];
    close(ends[0]);
    errno = problem;
    return -1;
}

static const char *device_text(const json_t *result, const char *key)
{
    const char *text = json_string_value(json_object_get(json_object_get(result, "device"), key));

    return text ? text : "";
}

static bool is_usable(const json_t *result)
{
    const char *uuid = device_text(result, "uuid");

    return strlen(uuid) == UUID_DIGITS && strspn(uuid, "0123456789abcdef") == UUID_DIGITS &&
           json_object_size(json_object_get(result, "ceilings")) > 0;
}

static json_t *measure(char *program, char *device, struct error *error)
{
    pid_t child;
    int status = -1;
    int output = start_benchmarks(program, device, &child);

    if (output < 0) {
        error_set(error, "cannot run %s: %s.", program, strerror(errno));
        return NULL;
    }

    json_t *result = json_loadfd(output, 0, NULL);
    close(output);
    waitpid(child, &status, 0);
    if (status == 0 && is_usable(result))
        return result;
    json_decref(result);
    error_set(error, "%s, so nothing was stored. 'roofprobe doctor' checks the set-up.",
              status ? "the benchmarks failed" : "the benchmarks' output makes no sense");
    return NULL;
}

static double member(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void add_ceiling(struct table *table, const char *name, const json_t *ceiling)
{
    const char *reason = json_string_value(json_object_get(ceiling, "reason"));
    const char *unit = ceiling_is_memory(name) ? "B/s" : "FLOP/s";

    table_add(table, "%s", name);
    table_add(table, "%s", quantity_scaled(member(ceiling, "rate"), unit).text);
    table_add(table, "%s", quantity_scaled(member(ceiling, "sm_clock_hz"), "Hz").text);
    table_add(table, "%s", reason ? reason : "");
}

static void show(const json_t *result)
{
    struct table table = {.alignment = "lrrl"};
    json_t *ceilings = json_object_get(result, "ceilings");
    const char *name;
    json_t *ceiling;

    printf("Measured ceilings of %s\n\n", device_text(result, "name"));
    table_add_heading(&table, "roof|rate|SM clock|");
    json_object_foreach(ceilings, name, ceiling)
        add_ceiling(&table, name, ceiling);
    table_print(&table, stdout, 2);
    printf("\nA launch takes %s.\n", quantity_time(member(result, "launch_latency_ns")).text);
}

static int store(json_t *result, const char *folder, struct error *error)
{
    char *path = text_format("%s/%s.json", folder, device_text(result, "uuid"));
    int outcome = 0;

    json_object_set_new(result, "version", json_integer(CALIBRATION_VERSION));
    json_object_set_new(result, "measured_unix_s", json_integer(time(NULL)));

    char *text = memory_checked(json_dumps(result, JSON_INDENT(1)));
    text_append(&text, "", "\n");
    if (files_replace(path, text) < 0)
        outcome = error_set(error, "cannot write %s: %s. Set ROOFPROBE_CALIBRATION to a folder.",
                            path, strerror(errno));
    else
        printf("Stored in %s\n", path);
    free(text);
    free(path);
    return outcome;
}

static int calibrate_into(const char *folder, char *device, struct error *error)
{
    char *program = install_find("bin/roofprobe-kernels", error);
    json_t *result = program ? measure(program, device, error) : NULL;

    free(program);
    if (!result)
        return -1;
    show(result);
    /* If this fails, so does the write, which gives the message. */
    files_make_folders(folder);

    int outcome = store(result, folder, error);
    json_decref(result);
    return outcome;
}

static int calibrate_run(int argc, char **argv)
{
    static const struct option known[] = {{"device", required_argument, NULL, 'd'}, {0}};
    char *device = (char[]){"0"};
    unsigned long number;
    struct error error;

    for (int code; (code = getopt_long(argc, argv, ":", known, NULL)) != -1; device = optarg) {
        if (code != 'd')
            return command_bad_option(code, argv);
        if (!command_parse_whole(optarg, &number))
            return command_misused(argv[0], "--device needs a number from 0 up, not '%s'", optarg);
    }
    if (optind < argc)
        return command_misused(argv[0], "unexpected argument '%s'", argv[optind]);
    if (typed_paths_expand_variables() != EXIT_FINE)
        return EXIT_BAD_INPUT;

    char *folder = store_folder();
    if (!folder)
        return command_misused(argv[0], "HOME is not set; set ROOFPROBE_CALIBRATION to a folder");

    int result = calibrate_into(folder, device, &error);
    free(folder);
    return result < 0 ? command_fail(&error) : EXIT_FINE;
}

const struct command calibrate_command = {
    .name = "calibrate",
    .summary = "Measure this GPU's ceilings, for reports to show beside the theoretical ones",
    .help = help,
    .run = calibrate_run,
};
