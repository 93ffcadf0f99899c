/*
 * A mount that does not answer: opening a file in a folder named "stalled" waits until the working
 * folder holds "released". The file "waiting" appears there when the wait begins.
 */
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int open(const char *path, int flags, ...)
{
    va_list list;

    va_start(list, flags);
    mode_t mode = flags & O_CREAT ? va_arg(list, mode_t) : 0;
    va_end(list);
    if (strstr(path, "/stalled/")) {
        mknod("waiting", S_IFREG | 0666, 0);
        while (access("released", F_OK) != 0)
            usleep(10000);
    }
    return openat(AT_FDCWD, path, flags, mode);
}
