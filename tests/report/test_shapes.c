#include "report/model/notes.h"
#include "report/model/totals.h"
#include "report/util/memory.h"
#include "tests/report/check.h"
#include "tests/report/synthetic_program.h"

/* A vector add over 10 to 49 million floats, 20 times at each size. */
enum {
    SIZES = 40
};
#define ALL_FLOP (20 * 1e6 * SIZES * (10 + 49) / 2)
#define NS_PER_FLOP 0.005

static struct synthetic_row size_row(uint32_t size, enum counter_set pass, bool is_timed)
{
    double n = 1e6 * (10 + size);
    struct synthetic_row row = synthetic_vector_add(n, NS_PER_FLOP * n);

    row.values[COUNTER_SASS_INSTRUCTIONS] = row.values[COUNTER_WARP_INSTRUCTIONS];
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        if (counter_table[i].set != pass)
            row.values[i] = NAN;
    row.record.shape.grid[0] = (uint32_t)(n / 1e5);
    row.record.flags = ROW_SHAPE_CHANGES | (pass == SET_MEMORY ? ROW_TENSOR_SETTLED : 0);
    row.record.reason = REASON_SHAPE_CHANGES;
    if (!is_timed) {
        row.record.times = (struct record_times){.launches = 20};
        row.duration_count = 0;
    }
    return row;
}

TEST(passes_at_different_shapes_give_one_row_with_true_totals)
{
    struct synthetic synthetic = synthetic_begin(NULL);

    for (uint32_t i = 0; i < SIZES; i++) {
        enum counter_set pass = i == 4 || i == 20 ? SET_MEMORY : i == 9 ? SET_FLOP : SET_DETAIL;
        struct synthetic_row row = size_row(i, pass, i % 2 == 0);
        synthetic_add(&synthetic, &row);
    }

    struct report report = synthetic_report(&synthetic, 1, ROOF_THEORETICAL);
    const struct kernel *kernel = report.kernels[0];
    assert_int_equal(report.kernel_count, 1);
    assert_near(kernel->shape_count, SIZES);
    assert_true(note_applies(kernel, NOTE_MANY_SHAPES) && totals_are_estimated(&report));
    assert_within(report.totals.time_ns, NS_PER_FLOP * ALL_FLOP, 0.005);
    assert_true(fabs(report.totals.time_ns - NS_PER_FLOP * ALL_FLOP) < 2 * report.error_ns);
    assert_within(report.totals.total_flop, ALL_FLOP, 0.005);
    assert_within(kernel->roofline.fraction, 12e9 / NS_PER_FLOP / DRAM_ROOF_PER_S, 0.005);
    assert_within(kernel->times.median_ns, NS_PER_FLOP * 30e6, 0.05);
    report_release(&report);
}

TEST(the_code_of_some_shapes_bounds_the_work_of_all)
{
    struct program program = {.profile = synthetic_begin(NULL)};

    for (uint32_t i = 0; i < SIZES; i++) {
        struct synthetic_row row = size_row(i, SET_DETAIL, true);
        synthetic_add(&program.profile, &row);
        if (i >= SIZES - 4)
            program_derive(&program, program_work(i, 1e6 * (10 + i), 12e6 * (10 + i)));
        if (i == 0)
            program_derive(&program, (struct record_derived){.fp32_flop = {0, 1e7},
                                                             .requested_bytes = {0, 12e7}});
    }

    struct report report = program_report(&program);
    assert_within(report.totals.derived_flop.low, ALL_FLOP, 0.001);
    assert_within(report.totals.derived_bytes.high, 12 * ALL_FLOP, 0.001);
    report_release(&report);
}

TEST(the_threads_of_folded_launches_bound_their_work)
{
    struct program program = {.profile = synthetic_begin(NULL)};

    for (uint32_t i = 0; i < 4; i++) {
        struct synthetic_row row = size_row(i, SET_DETAIL, true);
        double threads = 10.0 * (10 + i) * row.record.shape.block[0];
        row.record.times.timed_ns *= 1 + i;
        if (i == 3) {
            row.record.shape = (struct launch_shape){0};
            row.record.flags |= ROW_FOLDED;
            row.record.folded_threads = 20 * threads;
        }
        synthetic_add(&program.profile, &row);
        if (i < 3)
            program_derive(&program, program_work(i, 1e6 * (10 + i), 12e6 * (10 + i)));
    }

    struct report report = program_report(&program);
    assert_within(report.totals.derived_bytes.low, 20 * 12e6 * (10 + 11 + 12 + 13), 0.001);
    assert_within(report.totals.derived_bytes.high, 20 * 12e6 * (10 + 11 + 12 + 13), 0.001);
    report_release(&report);
}

TEST(samples_of_short_launches_are_scaled_by_their_threads)
{
    struct synthetic synthetic = synthetic_begin(NULL);

    for (uint32_t i = 0; i < 4; i++) {
        struct synthetic_row row = size_row(i < 3 ? 5 * i : 990,
                                            i < 2   ? SET_MEMORY
                                            : i < 3 ? SET_FLOP
                                                    : SET_DETAIL,
                                            true);
        if (i < 3)
            synthetic_set_durations(&row, (float[]){2e5F}, 1);
        synthetic_add(&synthetic, &row);
    }

    struct report report = synthetic_report(&synthetic, 1, ROOF_THEORETICAL);
    assert_within(report.totals.total_flop, 1e6 * (10 + 15 + 20 + 20 * 1000), 0.001);
    report_release(&report);
}

