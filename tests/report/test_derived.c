#include "report/cli/format.h"
#include "report/model/calibration.h"
#include "report/model/derived.h"
#include "report/model/remarks.h"
#include "report/model/totals.h"
#include "report/util/memory.h"
#include "tests/report/check.h"
#include "tests/report/synthetic_program.h"

static const uint64_t square[3] = {4096, 4096, 4096};
#define SQUARE_FLOP (2.0 * 4096 * 4096 * 4096)

static struct report report_of_code(double duration_ns, struct record_derived work)
{
    struct program program = {.profile = synthetic_begin(NULL)};
    struct synthetic_row row = synthetic_timed("kernel", 20, duration_ns);

    row.record.reason = REASON_DENIED;
    synthetic_add(&program.profile, &row);
    program_derive(&program, work);
    return program_report(&program);
}

static void assert_unplaced(struct report report, const char *why)
{
    char *coverage = remarks_coverage(&report);

    assert_null(kernel_bound(report.kernels[0]));
    assert_int_equal(report.kernels[0]->work_from, WORK_NONE);
    assert_contains(coverage, "denied");
    assert_contains(coverage, why);
    free(coverage);
    report_release(&report);
}

TEST(code_gives_a_roofline_and_leaves_the_measured_figures_unknown)
{
    struct report report = report_of_code(1e6, program_work(0, 2.5e8, 3e9));
    const struct kernel *kernel = report.kernels[0];

    assert_int_equal(kernel->work_from, WORK_CODE);
    assert_string_equal(kernel_bound(kernel), "memory");
    assert_near(kernel->roofline.fraction, 3e12 / DRAM_ROOF_PER_S);
    assert_unknown(kernel->work.total_flop);
    assert_unknown(kernel->roofline.flop_per_s);
    assert_unknown(report.totals.total_flop);
    assert_near(report.totals.derived_flop.low, 20 * 2.5e8);
    assert_near(totals_coverage(&report.totals), 1);
    report_release(&report);
}

TEST(every_format_says_that_it_is_derived)
{
    static const char *const names[] = {
        "text", "json", "csv", "markdown", "svg", "bencher", "github-benchmark"};
    struct report report = report_of_code(1e6, program_work(0, 2.5e8, 3e9));

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *text = synthetic_rendered(format_named(names[i])->render, &report);
        assert_contains(strchr(text, '\n'), "derived");
        assert_lacks(text, "\"percent-of-roof");
        free(text);
    }
    report_release(&report);
}

TEST(what_the_work_cannot_support_is_not_placed_and_says_why)
{
    struct record_derived wide = program_work(0, 2.5e8, 2e9);
    struct record_derived refused = program_work(0, NAN, NAN);

    wide.requested_bytes.high *= 1.3;
    refused.refusal = REFUSAL_NO_DISASSEMBLER;
    assert_unplaced(report_of_code(1e6, wide), "25%");
    assert_unplaced(report_of_code(1e6, refused), "pip install");
    assert_unplaced(report_of_code(1e6, program_work(0, 2.5e8, 4e9)), "a cache serves");
    assert_unplaced(report_of_code(1e6, program_work(0, 1e11, 1e9)), "over 100%");
}

TEST(a_bound_that_rests_on_the_exact_figure_is_named_but_not_counted)
{
    struct record_derived work = program_work(0, 5e10, 1e8);

    work.requested_bytes.high *= 2;

    struct report report = report_of_code(1e6, work);
    assert_string_equal(kernel_bound(report.kernels[0]), "fp32");
    assert_unknown(report.kernels[0]->rates.dram_per_s);
    assert_true(report.totals.covered_ns == 0);
    assert_contains(report.gaps[0].underived, "25%");
    report_release(&report);
}

TEST(a_kernel_near_its_compute_roof_keeps_it_whatever_the_caches_serve)
{
    struct report report = report_of_code(1e6, program_work(0, 5e10, 8e9));

    assert_string_equal(kernel_bound(report.kernels[0]), "fp32");
    assert_near(report.kernels[0]->roofline.fraction, 5e13 / FP32_ROOF_PER_S);
    assert_unknown(report.kernels[0]->roofline.roofs[ROOF_DRAM].fraction);
    report_release(&report);
}

static struct report report_of_call(double main_ns, double helper_ns)
{
    struct program program = {.profile = synthetic_begin(NULL)};
    struct synthetic_row rows[] = {synthetic_timed("nvjet_tst", 20, main_ns),
                                   synthetic_timed("reduce", 20, helper_ns)};

