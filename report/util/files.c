#include "report/util/files.h"

#include "report/util/memory.h"
#include "report/util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

bool files_is_folder(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

int files_make_folders(const char *path)
{
    char *copy = text_format("%s/", path);
    int result = 0;

    for (char *slash = copy; result == 0 && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(copy, 0777) != 0 && errno != EEXIST)
            result = -1;
        *slash = '/';
    }
    free(copy);
    return result;
}

static FILE *create_beside(const char *path, char **temporary)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    *temporary = text_format("%s.%d.%lx.tmp", path, getpid(), now.tv_nsec);
    return fopen(*temporary, "wxe");
}

int files_replace_with(const char *path, file_writer *write, const void *subject)
{
    char *temporary;
    FILE *stream = create_beside(path, &temporary);
    int result = -1;

    if (stream) {
        write(subject, stream);
        bool is_written = !ferror(stream);
        if (fclose(stream) == 0 && is_written)
            result = rename(temporary, path);
    }

    int cause = errno;
    if (stream && result < 0)
        unlink(temporary);
    free(temporary);
    errno = cause;
    return result;
}

static void write_text(const void *text, FILE *stream)
{
    if (fputs(text, stream) >= 0 && fflush(stream) == 0)
        fsync(fileno(stream));
}

int files_replace(const char *path, const char *text)
{
    return files_replace_with(path, write_text, text);
}

FILE *files_open_regular(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;

    if (file < 0)
        return NULL;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode))
        return memory_checked(fdopen(file, "r"));
    close(file);
    errno = ENODEV;
    return NULL;
}