TEST(derived_work_wins_over_samples_that_disagree)
{
    struct program program = {.profile = synthetic_begin(NULL)};

    for (uint32_t i = 0; i < 4; i++) {
        struct synthetic_row row = size_row(i, i < 2 ? SET_MEMORY : SET_FLOP, true);
        row.values[COUNTER_L2_SECTORS] /= 1 + 3 * i;
        synthetic_add(&program.profile, &row);
        program_derive(&program, program_work(i, 1e6 * (10 + i), 12e6 * (10 + i)));
    }

    struct report report = program_report(&program);
    assert_true(report.kernels[0]->work_error > 0.5);
    assert_int_equal(report.kernels[0]->work_from, WORK_CODE);
    report_release(&report);
}

TEST(a_row_that_was_never_timed_gets_a_total_from_other_shapes)
{
    struct synthetic_row rows[] = {size_row(0, SET_DETAIL, true), size_row(10, SET_DETAIL, false)};

    rows[0].record.flags = rows[1].record.flags = 0;

    struct report report = synthetic_report_of_rows(rows, COUNT_OF(rows));
    assert_true(note_applies(report.kernels[0], NOTE_INFERRED_TIME));
    assert_within(report.kernels[0]->times.total_ns, 20 * NS_PER_FLOP * 20e6, 0.03);
    assert_unknown(report.kernels[0]->times.median_ns);
    assert_true(report.error_ns > 0.25 * report.kernels[0]->times.total_ns);
    report_release(&report);
}

TEST(a_folded_row_does_not_keep_the_others_from_their_times)
{
    struct synthetic_row rows[] = {size_row(0, SET_DETAIL, true), size_row(30, SET_DETAIL, false),
                                   size_row(0, SET_DETAIL, true)};

    rows[2].record.shape = (struct launch_shape){0};
    rows[2].record.flags |= ROW_FOLDED;

    struct report report = synthetic_report_of_rows(rows, COUNT_OF(rows));
    assert_within(report.totals.time_ns, 20 * NS_PER_FLOP * 60e6, 0.05);
    report_release(&report);
}

/* Its durations grow by a quarter after the sample. */
static struct report drifting(struct synthetic_row row)
{
    float durations_ns[PROFILE_MAX_DURATIONS];

    for (size_t i = 0; i < COUNT_OF(durations_ns); i++)
        durations_ns[i] = 4e5F + 1e5F * (float)i / (PROFILE_MAX_DURATIONS - 1);
    synthetic_set_durations(&row, durations_ns, COUNT_OF(durations_ns));
    return synthetic_report_of_rows(&row, 1);
}

TEST(work_follows_a_drift_only_where_dram_sets_the_time)
{
    struct report report = drifting(synthetic_vector_add(1e8, 4e5));

    assert_true(note_applies(report.kernels[0], NOTE_DRIFTS));
    assert_within(report.totals.total_flop, PROFILE_MAX_DURATIONS * 1.125e8, 0.002);
    report_release(&report);
    report = drifting(synthetic_vector_add(4e7, 4e5));
    assert_true(note_applies(report.kernels[0], NOTE_DRIFTS));
    assert_near(report.kernels[0]->work.total_flop, 4e7);
    report_release(&report);
}

static double written_bytes(enum cache_state cache, double stored_bytes)
{
    struct synthetic_row row = synthetic_vector_add(1e8, 4e5);

    row.record.cache_state = cache;
    row.values[COUNTER_GLOBAL_STORE_BYTES] = stored_bytes;
    row.values[COUNTER_DRAM_WRITE_BYTES] = 24e6;

    struct report report = synthetic_report_of_rows(&row, 1);
    double bytes = report.kernels[0]->work.dram_write_bytes;
    report_release(&report);
    return bytes;
}

TEST(the_writes_of_a_replay_are_not_the_kernels)
{
    assert_true(written_bytes(CACHE_REPLAYED, 0) == 0);
    assert_near(written_bytes(CACHE_REPLAYED, 4e8), 24e6);
    assert_near(written_bytes(CACHE_AS_LEFT, 0), 24e6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_at_different_shapes_give_one_row_with_true_totals),
        cmocka_unit_test(the_code_of_some_shapes_bounds_the_work_of_all),
        cmocka_unit_test(the_threads_of_folded_launches_bound_their_work),
        cmocka_unit_test(samples_of_short_launches_are_scaled_by_their_threads),
        cmocka_unit_test(derived_work_wins_over_samples_that_disagree),
        cmocka_unit_test(a_row_that_was_never_timed_gets_a_total_from_other_shapes),
        cmocka_unit_test(a_folded_row_does_not_keep_the_others_from_their_times),
        cmocka_unit_test(work_follows_a_drift_only_where_dram_sets_the_time),
        cmocka_unit_test(the_writes_of_a_replay_are_not_the_kernels),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
