/*
 * Calls exit() on the main thread from inside one of the recorder's allocations, as a signal
 * handler might. EXIT_AT_ALLOCATION says which one. With EXIT_AT_ONCE it calls _exit().
 */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *__libc_calloc(size_t count, size_t size);

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void *calloc(size_t count, size_t size)
{
    static long allocations;
    const char *fatal = getenv("EXIT_AT_ALLOCATION");
    Dl_info caller;

    if (fatal && gettid() == getpid() && dladdr(__builtin_return_address(0), &caller) &&
        strstr(caller.dli_fname, "libroofprobe") && ++allocations == strtol(fatal, NULL, 10))
        (getenv("EXIT_AT_ONCE") ? _exit : exit)(3);
    return __libc_calloc(count, size);
}
