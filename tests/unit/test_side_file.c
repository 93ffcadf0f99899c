/* Which launches are kept for the derivation, and in which order. */
#include "preload/format/launch_format.h"
#include "preload/table/internal.h"
#include "tests/report/check.h"

/* A row is written as the number of its blocks. */
static struct row *add_row(struct kernel *kernel, uint32_t blocks, uint64_t duration_ns)
{
    uint64_t word = blocks;
    const struct family_key key = {kernel, &device_entry(0)->device, .shape.grid = {blocks, 1, 1}};
    struct family *family = table_add_family(key, 1, (struct arguments){(void *[]){&word}, NULL});
    struct row *row = table_find_row(family, &word);

    row_count(row, NULL, 1, 1, false);
    times_add(&row->times, duration_ns);
    row->written_as = blocks;
    return row;
}

TEST(a_changing_kernel_comes_by_its_whole_time_and_from_both_ends)
{
    static struct parameter parameter = {0, 8};
    static struct kernel changing = {
        .parameters = &parameter, .parameter_count = 1, .has_layout = true};
    static struct kernel fixed = {
        .parameters = &parameter, .parameter_count = 1, .has_layout = true};
    static const uint32_t expected[] = {64, 1, 1000, 32};
    struct profile_builder builder = {0};
    size_t found = 0;

    for (uint32_t blocks = 1; blocks <= 64; blocks++)
        row_shapes(add_row(&changing, blocks, 1000))->keep_changing = true;
    add_row(&fixed, 1000, 10000);
    add_row(&fixed, 2000, 1);
    table_write_launches(&builder);
    assert_true(profile_builder_finish(&builder));
    for (size_t at = sizeof(struct profile_header); at < builder.size;) {
        struct record_header header;
        struct record_launch launch;
        memcpy(&header, builder.bytes + at, sizeof header);
        if (header.type == RECORD_LAUNCH) {
            memcpy(&launch, builder.bytes + at + sizeof header, sizeof launch);
            assert_true(found >= COUNT_OF(expected) || launch.row == expected[found]);
            found++;
        }
        at += sizeof header + header.bytes;
    }
    free(builder.bytes);
    assert_int_equal(found, 65); /* One is too light to be kept. */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changing_kernel_comes_by_its_whole_time_and_from_both_ends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
