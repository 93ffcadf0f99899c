/* What programs do around the making of their first context. */
#include "case.cuh"

#include <chrono>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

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

void work_before_and_under_guest()
{
    plugin_work();
    CHECK(!dlopen(getenv("GUEST_CUPTI"), RTLD_NOW | RTLD_GLOBAL));
    void *profile = dlsym(dlopen(getenv("GUEST"), RTLD_LAZY), "guest_profile");
    reinterpret_cast<void (*)(void (*)())>(profile)(plugin_work);
}

CASE(late_guest)
{
    work_before_and_under_guest();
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

/* Clearing frees the environment's array, from under any thread that is reading it. */
static void set_variables_for(std::chrono::milliseconds span)
{
    const auto end = std::chrono::steady_clock::now() + span;
    std::vector<char *> variables;

    for (char **entry = environ; *entry; entry++)
        variables.push_back(*entry);
    while (std::chrono::steady_clock::now() < end) {
        CHECK(clearenv());
        for (char *variable : variables)
            CHECK(putenv(variable));
    }
}

/* The argument is the time after the last launch, in milliseconds. */
CASE(set_variables_between_calls)
{
    CHECK(cudaSetDevice(0));
    set_variables_for(std::chrono::milliseconds(200));
    plugin_work();
    set_variables_for(std::chrono::milliseconds(argument));
}
