/* The default settings on simulated runs, in which launches and whole runs scatter. */
#include "report/compare/comparison.h"
#include "report/util/memory.h"
#include "tests/report/check.h"
#include "tests/report/synthetic.h"

enum {
    TRIALS = 200,
    LAUNCHES = 20,
    BASE_RUNS = 3,
};

static const struct workload {
    const char *name;
    double duration_ns;
    double launch_scatter;
    double run_scatter;
} workloads[] = {
    {"tenth", 1e6, 0.005, 0.003},       {"steady", 5e6, 0.001, 0.001},
    {"power_capped", 3e6, 0.02, 0.007}, {"jittery", 1e6, 0.05, 0.005},
    {"tiny", 3e3, 0.05, 0.08},
};

static unsigned short seed[3] = {1, 2, 3};

static double normal(void)
{
    double radius = sqrt(-2 * log(1 - erand48(seed)));

    return radius * cos(2 * M_PI * erand48(seed));
}

static int ascending(const void *left, const void *right)
{
    return (*(const float *)left > *(const float *)right) -
           (*(const float *)left < *(const float *)right);
}

/* The first launch is cold, and one in fifty is interrupted. */
static struct synthetic_row simulate(const struct workload *workload, double factor)
{
    struct synthetic_row row = synthetic_counted(workload->name, LAUNCHES);
    double level_ns = factor * workload->duration_ns * (1 + workload->run_scatter * normal());
    float durations_ns[LAUNCHES];

    for (size_t i = 0; i < LAUNCHES; i++) {
        double delay_ns = i == 0 || erand48(seed) < 0.02 ? 0.3 * level_ns : 0;
        durations_ns[i] = (float)(level_ns * (1 + workload->launch_scatter * normal()) + delay_ns);
    }
    qsort(durations_ns, LAUNCHES, sizeof *durations_ns, ascending);
    synthetic_set_durations(&row, durations_ns, LAUNCHES);
    return row;
}

static void add_run(struct series *series, double first_factor)
{
    struct synthetic_row rows[COUNT_OF(workloads)];

    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        rows[i] = simulate(&workloads[i], i == 0 ? first_factor : 1);

    struct report report = synthetic_report_of_rows(rows, COUNT_OF(rows));
    series_add(series, &report, "simulated");
    report_release(&report);
}

static int count_verdicts(double factor, enum verdict verdict)
{
    const struct thresholds thresholds = thresholds_default();
    int count = 0;

    for (int trial = 0; trial < TRIALS; trial++) {
        struct series series = {0};
        struct comparison comparison = {
            .series = &series, .base = {0, BASE_RUNS}, .fresh = {BASE_RUNS, 1}};
        for (int run = 0; run <= BASE_RUNS; run++)
            add_run(&series, run == BASE_RUNS ? factor : 1);
        series_finish(&series);
        comparison_judge(&comparison, &thresholds);
        count += comparison.verdict == verdict;
        comparison_release(&comparison);
        series_release(&series);
    }
    return count;
}

TEST(identical_builds_pass)
{
    assert_in_range(count_verdicts(1, VERDICT_PASSED), TRIALS - 1, TRIALS);
}

TEST(five_percent_in_a_tenth_of_the_time_is_caught)
{
    assert_in_range(count_verdicts(1.05, VERDICT_REGRESSED), TRIALS * 19 / 20, TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_builds_pass),
        cmocka_unit_test(five_percent_in_a_tenth_of_the_time_is_caught),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
