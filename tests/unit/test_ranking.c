/* Which rows are worth another round of counter passes, late in a run. */
#include "preload/cupti/plan.h"
#include "preload/host/clock.h"
#include "preload/sampling/ranking.h"
#include "preload/table/rows.h"
#include "tests/report/check.h"

enum {
    USUAL_NS = 24000,
    HEAVY_NS = 1000000,
};

static struct plan plan = {.pass_count = 1, .memory_passes = 1};
static struct device device = {.plan = &plan};

static struct family *new_family(void)
{
    static struct kernel kernel;
    /* Rows are never freed, as in the recorder. */
    static struct family *volatile kept[16];
    static size_t kept_count;
    struct family *family = kept[kept_count++] = calloc(1, sizeof *family);

    assert_non_null(family);
    family->key = (struct family_key){.kernel = &kernel, .device = &device};
    family->hh.next = table.families;
    return table.families = family;
}

static struct row *add_row(struct family *family, uint64_t launches, uint64_t timed,
                           uint64_t duration_ns)
{
    struct row *row = calloc(1, sizeof *row);

    assert_non_null(row);
    row->family = family;
    row->sibling = family->rows;
    family->row_count++;
    row_count(row, NULL, launches, false);
    for (uint64_t i = 0; i < timed; i++)
        times_add(&row->times, duration_ns);
    return family->rows = row;
}

/* A light kernel with 2% of the time, sampled, beside a heavy one that is sampled too. */
static struct family *sampled_run(void)
{
    table.families = NULL;
    add_row(new_family(), 5000, 100, HEAVY_NS)->samples.passes = 1;
    struct family *light = new_family();
    add_row(light, 4000, 100, USUAL_NS)->samples.passes = 1;
    return light;
}

static bool is_wanted(const struct row *row)
{
    static uint64_t now_ns;

    ranking_update(now_ns += SECONDS, false);
    return row->samples.wanted;
}

/* Uninitialised bytes in the arguments make such rows between the bursts of tracing. */
TEST(one_slow_launch_does_not_make_untimed_rows_look_like_a_new_size)
{
    struct family *light = sampled_run();

    add_row(light, 1, 1, USUAL_NS * 11 / 10);
    add_row(light, 400, 0, 0);
    add_row(light, 400, 0, 0);
    add_row(light, 400, 0, 0);
    add_row(light, 400, 0, 0);
    assert_false(is_wanted(add_row(light, 410, 0, 0)));
}

TEST(an_untimed_row_may_be_of_the_longest_size)
{
    struct family *light = sampled_run();

    add_row(light, 1, 1, HEAVY_NS);
    assert_true(is_wanted(add_row(light, 410, 0, 0)));
}

TEST(a_timed_row_of_another_size_is_wanted)
{
    assert_true(is_wanted(add_row(sampled_run(), 4000, 100, USUAL_NS * 11 / 10)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_slow_launch_does_not_make_untimed_rows_look_like_a_new_size),
        cmocka_unit_test(an_untimed_row_may_be_of_the_longest_size),
        cmocka_unit_test(a_timed_row_of_another_size_is_wanted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
