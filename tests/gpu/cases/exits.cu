/* Programs that leave without running their destructors. */
#include "case.cuh"

#include <csignal>
#include <unistd.h>

static void increment_twenty_times()
{
    float *values = zeroed<float>(MILLION);

    for (int i = 0; i < 20; i++)
        increment<<<BLOCKS, THREADS>>>(values, MILLION, 1);
    expect(values, 20.0F);
    fflush(stdout);
}

CASE(leave_in_handler)
{
    signal(SIGTERM, [](int) { _exit(4); });
    increment_twenty_times();
    raise(SIGTERM);
}

CASE(leave_by_quick_exit)
{
    at_quick_exit(increment_twenty_times);
    increment_twenty_times();
    quick_exit(4);
}

CASE(leave_by_second_exec)
{
    increment_twenty_times();
    CHECK(execl("/absent", "absent", nullptr) != -1);
    increment_twenty_times();
    execlp("sh", "sh", "-c", "exit 4", nullptr);
}
