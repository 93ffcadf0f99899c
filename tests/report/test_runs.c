/* Profiles that have no run id: those of an earlier release, and ranks that share only an address.
 */
#include "report/profile/runs.h"
#include "report/util/memory.h"
#include "report/util/text.h"
#include "tests/report/check.h"
#include "tests/report/synthetic.h"

#include <stdlib.h>
#include <unistd.h>

#define SECOND_NS UINT64_C(1000000000)

struct recording {
    uint32_t rank;
    uint64_t started_s;
    uint64_t ended_s;
    const char *job;
    const char *command;
};

static void save(const struct recording *recording, const char *path)
{
    struct synthetic synthetic = synthetic_begin(NULL);

    synthetic.run.rank = recording->rank;
    synthetic.run.started_unix_ns = recording->started_s * SECOND_NS;
    synthetic.run.wall_ns = (recording->ended_s - recording->started_s) * SECOND_NS;
    synthetic.run.job = profile_builder_string(&synthetic.builder, recording->job);
    synthetic.run.command = profile_builder_string(&synthetic.builder, recording->command);
    synthetic_save(&synthetic, path);
}

/* The runs are given by their numbers of profiles, the earliest first. */
static void assert_runs(const struct recording *recordings, size_t count, const char *expected)
{
    char folder[] = "/tmp/roofprobe-runs-XXXXXX";
    struct path_list list = {0};
    struct found_runs found;
    struct error error;
    char *sizes = NULL;

    assert_non_null(mkdtemp(folder));
    for (size_t i = 0; i < count; i++) {
        *APPEND(list.paths, list.count) = text_format("%s/%zu" PROFILE_SUFFIX, folder, i);
        save(&recordings[i], list.paths[i]);
    }
    assert_int_equal(runs_find(&found, &list, &error), 0);
    for (size_t i = 0; i < count; i++)
        unlink(list.paths[i]);
    rmdir(folder);
    for (size_t i = 0; i < found.count; i++)
        text_append(&sizes, " ", "%zu", found.runs[i].profiles.count);
    assert_string_equal(sizes, expected);
    free(sizes);
    runs_release(&found);
    path_list_release(&list);
}

TEST(processes_without_ranks_all_merge)
{
    const struct recording pool[] = {{PROFILE_NONE, 1, 2, "", "app"},
                                     {PROFILE_NONE, 5, 6, "", "app"}};

    assert_runs(pool, COUNT_OF(pool), "2");
}

TEST(a_job_keeps_its_late_ranks_their_workers_and_their_other_programs)
{
    const struct recording job[] = {{0, 1, 9, "a", "train"},
                                    {0, 2, 3, "a", "train"},
                                    {0, 4, 5, "a", "train"},
                                    {1, 20, 21, "a", "train"},
                                    {0, 30, 31, "a", "score"}};

    assert_runs(job, COUNT_OF(job), "5");
}

TEST(jobs_at_the_same_time_stay_apart)
{
    const struct recording jobs[] = {
        {0, 1, 9, "a", "train"}, {0, 2, 9, "b", "train"}, {1, 3, 9, "a", "train"}};

    assert_runs(jobs, COUNT_OF(jobs), "2 1");
}

TEST(a_repeat_keeps_the_ranks_that_a_crashed_job_lacked)
{
    const struct recording jobs[] = {
        {0, 1, 2, "a", "train"}, {1, 10, 20, "a", "train"}, {0, 11, 20, "a", "train"}};

    assert_runs(jobs, COUNT_OF(jobs), "1 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(processes_without_ranks_all_merge),
        cmocka_unit_test(a_job_keeps_its_late_ranks_their_workers_and_their_other_programs),
        cmocka_unit_test(jobs_at_the_same_time_stay_apart),
        cmocka_unit_test(a_repeat_keeps_the_ranks_that_a_crashed_job_lacked),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