    rows[0].record.call = rows[1].record.call = program_product(&program, ELEMENT_BF16, square, 2);
    synthetic_add(&program.profile, &rows[1]);
    synthetic_add(&program.profile, &rows[0]);
    return program_report(&program);
}

TEST(a_call_gives_its_work_to_its_main_kernel_if_it_has_one)
{
    struct report report = report_of_call(2e5, 1e4);

    assert_int_equal(report.kernels[0]->work_from, WORK_CALL);
    assert_string_equal(kernel_bound(report.kernels[0]), "tensor");
    assert_near(report.kernels[0]->roofline.fraction, SQUARE_FLOP / 2e-4 / BF16_ROOF_PER_S);
    assert_int_equal(report.kernels[1]->derived.from, WORK_NONE);
    report_release(&report);
    report = report_of_call(2e5, 1.5e5);
    assert_true(report.totals.covered_ns == 0);
    report_release(&report);
}

TEST(counters_win_and_show_the_padding)
{
    struct program program = {.profile = synthetic_begin(NULL)};
    struct synthetic_row row = synthetic_sampled("nvjet_tst", 20, 2e5);

    row.values[HGMMA_BF16] = 1.25 * SQUARE_FLOP;
    row.record.call = program_product(&program, ELEMENT_BF16, square, 1);
    synthetic_add(&program.profile, &row);

    struct report report = program_report(&program);
    assert_int_equal(report.kernels[0]->work_from, WORK_COUNTERS);
    assert_near(derived_padding_share(report.kernels[0]), 0.2);
    assert_true(report.totals.derived_ns == 0);
    report_release(&report);
}

static size_t rows_beside_a_counted_one(double n, uint32_t derived_row)
{
    struct program program = {.profile = synthetic_begin(NULL)};
    struct synthetic_row counted = synthetic_vector_add(1000, 2000);
    struct synthetic_row derived = synthetic_timed(counted.name, 20, 2000);

    derived.record.shape = counted.record.shape;
    synthetic_add(&program.profile, derived_row ? &counted : &derived);
    synthetic_add(&program.profile, derived_row ? &derived : &counted);
    program_derive(&program, program_work(derived_row, n, 12 * n));

    struct report report = program_report(&program);
    size_t count = report.kernel_count;
    report_release(&report);
    return count;
}

TEST(launches_whose_code_tells_of_other_work_do_not_take_the_counters_of_like_ones)
{
    for (uint32_t derived_row = 0; derived_row < 2; derived_row++) {
        assert_int_equal(rows_beside_a_counted_one(1000, derived_row), 1);
        assert_int_equal(rows_beside_a_counted_one(4000, derived_row), 2);
    }
}

TEST(a_green_context_has_the_roofs_of_its_sms_and_a_parent_has_no_counters)
{
    struct synthetic_row rows[] = {synthetic_sampled("green", 20, 2e6),
                                   synthetic_vector_add(1e8, 4e5)};

    rows[0].record.sm_count = 33;
    rows[0].values[COUNTER_FFMA] = 0.9 * 2e-3 * FP32_ROOF_PER_S / 2 / 4;
    rows[1].code.code_flags = CODE_SCANNED | CODE_LAUNCHES;

    struct report report = synthetic_report_of_rows(rows, COUNT_OF(rows));
    assert_near(report.kernels[0]->roofline.fraction, 0.9);
    assert_unknown(report.kernels[1]->work.total_flop);
    assert_contains(report.kernels[1]->unmeasured, "launches kernels");
    report_release(&report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(code_gives_a_roofline_and_leaves_the_measured_figures_unknown),
        cmocka_unit_test(every_format_says_that_it_is_derived),
        cmocka_unit_test(what_the_work_cannot_support_is_not_placed_and_says_why),
        cmocka_unit_test(a_bound_that_rests_on_the_exact_figure_is_named_but_not_counted),
        cmocka_unit_test(a_kernel_near_its_compute_roof_keeps_it_whatever_the_caches_serve),
        cmocka_unit_test(a_call_gives_its_work_to_its_main_kernel_if_it_has_one),
        cmocka_unit_test(counters_win_and_show_the_padding),
        cmocka_unit_test(
            launches_whose_code_tells_of_other_work_do_not_take_the_counters_of_like_ones),
        cmocka_unit_test(a_green_context_has_the_roofs_of_its_sms_and_a_parent_has_no_counters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
