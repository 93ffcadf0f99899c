/* Processes that end badly, fork, or exec. */
#include "tests/scenarios/programs/scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

enum {
    ROUNDS = 20
};

static struct gpu gpu;

static void work(const char *name)
{
    gpu = gpu_open(0);
    launch_many(gpu, name, ROUNDS, LARGE);
    gpu_finish(gpu);
    fflush(stdout);
}

/* exit|_exit|abort|SIGNAL */
static void end(const char *how)
{
    if (strcmp(how, "exit") == 0)
        exit(3);
    if (strcmp(how, "_exit") == 0)
        _exit(4);
    if (strcmp(how, "abort") == 0)
        abort();
    raise(number(how));
}

/* HOW: the second kernel is launched once, right before. */
SCENARIO(end_at_once)
{
    work("increment");
    launch_many(gpu, "triple", 1, LARGE);
    end(arguments[0]);
}

/* HOW */
SCENARIO(end_when_told)
{
    work("increment");
    work("triple");
    meet_test();
    end(arguments[0]);
}

/* Prints where the fault shows, which must be where it would without the recorder. */
SCENARIO(kernel_fault)
{
    work("increment");
    launch_many(gpu, "out_of_bounds", 1, LARGE);
    printf("synchronizing gave %d\n", cuCtxSynchronize());
    exit(5);
}

static void wait_for(pid_t child)
{
    int status;

    CHECK(waitpid(child, &status, 0) != child);
    printf("child's status %d\n", status);
    fflush(stdout);
}

/* The children leave by exit(), as a data loader's workers do, while a sample is under way. */
SCENARIO(fork_after_cuda)
{
    gpu = gpu_open(0);
    for (int round = 0; round < ROUNDS; round++) {
        launch_many(gpu, "increment", 1, LARGE);
        pid_t child = fork();
        if (child == 0)
            exit(0);
        wait_for(child);
    }
    gpu_finish(gpu);
}

/* Eight workers run side by side, and each launches a number of its own. */
SCENARIO(fork_workers)
{
    pid_t children[8];

    for (int i = 0; i < 8; i++) {
        if ((children[i] = fork()) == 0) {
            launch_many(gpu_open(0), "increment", ROUNDS + i, LARGE);
            exit(cuCtxSynchronize() != CUDA_SUCCESS);
        }
    }
    for (int i = 0; i < 8; i++)
        wait_for(children[i]);
}

SCENARIO(exec)
{
    work("increment");
    meet_test();
    execl("/proc/self/exe", "scenario", "repeat", "triple", "7", "25000000", NULL);
}

static void launch_while_exiting(void)
{
    launch_many(gpu, "triple", 3, LARGE);
    gpu_finish(gpu);
}

SCENARIO(launch_in_exit_handler)
{
    atexit(launch_while_exiting);
    work("increment");
}

SCENARIO(change_folder)
{
    CHECK(chdir(arguments[0]));
    work("increment");
}

/* HOW WHEN: the file "data" becomes descriptor 2, by close or by dup2, before or after CUDA starts.
 */
SCENARIO(data_on_descriptor_2)
{
    if (strcmp(arguments[1], "after") == 0)
        work("increment");
    if (strcmp(arguments[0], "close") == 0)
        close(STDERR_FILENO);

    int file = open("data", O_WRONLY | O_CREAT | O_APPEND, 0666);
    CHECK(dup2(file, STDERR_FILENO) != STDERR_FILENO);
    CHECK(write(file, "data\n", 5) != 5);
    work("triple");
}

/* Descriptor 2 is another file while CUDA starts, as under a test runner that captures output. */
SCENARIO(stderr_put_back)
{
    int saved = dup(STDERR_FILENO);

    CHECK(dup2(open("data", O_WRONLY | O_CREAT, 0666), STDERR_FILENO) != STDERR_FILENO);
    work("increment");
    CHECK(dup2(saved, STDERR_FILENO) != STDERR_FILENO);
}

