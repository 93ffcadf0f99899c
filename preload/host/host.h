/* What every room needs of the process that the recorder lives in. */
#ifndef ROOFPROBE_HOST_H
#define ROOFPROBE_HOST_H

#include "preload/format/profile_format.h"
#include "preload/shared/launcher.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <regex.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* uthash then leaves an element out when memory is short, instead of ending the program. */
#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* After HASH_ADD: the element, or NULL with the element freed if it was left out. */
#define HASH_KEEP(element) ((element)->hh.tbl ? (element) : (free(element), NULL))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
/* Keeps a slow path out of the interposers, which inline all else. */
#define SELDOM __attribute__((noinline, cold))
#define EXPORTED __attribute__((visibility("default")))

/* A preloaded library has static thread-local storage, which needs no call to reach. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Sanitizer runtimes call dlsym and getenv before they can serve instrumented code. */
#define UNINSTRUMENTED __attribute__((no_sanitize("thread", "address")))

/* For values that other threads may see late. */
#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define POKE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static inline uint64_t hash_text(const char *text)
{
    uint64_t hash = 0;

    while (*text)
        hash = hash_mix(hash, (unsigned char)*text++);
    return hash;
}

/* In [0, 1). The recorder keeps its own state, so the host's rand() sequence stays as it is. */
static inline double random_fraction(uint64_t *state)
{
    *state += UINT64_C(0x632be59bd9b4e019);
    return (double)(hash_mix(hash_mix(0, *state), 1) >> 11) / (double)(UINT64_C(1) << 53);
}

#define MICROSECONDS UINT64_C(1000)
#define MILLISECONDS UINT64_C(1000000)
#define SECONDS UINT64_C(1000000000)

static inline uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * SECONDS + (uint64_t)time.tv_nsec;
}

static inline uint64_t clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

static inline struct timespec clock_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / SECONDS), (long)(ns % SECONDS)};
}

static inline bool clock_lock_within(pthread_mutex_t *mutex, uint64_t patience_ns)
{
    const struct timespec deadline = clock_timespec(clock_read_ns(CLOCK_REALTIME) + patience_ns);

    return pthread_mutex_timedlock(mutex, &deadline) == 0;
}

static inline void clock_sleep(uint64_t ns)
{
    const struct timespec time = clock_timespec(ns);

    nanosleep(&time, NULL);
}

static inline void errno_restore(const int *saved)
{
    errno = *saved;
}

/* The program finds errno as it was before this block. */
#define KEEP_ERRNO const int saved_errno __attribute__((cleanup(errno_restore), unused)) = errno

static inline void mutex_release(pthread_mutex_t *const *mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* Holds the mutex to the end of the block. */
#define LOCKED(mutex)                                                                              \
    pthread_mutex_t *const held __attribute__((cleanup(mutex_release), unused)) = &(mutex);        \
    pthread_mutex_lock(held)

/* The ROOFPROBE_* variables, read once, when the process first uses CUDA. */
struct config {
    enum profile_mode mode;
    const char *output;
    const char *label;
    const char *run_id;
    const char *cupti;
    const char *calibration; /* NULL without a home folder. */
    regex_t *kernels;        /* NULL: every kernel. */
    regex_t *skip;
    regex_t *trust;
    bool quiet;
    bool whole_command;
    bool cold_cache;
    bool time_all;
    bool start_by_api;
    bool launches_block; /* CUDA_LAUNCH_BLOCKING */
    bool loads_eagerly;  /* The driver loads code while it makes a context. */
    double delay_seconds;
    double overhead_percent;
    double replay_budget_seconds; /* Negative: the policy chooses. */
    double watchdog_seconds;
};

extern struct config config;

/* Warns once for each bad or unknown variable, and keeps its default. */
void config_load(void);

/* Like a loop of write(), but a closed pipe or a file-size limit raises no signal. */
bool write_quietly(int descriptor, const void *bytes, size_t count);

/* One line on the stderr that the process started with, with control characters replaced. */
void message_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The one warning that a process gets when it loses counters or times; detail may be NULL. */
void message_degraded(enum reason reason, const char *detail);

/*
 * Descriptors 0 to 2 are the program's. It may have closed them, or have put a file of its own
 * there, so the recorder neither takes them nor trusts them.
 */

/* Notes which file standard error is, before the program can change that. */
void descriptors_note_start(void);

/* A descriptor of standard error, or -1 if descriptor 2 is no longer that file. */
int descriptors_take_stderr(void);
void descriptors_release_stderr(int descriptor);

/* These give close-on-exec descriptors above 2, or return -1 with errno set. */
int descriptors_open(const char *path, int flags, mode_t mode);
int descriptors_pipe(int ends[2]);
int descriptors_socket(void); /* For local datagrams. It never blocks. */

/* Above 0 while this thread is in the recorder, whose nested calls pass straight through. */
extern THREAD_LOCAL int recorder_depth;

/* If set, what getenv() reads on this thread. The program's setenv() can free the real array. */
extern THREAD_LOCAL char **thread_environment;
char **process_copy_environment(void);

/* Notes what the program may change later: its stderr, its working folder, the library's path. */
void process_note_start(void);
const char *process_library_path(void);

/* A relative path counts from the folder at the start. False if the result does not fit. */
bool process_absolute_path(char *absolute, size_t size, const char *path);

/* As at the first call, since the worker must not read variables while the program sets some. */
struct launcher_rank process_rank(void);

/* Whether the program has one thread, leaving out the driver's and the recorder's. */
bool process_is_single_threaded(void);

bool process_is_python(void);

/* Threads inherit their creator's name. Between these calls they get the recorder's. */
struct thread_name {
    char text[16];
};

struct thread_name process_name_helpers(void);
void process_restore_name(struct thread_name name);
bool process_on_helper_thread(void);

/* A detached thread with the recorder's name that takes no signal but those of faults. */
bool process_start_helper(void *(*work)(void *));

/*
 * The command as the process was started, for the caller to free, or NULL. Any argument may be a
 * secret, so unless the whole is wanted it has only the program, and its script or module.
 */
char *command_line_describe(bool is_whole);

/* The loader's own dlsym, beneath the recorder's. RTLD_NEXT means "after the recorder". */
typedef void *dlsym_function(void *handle, const char *symbol);
dlsym_function *dlsym_of_loader(void);

/* The same, but a miss leaves nothing behind for the program's dlerror(). */
void *dlsym_quiet(void *handle, const char *symbol);

/* The handle of a library that is already loaded, or NULL: by its name, or by the start of it. */
void *dlopen_loaded(const char *name);
void *dlopen_loaded_like(const char *prefix, const char **path);

/* Looks in the library that holds this address, and in those that it needs. */
void *dlsym_beside(const void *address, const char *symbol);

bool dladdr_same_library(const void *a, const void *b);

/*
 * The program or library that holds this address. It takes microseconds, unlike dladdr(). The
 * offset in that file is UINT64_MAX where the memory may have been written to.
 */
bool loader_file_of(const void *address, char path[PATH_MAX], uint64_t *offset);

#endif
