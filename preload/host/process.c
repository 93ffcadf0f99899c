#include "preload/host/process.h"

#include "preload/host/descriptors.h"
#include "preload/interpose/dlsym.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HELPER_NAME "roofprobe-work"

struct process_use process_use;

static char start_folder[PATH_MAX];
static char library_path[PATH_MAX];
static struct launcher_rank rank;

void process_note_start(void)
{
    Dl_info library;

    if (*start_folder)
        return;
    descriptors_note_start();
    if (!getcwd(start_folder, sizeof start_folder))
        memcpy(start_folder, ".", 2);
    if (!dladdr(library_path, &library) || !realpath(library.dli_fname, library_path))
        *library_path = '\0';
}

bool process_absolute_path(char *absolute, size_t size, const char *path)
{
    const char *start = *path == '/' ? "" : start_folder;
    bool at_root = !*start || strcmp(start, "/") == 0;

    return snprintf(absolute, size, "%s%s%s", start, at_root ? "" : "/", path) < (int)size;
}

const char *process_library_path(void)
{
    return library_path;
}

static void read_rank(void)
{
    rank = launcher_rank();
}

struct launcher_rank process_rank(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, read_rank);
    return rank;
}

static bool is_helper_thread(int tasks, const char *id)
{
    char path[NAME_MAX + sizeof "/comm"];
    char name[16] = "";

    snprintf(path, sizeof path, "%s/comm", id);
    int file = openat(tasks, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true; /* It has ended. */
    bool named = read(file, name, sizeof name - 1) > 0;
    close(file);
    return named && (strncmp(name, "cuda-EvtHandlr", 14) == 0 || strncmp(name, "cuda0", 5) == 0 ||
                     strncmp(name, HELPER_NAME, strlen(HELPER_NAME)) == 0);
}

bool process_is_single_threaded(void)
{
    DIR *tasks = opendir("/proc/self/task");
    bool alone = tasks != NULL;

    for (const struct dirent *task; alone && (task = readdir(tasks));)
        if (task->d_name[0] != '.' && strtol(task->d_name, NULL, 10) != syscall(SYS_gettid))
            alone = is_helper_thread(dirfd(tasks), task->d_name);
    if (tasks)
        closedir(tasks);
    return alone;
}

bool process_is_python(void)
{
    return dlsym_quiet(RTLD_DEFAULT, "Py_IsInitialized") != NULL;
}

struct thread_name process_name_helpers(void)
{
    struct thread_name before = {""};

    prctl(PR_GET_NAME, before.text);
    prctl(PR_SET_NAME, HELPER_NAME);
    return before;
}

void process_restore_name(struct thread_name name)
{
    prctl(PR_SET_NAME, name.text);
}

bool process_on_helper_thread(void)
{
    struct thread_name name = {""};

    prctl(PR_GET_NAME, name.text);
    return strcmp(name.text, HELPER_NAME) == 0;
}

bool process_start_helper(pthread_t *thread, void *(*work)(void *))
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked;
    sigset_t before;

    sigfillset(&blocked);
    /* A blocked fault ends the process at once, and its crash handler never runs. */
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    struct thread_name name = process_name_helpers();
    bool started = pthread_create(thread, NULL, work, NULL) == 0;
    process_restore_name(name);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}