SCENARIO(no_descriptor_left)
{
    work("increment");
    while (dup(STDOUT_FILENO) >= 0)
        continue;
}

static void *write_to_closed_descriptors(void *unused)
{
    for (int i = 0;; i++)
        if (write(i % 3, "noise", 5) >= 0)
            _exit(9);
    return unused;
}

/* One thread goes on printing after 0 to 2 were closed, while the profile is saved many times. */
SCENARIO(print_to_closed_descriptors)
{
    pthread_t thread;

    gpu = gpu_open(0);
    for (int i = 0; i <= STDERR_FILENO; i++)
        close(i);
    CHECK(pthread_create(&thread, NULL, write_to_closed_descriptors, NULL));
    for (int i = 0; i < ROUNDS; i++) {
        launch_many(gpu, "increment", 1, LARGE);
        sleep_ms(20);
    }
}

/* As setproctitle() does, it writes its title, the first argument, over its own name. */
SCENARIO(set_title)
{
    memmove(program_invocation_name, arguments[0], strlen(arguments[0]) + 1);
    work("increment");
}

static void complain(int signal_number)
{
    _exit(128 + signal_number);
}

/* What a careless library would change in its host. */
SCENARIO(host_state)
{
    sigset_t blocked;

    signal(SIGCHLD, complain);
    work("increment");
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    printf("random %ld, no signal blocked %d\n", random(), sigisemptyset(&blocked));
    for (int i = 1; i < SIGSYS; i++) {
        struct sigaction action;
        if (sigaction(i, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            printf("signal %d is handled\n", i);
    }
    for (char **entry = environ; *entry; entry++)
        if (strstr(*entry, "CUDA_INJECTION") || strstr(*entry, "NVTX"))
            puts(*entry);
}

/* In a job, rank R launches 10 (R + 1) kernels on the device that the argument or the rank names.
 */
SCENARIO(rank)
{
    const char *variable = getenv(arguments[0]);
    int rank = variable ? number(variable) : 0;

    gpu = gpu_open(arguments[1] ? number(arguments[1]) : rank);
    launch_many(gpu, "increment", 10 * (rank + 1), LARGE);
    CHECK(cuCtxSynchronize());
}

/* Wants the counters all the time. Arguments: milliseconds to wait first, and the shapes to go
 * through. */
SCENARIO(ever_new_shapes)
{
    sleep_ms(number(arguments[0]));
    gpu = gpu_open(0);
    CUfunction increment = gpu_kernel(gpu, "increment");
    for (unsigned grid = 1; grid <= (unsigned)number(arguments[1]); grid++) {
        launch_grid(increment, grid, gpu.data, SMALL, 1);
        sleep_ms(50);
    }
}

static void *launch_for_ever(void *started)
{
    struct gpu own = gpu_open(0);

    launch_many(own, "triple", 1, LARGE);
    pthread_barrier_wait(started);
    launch_many(own, "triple", INT_MAX, LARGE);
    return NULL;
}

SCENARIO(exit_while_threads_launch)
{
    static pthread_barrier_t started;
    pthread_t thread;

    work("increment");
    pthread_barrier_init(&started, NULL, 3);
    for (int i = 0; i < 2; i++)
        CHECK(pthread_create(&thread, NULL, launch_for_ever, &started));
    pthread_barrier_wait(&started);
}

/* A slow copy sleeps, so the thread is cancelled in the middle of it. */
static void *begin_a_copy(void *unused)
{
    int value = 0;

    CHECK(cuCtxSetCurrent(gpu.context));
    pthread_cancel(pthread_self());
    CHECK(cuMemcpyAsync((CUdeviceptr)gpu.data, (CUdeviceptr)&value, sizeof value, NULL));
    return unused;
}

/* The last flush waits for a copy that never ends. */
SCENARIO(exit_during_a_copy)
{
    pthread_t thread;

    work("increment");
    CHECK(pthread_create(&thread, NULL, begin_a_copy, NULL));
    CHECK(pthread_join(thread, NULL));
}
