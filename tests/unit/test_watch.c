#include "preload/watch/watch.h"
#include "tests/report/check.h"

#include <math.h>

static uint64_t idle_ns(double elapsed_ns, double launch_ns, double records_ns, bool is_first)
{
    return reading_duration_ns(
        (struct reading){READING_IDLE, elapsed_ns, launch_ns, records_ns, false, false}, is_first,
        0);
}

TEST(the_hosts_time_counts_only_if_the_gpu_waited_for_it)
{
    const struct reading queued = {READING_QUEUED, 32900, 900000, 2000, false, false};

    assert_int_equal(reading_duration_ns(queued, false, 30000), 30000);
    assert_int_equal(idle_ns(41700, 10000, 2000, false), 30000);
}

TEST(an_interrupted_thread_gives_no_time)
{
    assert_int_equal(idle_ns(931700, 900000, 2000, false), 0);
    assert_int_equal(idle_ns(931700, 5000, 900000, true), 0);
    assert_int_equal(idle_ns(901000, 900000, 2000, true), 0);
}

TEST(a_slow_call_is_allowed_at_a_first_launch_or_beside_a_long_kernel)
{
    assert_int_equal(idle_ns(931700, 900000, 2000, true), 30000);
    assert_int_equal(idle_ns(100901700, 900000, 2000, false), 100000000);
}

TEST(a_kernel_that_may_have_ended_before_its_second_event_gives_no_time)
{
    assert_int_equal(idle_ns(21700, 4000, 18000, false), 0);
    assert_int_equal(idle_ns(45700, 4000, 18000, false), 40000);
}

TEST(beside_other_threads_only_a_row_of_long_kernels_gets_a_time)
{
    const struct reading contended = {READING_QUEUED, 82900, 4000, 2000, false, true};

    assert_int_equal(reading_duration_ns(contended, false, 80000), 80000);
    assert_int_equal(reading_duration_ns(contended, false, 1100), 0);
}

static double cost_percent(uint64_t launches, double duration_ns, double overhead_percent)
{
    return 100 *
           share_to_time((struct share_facts){launches, duration_ns, 6000, overhead_percent}) *
           6000 / duration_ns;
}

TEST(timing_stays_within_the_budget)
{
    assert_true(fabs(cost_percent(2, 30000, 1) - 1) < 1e-9);
    assert_true(fabs(cost_percent(1000000, 30000, 1) - 0.25) < 1e-9);
    assert_true(cost_percent(2, 30000, 0) == 0);
    assert_true(share_to_time((struct share_facts){1000000, 1e9, 6000, 1}) == 1);
}

/* Here an array's handle is its descriptor. */
static CUresult array_layout(CUDA_ARRAY3D_DESCRIPTOR *layout, CUarray array)
{
    *layout = *(CUDA_ARRAY3D_DESCRIPTOR *)array;
    return CUDA_SUCCESS;
}

static uint64_t bytes_from_array(CUarray_format format, unsigned channels)
{
    CUDA_ARRAY3D_DESCRIPTOR layout = {.Format = format, .NumChannels = channels};
    const CUDA_MEMCPY3D_BATCH_OP copy = {
        .src = {CU_MEMCPY_OPERAND_TYPE_ARRAY, .op.array.array = (CUarray)&layout},
        .dst.type = CU_MEMCPY_OPERAND_TYPE_POINTER,
        .extent = {10, 5, 2}};

    driver.array_layout = array_layout;
    return transfers_describe_operation(&copy).bytes;
}

TEST(a_batch_counts_the_bytes_of_an_arrays_elements)
{
    assert_int_equal(bytes_from_array(CU_AD_FORMAT_FLOAT, 4), 1600);
    assert_int_equal(bytes_from_array(CU_AD_FORMAT_HALF, 1), 200);
    assert_int_equal(bytes_from_array(CU_AD_FORMAT_BC1_UNORM, 4), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hosts_time_counts_only_if_the_gpu_waited_for_it),
        cmocka_unit_test(an_interrupted_thread_gives_no_time),
        cmocka_unit_test(a_slow_call_is_allowed_at_a_first_launch_or_beside_a_long_kernel),
        cmocka_unit_test(a_kernel_that_may_have_ended_before_its_second_event_gives_no_time),
        cmocka_unit_test(beside_other_threads_only_a_row_of_long_kernels_gets_a_time),
        cmocka_unit_test(timing_stays_within_the_budget),
        cmocka_unit_test(a_batch_counts_the_bytes_of_an_arrays_elements),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
