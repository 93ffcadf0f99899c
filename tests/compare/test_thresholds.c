#include "report/compare/thresholds.h"
#include "report/util/memory.h"
#include "tests/report/check.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static int read_bytes(struct thresholds *thresholds, const char *bytes, size_t size,
                      struct error *error)
{
    int file = memfd_create("thresholds", 0);
    char path[32];

    assert_int_equal(write(file, bytes, size), size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    *thresholds = thresholds_default();

    int result = thresholds_read(thresholds, path, error);
    close(file);
    return result;
}

static double threshold_of(const struct thresholds *thresholds, const char *name)
{
    const struct rule *rule = thresholds_rule(thresholds, "short", name);

    return rule ? rule->threshold : NAN;
}

TEST(a_file_means_the_same_however_it_was_saved)
{
    static const char *const texts[] = {
        "threshold = 5%\nmin-share = 2.5%\nkernel gemm = 10%\n",
        "threshold = 5%\r\nmin-share = 2.5%\r\nkernel gemm = 10%\r\n",
        "threshold = 5%\rmin-share = 2.5%\rkernel gemm = 10%",
        "\xef\xbb\xbfthreshold=5%\nmin-share=2.5%\nkernel gemm=10%",
        "# Gr\xc3\xb6\n\n  \nthreshold = 5% # why\n; old\nmin-share = 2.5%#why\nkernel gemm=10%\n",
        " \tTHRESHOLD\t=  5 % \nMin_Share : 2.5\xc2\xa0%\nKernel \t\"gemm\" = '10'\n",
    };
    struct thresholds thresholds;
    struct error error;

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_int_equal(read_bytes(&thresholds, texts[i], strlen(texts[i]), &error), 0);
        assert_near(thresholds.kernel, 0.05);
        assert_near(thresholds.min_share, 0.025);
        assert_near(threshold_of(&thresholds, "sgemm"), 0.1);
        assert_unknown(threshold_of(&thresholds, "other"));
        thresholds_release(&thresholds);
    }
}

static void assert_not_utf8(const char *bytes, size_t size)
{
    struct thresholds thresholds;
    struct error error;

    assert_int_equal(read_bytes(&thresholds, bytes, size, &error), -1);
    assert_contains(error.message, "is not UTF-8 text");
}

TEST(other_encodings_are_refused_as_such)
{
    static const char wide[] = "\xff\xfet\0o\0t\0a\0l\0=\0007\0%\0\r\0\n\0";
    static const char latin[] = "total = 7\xa0%\n";

    assert_not_utf8(wide, sizeof wide - 1);
    assert_not_utf8(wide + 2, sizeof wide - 3);
    assert_not_utf8(latin, sizeof latin - 1);
}

TEST(the_last_rule_wins_and_pasted_names_fit)
{
    static const char text[] = "kernel gemm = 10%\nkernel ^h = IGNORE\n"
                               "kernel ns::each<{lambda(int)#1}>(float*) = 7% # pasted\n";
    struct thresholds thresholds;
    struct error error;

    assert_int_equal(read_bytes(&thresholds, text, strlen(text), &error), 0);
    assert_true(isinf(threshold_of(&thresholds, "hgemm")));
    assert_near(threshold_of(&thresholds, "ns::each<{lambda(int)#1}>(float*)"), 0.07);
    thresholds_release(&thresholds);
}

TEST(a_mistake_is_named_with_its_line)
{
    static const char *const cases[][2] = {
        {"\r\n# note\r\ntreshold = 5%", "line 3: unknown key 'treshold'"},
        {"threshold 5%", "line 1: 'threshold 5%' is not 'KEY = VALUE'"},
        {"threshold =", "line 1: '' is not a percentage"},
        {"threshold = -5%", "'-5%' is not a percentage"},
        {"threshold = 5 ms", "'5 ms' is not a percentage"},
        {"threshold = 1.2.3%", "is not a percentage"},
        {"threshold = nan", "is not a percentage"},
        {"threshold = ignore", "is not a percentage"},
        {"threshold = 2,5%", "has a comma"},
        {"threshold = 0.05", "could be a ratio or a percentage"},
        {"threshold = 1.05", "could be a ratio or a percentage"},
        {"min-share = 150%", "at most 100%"},
        {"total = 1%\nTotal = 2%", "line 2: 'total' is already set on line 1"},
        {"kernel = 5%", "name or pattern is missing"},
        {"kernel (gemm = 5%", "is not a regular expression"},
    };
    struct thresholds thresholds;
    struct error error;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(read_bytes(&thresholds, cases[i][0], strlen(cases[i][0]), &error), -1);
        assert_contains(error.message, cases[i][1]);
        thresholds_release(&thresholds);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_means_the_same_however_it_was_saved),
        cmocka_unit_test(other_encodings_are_refused_as_such),
        cmocka_unit_test(the_last_rule_wins_and_pasted_names_fit),
        cmocka_unit_test(a_mistake_is_named_with_its_line),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
