/* Processes that leave without running their destructors. */
#include "tests/scenarios/programs/scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

/* It prints what it was given. */
#define SHELL "sh", "-c", "echo \"$0 $1 $2 ${WHOSE:-inherited}\"; exit 6", "a", "", "b c"

static struct gpu gpu;

static void work(const char *name, int count)
{
    gpu = gpu_open(0);
    launch_many(gpu, name, count, LARGE);
    gpu_finish(gpu);
    fflush(stdout);
}

static void launch_three(void)
{
    work("triple", 3);
}

static void leave(const char *how)
{
    char *const *words = (char *const *)(const char *[]){SHELL, NULL};
    char *const variables[] = {(char *)"WHOSE=given", NULL};

    if (strcmp(how, "_exit") == 0)
        _exit(4);
    if (strcmp(how, "_Exit") == 0)
        _Exit(5);
    if (strcmp(how, "abort") == 0)
        abort();
    if (strcmp(how, "quick_exit") == 0)
        quick_exit(7);
    if (strcmp(how, "execl") == 0)
        execl("/bin/sh", SHELL, NULL);
    if (strcmp(how, "execlp") == 0)
        execlp("sh", SHELL, NULL);
    if (strcmp(how, "execle") == 0)
        execle("/bin/sh", SHELL, NULL, variables);
    if (strcmp(how, "execv") == 0)
        execv("/bin/sh", words);
    if (strcmp(how, "execvp") == 0)
        execvp("sh", words);
    if (strcmp(how, "execve") == 0)
        execve("/bin/sh", words, variables);
    if (strcmp(how, "execvpe") == 0)
        execvpe("sh", words, variables);
    if (strcmp(how, "fexecve") == 0)
        fexecve(open("/bin/sh", O_RDONLY), words, variables);
    if (strcmp(how, "execveat") == 0)
        execveat(open("/bin", O_PATH), "sh", words, variables, 0);
    CHECK(true);
}

/* FUNCTION: it is called right after the last launch. */
SCENARIO(leave_by)
{
    at_quick_exit(launch_three);
    work("increment", 20);
    leave(arguments[0]);
}

/* As Python searches the PATH, with one exec for each folder. */
SCENARIO(failed_execs)
{
    work("increment", 20);
    for (int i = 0; i < 100; i++)
        CHECK(execl("/absent", "absent", NULL) != -1 || errno != ENOENT);
    meet_test();
    launch_three();
    if (arguments[0])
        leave(arguments[0]);
}

/* FUNCTION: children of fork and of vfork call it, between their parent's launches. */
SCENARIO(children_leave_by)
{
    gpu = gpu_open(0);
    for (volatile int i = 0; i < 10; i++) {
        int status;
        launch_many(gpu, "increment", 2, LARGE);
        // NOLINTBEGIN(clang-analyzer-*vfork,clang-analyzer-unix.Vfork): programs do use it.
        pid_t child = i % 2 ? vfork() : fork();
        if (child == 0)
            leave(arguments[0]);
        // NOLINTEND(clang-analyzer-*vfork,clang-analyzer-unix.Vfork)
        CHECK(waitpid(child, &status, 0) != child);
        printf("child's status %d\n", status);
    }
    gpu_finish(gpu);
}

static void leave_at_signal(int signal_number)
{
    _exit(signal_number);
}

SCENARIO(leave_in_handler)
{
    signal(SIGTERM, leave_at_signal);
    work("increment", 20);
    raise(SIGTERM);
}

/* A request to cancel the thread is pending, and _exit is no cancellation point. */
SCENARIO(leave_while_cancelled)
{
    work("increment", 20);
    pthread_cancel(pthread_self());
    _exit(4);
}

/* After the first meeting come a new kernel, a new graph and a new device. */
SCENARIO(firsts_between_meetings)
{
    work("increment", 20);
    meet_test();
    work("triple", 20);
    launch_graph(instantiate(capture_line(gpu, 1, LARGE)), 5);
    gpu_finish(gpu);
    launch_many(gpu_open(1), "increment", 1, LARGE);
    CHECK(cuCtxSynchronize());
    meet_test();
}
