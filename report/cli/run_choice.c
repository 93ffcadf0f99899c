#include "report/cli/run_choice.h"

#include "report/profile/runs.h"
#include "report/util/files.h"
#include "report/util/text.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* It holds the time of the start, since copying a folder changes the times of its files. */
#define START_FILE "%s/.roofprobe-start"

enum {
    LISTED_RUNS = 5
};

void run_choice_note_start(const char *folder)
{
    char *name = text_copy(folder);
    struct path_list earlier;
    struct error error;
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    if (files_is_folder(folder) && path_list_expand(&earlier, &name, 1, &error) == 0) {
        char *path = text_format(START_FILE, folder);
        char *text = text_format("%lld%09ld\n", (long long)now.tv_sec, now.tv_nsec);
        /* If the folder cannot be written, the recorder says so. */
        files_replace(path, text);
        free(text);
        free(path);
        path_list_release(&earlier);
    }
    free(name);
}

static bool has_start_after(const char *folder, const struct found_runs *found)
{
    char *path = text_format(START_FILE, folder);
    FILE *stream = files_open_regular(path);
    char text[32];

    free(path);
    if (!stream)
        return false;

    uint64_t started_ns = fgets(text, sizeof text, stream) ? strtoull(text, NULL, 10) : 0;
    fclose(stream);
    for (size_t i = 0; i < found->count; i++)
        if (found->runs[i].ended_unix_ns >= started_ns)
            return false;
    return true;
}

/* Of the first so many runs, the latest first. */
static char *list_ids(const struct found_runs *found, size_t count)
{
    char *ids = NULL;

    for (size_t i = 0; i < count && i < LISTED_RUNS; i++)
        text_append(&ids, ", ", "%s", found->runs[count - 1 - i].id);
    if (count > LISTED_RUNS)
        text_append(&ids, " ", "and %zu more", count - LISTED_RUNS);
    return ids;
}

static const struct found_run *find_by_id(const struct found_runs *found, const char *id,
                                          struct error *error)
{
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->runs[i].id, id) == 0)
            return &found->runs[i];

    char *ids = list_ids(found, found->count);
    error_set(error, "there is no run '%.100s'. --run takes last, all or one of these: %s.", id,
              ids);
    free(ids);
    return NULL;
}

static const struct found_run *find_last(const struct found_runs *found, char *const *arguments,
                                         size_t count, struct error *error)
{
    const struct found_run *last = &found->runs[found->count - 1];

    for (size_t i = 0; i < count; i++) {
        if (has_start_after(arguments[i], found)) {
            error_set(error,
                      "the last 'roofprobe run' has left no profile in %s; one is written once the "
                      "program launches a kernel. '--run %s' shows the run before it.",
                      arguments[i], last->id);
            return NULL;
        }
    }
    if (found->count > 1) {
        struct error note;
        char *ids = list_ids(found, found->count - 1);
        error_set(&note, "this is the last of %zu runs, %s. --run takes all, or another: %s.",
                  found->count, last->id, ids);
        error_print(&note);
        free(ids);
    }
    return last;
}

static int load_run(struct report *report, const struct found_run *run, enum roof_kind roof_kind,
                    struct error *error)
{
    if (report_load(report, run->profiles.paths, run->profiles.count, roof_kind, error) < 0)
        return -1;
    if (!report->run.id)
        report->run.id = text_copy(run->id);
    return 0;
}

int run_choice_load(struct report *report, char *const *arguments, size_t count, const char *wanted,
                    enum roof_kind roof_kind, struct error *error)
{
    struct path_list list;
    struct found_runs found;

    for (size_t i = 0; !wanted && i < count; i++)
        if (!files_is_folder(arguments[i]))
            wanted = "all";
    if (wanted && strcmp(wanted, "all") == 0)
        return report_load(report, arguments, count, roof_kind, error);
    if (path_list_expand(&list, arguments, count, error) < 0)
        return -1;

    int result = runs_find(&found, &list, error);
    path_list_release(&list);
    if (result < 0)
        return -1;

    const struct found_run *run = !wanted || strcmp(wanted, "last") == 0
                                      ? find_last(&found, arguments, count, error)
                                      : find_by_id(&found, wanted, error);
    result = run ? load_run(report, run, roof_kind, error) : -1;
    runs_release(&found);
    return result;
}
