/* How the launches of one kernel and shape are divided into rows by their arguments. */
#include "preload/table/internal.h"
#include "tests/report/check.h"

enum {
    WORDS = 2
};

static struct family *new_family(void)
{
    static struct kernel kernel;
    static struct shapes shapes;
    static struct {
        struct family family;
        _Atomic uint64_t mask[WORDS];
        uint64_t first_words[WORDS];
    } families[8], *next = families;

    next->mask[0] = next->mask[1] = UINT64_MAX;
    next->family = (struct family){.key = {.kernel = &kernel, .device = &device_entry(0)->device},
                                   .shapes = &shapes,
                                   .word_count = WORDS,
                                   .mask = next->mask,
                                   .first_words = next->first_words};
    return &next++->family;
}

static struct row *launch(struct family *family, uint64_t first, uint64_t second,
                          uint64_t duration_ns)
{
    /* Rows that were merged away are never freed, as threads may still point to them. */
    static struct row *volatile kept[4096];
    static size_t kept_count;
    struct row *row = kept[kept_count++] = table_find_row(family, (uint64_t[]){first, second});

    row_count(row, NULL, 1, 1, false);
    times_add(&row->times, duration_ns);
    family->untidy = true;
    return row;
}

static uint64_t launches_of(const struct family *family)
{
    uint64_t launches = 0;

    FOR_EACH_ROW(row, family)
        launches += row->launches;
    return launches;
}

TEST(sizes_that_recur_keep_their_rows)
{
    struct family *family = new_family();

    for (uint64_t i = 0; i < 60; i++)
        launch(family, i % 6, 0, 50000);
    splitting_tidy(family);
    assert_int_equal(family->row_count, 6);
    assert_int_equal(family->flags, 0);
}

TEST(a_step_number_is_dropped_and_old_rows_lead_to_the_merged_one)
{
    struct family *family = new_family();
    struct row *first = launch(family, 7, 0, 50000);

    for (uint64_t step = 1; step < 6; step++)
        launch(family, 7, step, 50000 + step);
    splitting_tidy(family);
    assert_int_equal(family->row_count, 1);
    assert_int_equal(family->flags, ROW_ARGUMENTS_MERGED);
    assert_ptr_equal(launch(family, 7, 99, 50000), row_current(first));
    assert_int_equal(row_current(first)->launches, 7);
    assert_int_equal(row_current(first)->times.max_ns, 50005);
}

TEST(an_argument_that_sets_the_duration_is_kept)
{
    struct family *family = new_family();

    for (uint64_t size = 1; size <= 6; size++)
        launch(family, size, 0, 50000 * size);
    splitting_tidy(family);
    assert_int_equal(family->row_count, 6);
}

TEST(a_size_and_a_step_number_in_one_word_are_told_apart)
{
    struct family *family = new_family();

    for (uint64_t step = 0; step < 500; step++)
        launch(family, step << 8 | (step % 2) << 57, 0, step % 2 ? 90000 : 10000);
    assert_int_equal(family->row_count, 2);
    FOR_EACH_ROW(row, family) {
        assert_int_equal(row->launches, 250);
        assert_int_equal(row->times.min_ns, row->times.max_ns);
    }
}

TEST(a_family_stays_bounded_and_loses_no_launch)
{
    struct family *family = new_family();

    for (uint64_t i = 0; i < 1000; i++) {
        launch(family, i * i, i % 100, 1000 * i + 1);
        assert_in_range(family->row_count, 1, MAX_FAMILY_ROWS);
    }
    assert_int_equal(launches_of(family), 1000);
    assert_int_equal(family->flags, ROW_ARGUMENTS_MERGED);
}

TEST(addresses_make_no_rows)
{
    struct family *family = new_family();
    int data[4] = {0};

    for (size_t i = 0; i < COUNT_OF(data); i++)
        launch(family, (uintptr_t)&data[i], i % 2, 50000);
    assert_int_equal(family->row_count, 2);
    assert_int_equal(family->flags, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_that_recur_keep_their_rows),
        cmocka_unit_test(a_step_number_is_dropped_and_old_rows_lead_to_the_merged_one),
        cmocka_unit_test(an_argument_that_sets_the_duration_is_kept),
        cmocka_unit_test(a_size_and_a_step_number_in_one_word_are_told_apart),
        cmocka_unit_test(a_family_stays_bounded_and_loses_no_launch),
        cmocka_unit_test(addresses_make_no_rows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
