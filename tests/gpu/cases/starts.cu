/* What programs do around the making of their first context. */
#include "case.cuh"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

extern "C" void plugin_work()
{
    float *values = zeroed<float>(MILLION);

    for (int i = 0; i < 15; i++)
        increment<<<BLOCKS, THREADS>>>(values, MILLION, 1);
    expect(values, 15.0F);
}

CASE(work_in_constructor)
{
    CHECK(!dlopen(getenv("PLUGIN"), RTLD_NOW));
}

CASE(exit_after_context)
{
    CHECK(cudaSetDevice(0));
}

CASE(fork_after_context)
{
    int status = 0;

    CHECK(cudaSetDevice(0));
    if (fork() == 0)
        _exit(0);
    CHECK(wait(&status) < 0 || status != 0);
    plugin_work();
}
