/*
 * Preloaded beside the recorder, it prints every thread's stack when the program crashes. A crash
 * from a race is too rare to repeat under a debugger, and its cause is often in another thread.
 */
#include <dirent.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    MAX_FRAMES = 48,
    PATIENCE_MS = 100 /* For a thread that blocks the signal. */
};

static atomic_int printed;

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): the process is lost already.
static void print_stack(const char *state)
{
    void *frames[MAX_FRAMES];
    char name[16] = "";
    char line[64];

    prctl(PR_GET_NAME, name);
    int length = snprintf(line, sizeof line, "thread %d (%s) %s:\n", gettid(), name, state);
    if (write(STDERR_FILENO, line, (size_t)length) == length)
        backtrace_symbols_fd(frames, backtrace(frames, MAX_FRAMES), STDERR_FILENO);
    printed++;
}

static void ask_thread(pid_t thread)
{
    int before = printed;

    if (thread <= 0 || thread == gettid() || tgkill(getpid(), thread, SIGSEGV) != 0)
        return;
    for (int waited_ms = 0; printed == before && waited_ms < PATIENCE_MS; waited_ms++)
        usleep(1000);
}

/* opendir() would allocate, and the heap may be what is broken. */
static void ask_other_threads(void)
{
    static _Alignas(struct dirent64) char entries[1 << 16];
    int tasks = open("/proc/self/task", O_RDONLY | O_DIRECTORY);
    ssize_t size = tasks < 0 ? 0 : getdents64(tasks, entries, sizeof entries);

    for (ssize_t at = 0; at < size;) {
        const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
        ask_thread((pid_t)strtol(entry->d_name, NULL, 10));
        at += entry->d_reclen;
    }
}

static void on_fault(int signal_number)
{
    static atomic_flag crashed = ATOMIC_FLAG_INIT;

    if (atomic_flag_test_and_set(&crashed)) {
        print_stack("was at");
        for (;;)
            pause();
    }
    print_stack("crashed at");
    ask_other_threads();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c)

__attribute__((constructor)) static void install(void)
{
    void *frame;

    backtrace(&frame, 1); /* The first call loads the unwinder. */
    signal(SIGSEGV, on_fault);
    signal(SIGBUS, on_fault);
}
