#include "report/profile/runs.h"

#include "preload/shared/run_id.h"
#include "report/profile/profile.h"
#include "report/util/memory.h"
#include "report/util/text.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct member {
    const char *path;
    char *id;  /* The recorded one, or one made up in case this is the first of a run. */
    char *key; /* Only profiles that agree in this can be of one run. */
    char *command;
    bool has_id;
    uint32_t rank;
    uint64_t started_ns;
    uint64_t ended_ns;
};

/* The members of one run, which lie side by side. */
struct span {
    const struct member *first;
    size_t count;
};

static int read_member(struct member *member, const char *path, struct error *error)
{
    struct profile profile;

    if (profile_read_run(&profile, path, error) < 0)
        return -1;

    const struct record_run *run = &profile.run;
    const char *id = profile_string(&profile, run->id);
    char *process = text_format("%s %u %llu", profile_string(&profile, run->host), run->pid,
                                (unsigned long long)run->started_unix_ns);
    *member = (struct member){
        .path = path,
        .id = *id ? text_label(id) : text_copy(run_id_from_text(process).text),
        .key =
            *id ? text_format("id %s", id)
                : text_format("job %u %s\n%s", run->rank_count, profile_string(&profile, run->job),
                              profile_string(&profile, run->label)),
        .command = text_copy(profile_string(&profile, run->command)),
        .has_id = *id,
        .rank = run->rank,
        .started_ns = run->started_unix_ns,
        .ended_ns = run->started_unix_ns + run->wall_ns,
    };
    free(process);
    profile_release(&profile);
    return 0;
}

static int earliest_first(const struct member *first, const struct member *second)
{
    if (first->started_ns != second->started_ns)
        return first->started_ns < second->started_ns ? -1 : 1;
    return strverscmp(first->path, second->path);
}

static int member_compare(const void *left, const void *right)
{
    int order = strcmp(((const struct member *)left)->key, ((const struct member *)right)->key);

    return order ? order : earliest_first(left, right);
}

static int span_compare(const void *left, const void *right)
{
    return earliest_first(((const struct span *)left)->first, ((const struct span *)right)->first);
}

/* The earlier member whose rank and command the one at the index does over again, or NULL. */
static const struct member *repeated(const struct member *members, size_t index)
{
    const struct member *late = &members[index];
    const struct member *found = NULL;

    if (late->has_id || late->rank == PROFILE_NONE)
        return NULL;
    for (const struct member *early = members; early < late; early++) {
        if (early->rank != late->rank)
            continue;
        /* A rank that is still running may start workers. */
        if (early->ended_ns >= late->started_ns)
            return NULL;
        if (strcmp(early->command, late->command) == 0)
            found = early;
    }
    return found;
}

/* Between a rank and its repeat, the next job begins after the longest time with nothing running.
 */
static const struct member *after_longest_pause(const struct member *early,
                                                const struct member *late)
{
    const struct member *next = late;
    uint64_t ended_ns = 0;
    uint64_t longest_ns = 0;

    for (const struct member *member = early; member < late; member++) {
        ended_ns = member->ended_ns > ended_ns ? member->ended_ns : ended_ns;
        if (member[1].started_ns > ended_ns && member[1].started_ns - ended_ns > longest_ns) {
            longest_ns = member[1].started_ns - ended_ns;
            next = member + 1;
        }
    }
    return next;
}

/* How many of the sorted members are of the first one's run. */
static size_t count_first_run(const struct member *members, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (strcmp(members[i].key, members->key) != 0)
            return i;

        const struct member *early = repeated(members, i);
        if (early)
            return (size_t)(after_longest_pause(early, &members[i]) - members);
    }
    return count;
}

static struct found_run run_of(struct span span)
{
    struct found_run run = {.id = text_copy(span.first->id)};

    for (const struct member *member = span.first; member < span.first + span.count; member++) {
        *APPEND(run.profiles.paths, run.profiles.count) = text_copy(member->path);
        if (member->ended_ns > run.ended_unix_ns)
            run.ended_unix_ns = member->ended_ns;
    }
    return run;
}

static void group(struct found_runs *found, struct member *members, size_t count)
{
    struct span *spans = memory_zeroed(count, sizeof *spans);
    size_t span_count = 0;

    qsort(members, count, sizeof *members, member_compare);
    for (size_t at = 0; at < count; at += spans[span_count++].count)
        spans[span_count] = (struct span){members + at, count_first_run(members + at, count - at)};
    qsort(spans, span_count, sizeof *spans, span_compare);
    for (size_t i = 0; i < span_count; i++)
        *APPEND(found->runs, found->count) = run_of(spans[i]);
    free(spans);
}

int runs_find(struct found_runs *found, const struct path_list *list, struct error *error)
{
    struct member *members = memory_zeroed(list->count, sizeof *members);
    int result = 0;

    *found = (struct found_runs){0};
    for (size_t i = 0; result == 0 && i < list->count; i++)
        result = read_member(&members[i], list->paths[i], error);
    if (result == 0)
        group(found, members, list->count);
    for (size_t i = 0; i < list->count; i++) {
        free(members[i].id);
        free(members[i].key);
        free(members[i].command);
    }
    free(members);
    return result;
}

void runs_release(struct found_runs *found)
{
    for (size_t i = 0; i < found->count; i++) {
        free(found->runs[i].id);
        path_list_release(&found->runs[i].profiles);
    }
    free(found->runs);
    *found = (struct found_runs){0};
}
