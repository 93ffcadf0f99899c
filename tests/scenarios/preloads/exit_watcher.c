/* Another tool that interposes the ways out of a program, and says when it is called. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void _exit(int status)
{
    dprintf(STDOUT_FILENO, "watched _exit\n");
    ((void (*)(int))dlsym(RTLD_NEXT, "_exit"))(status);
    __builtin_unreachable();
}

int execvp(const char *file, char *const arguments[])
{
    dprintf(STDOUT_FILENO, "watched execvp\n");
    return ((__typeof__(execvp) *)dlsym(RTLD_NEXT, "execvp"))(file, arguments);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
