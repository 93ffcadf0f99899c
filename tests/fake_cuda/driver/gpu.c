#include "tests/fake_cuda/driver/gpu.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    EXIT_TRAPPED = 97
};

_Atomic(const struct tool *) gpu_tool, gpu_only_tool;
atomic_uint gpu_finalizations;
atomic_uint gpu_slow_loads;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct kernel *kernels;
static atomic_bool usable;
static _Atomic uint64_t copying_until_ns;

void gpu_lock(void)
{
    pthread_mutex_lock(&lock);
}

void gpu_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

uint64_t gpu_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void *gpu_allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);

    if (!memory)
        gpu_trap("out of memory");
    return memory;
}

long gpu_setting(const char *variable, long otherwise)
{
    const char *value = getenv(variable);

    return value ? strtol(value, NULL, 10) : otherwise;
}

void gpu_trap(const char *what)
{
    fprintf(stderr, "stand-in trap: %s\n", what);
    _exit(EXIT_TRAPPED);
}

void gpu_hang(const char *what)
{
    while (gpu_setting("FAKE_CUDA_HANGS", 0))
        pause();
    gpu_trap(what);
}

static void forked(void)
{
    usable = false;
}

void gpu_be_slow(unsigned milliseconds)
{
    long setting = gpu_setting("FAKE_CUDA_SLOW_START", 0);

    if (setting)
        usleep(1000 * milliseconds);
    if (gpu_setting("FAKE_CUDA_SLOW_START", 0) != setting)
        gpu_trap("the environment changed during a call that reads it");
}

void gpu_block_in_copy(void)
{
    if (!gpu_setting("FAKE_CUDA_SLOW_COPIES", 0))
        return;
    copying_until_ns = UINT64_MAX;
    usleep(3000);
    copying_until_ns = gpu_now_ns() + 500000;
}

void gpu_await_pause_in_copies(void)
{
    while (gpu_now_ns() < copying_until_ns)
        usleep(50);
}

void gpu_start(void)
{
    if (!atomic_exchange(&usable, true))
        pthread_atfork(NULL, NULL, forked);
}

bool gpu_is_usable(void)
{
    return usable;
}

struct kernel *kernel_named(const char *name)
{
    struct kernel *kernel;

    HASH_FIND_STR(kernels, name, kernel);
    if (kernel || !behaviour_named(name))
        return kernel;
    kernel = gpu_allocate(sizeof *kernel);
    kernel->name = strdup(name);
    kernel->behaviour = behaviour_named(name);
    HASH_ADD_STR(kernels, name, kernel);
    return kernel;
}

/* One line for each kernel that ran, in a file of this process's in FAKE_CUDA_TRUTH. */
__attribute__((destructor)) static void write_truth(void)
{
    const char *folder = getenv("FAKE_CUDA_TRUTH");
    char path[PATH_MAX];

    if (!atomic_exchange(&usable, false) || !folder)
        return;
    snprintf(path, sizeof path, "%s/%d", folder, getpid());
    FILE *file = fopen(path, "w");
    if (!file)
        return;
    gpu_lock();
    for (const struct kernel *kernel = kernels; kernel; kernel = kernel->hh.next)
        if (kernel->launches)
            fprintf(file, "%s %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", kernel->name,
                    kernel->launches, kernel->under_counters, kernel->replays, kernel->total_ns);
    gpu_unlock();
    fclose(file);
}
