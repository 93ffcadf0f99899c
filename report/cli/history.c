#include "report/cli/command.h"
#include "report/cli/gate_options.h"
#include "report/nightly/nightly.h"

#include <getopt.h>

static const char help[] =
    "Usage: roofprobe history DIR [options]\n\n"
    "Charts each kernel's time over the runs in DIR and the folders below it, and names the run\n"
    "where it changed. Runs that follow each other with one label are the repeats of one night;\n"
    "'roofprobe run --label' sets it.\n\n"
    "Options:\n" GATE_HELP
    "  --format FORMAT           text, markdown, html or json; by default what -o's suffix says\n"
    "                            (.md, .html, .json), or text\n\n"
    "Examples:\n"
    "  roofprobe run --label \"$(git rev-parse --short HEAD)\" -o nights -- ./benchmark\n"
    "  roofprobe history nights -o history.html\n";

static void show(const void *history, const struct page *page)
{
    history_show(history, page);
}

static void write_json(const void *history, const struct page *page)
{
    history_write_json(history, page->stream);
}

static const struct gate_format formats[] = {
    {"text", ".txt", &page_text, show},
    {"markdown", ".md", &page_markdown, show},
    {"html", ".html", &page_html, show},
    {"json", ".json", NULL, write_json},
    {0},
};

static int load_nights(struct history *history, struct series *series, const char *path,
                       const struct gate_options *options, struct error *error)
{
    struct run_list list;

    if (run_list_find(&list, path, options->is_run_per_folder, error) < 0)
        return -1;
    if (!options->allows_incomplete)
        history->incomplete_runs = run_list_keep_whole(&list);

    int result =
        !options->allows_incomplete && list.runs[0].is_cut_short
            ? error_set(error,
                        "every run in %s is incomplete. Pass --allow-incomplete to chart them.",
                        path)
            : series_load(series, &list, error);
    history->unreadable = list.unreadable;
    list.unreadable = (struct sentences){0};
    run_list_release(&list);
    return result;
}

static int chart_path(const struct gate_options *options, const char *path)
{
    struct series series = {.is_by_shape = options->is_by_shape};
    struct history history = {.series = &series};
    struct error error;
    int result = load_nights(&history, &series, path, options, &error);

    if (result == 0) {
        series_finish(&series);
        history_trace(&history, &options->thresholds);
        result = gate_options_write(options, &history, &error);
    }
    history_release(&history);
    series_release(&series);
    return result < 0 ? command_fail(&error) : EXIT_FINE;
}

static int history_run(int argc, char **argv)
{
    struct gate_options options;
    int status = gate_options_parse(&options, formats, argc, argv);

    if (status == EXIT_FINE && !options.only_checks)
        status = argc - optind == 1
                     ? chart_path(&options, argv[optind])
                     : command_misused(argv[0], "name the one folder that holds the runs");
    gate_options_release(&options);
    return status;
}

const struct command history_command = {
    .name = "history",
    .summary = "Chart each kernel over many runs, and name the run where it changed",
    .help = help,
    .run = history_run,
};
