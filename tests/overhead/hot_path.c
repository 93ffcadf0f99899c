/* Counts each thread's locks and allocations, by standing in front of the C library's. */
#include "tests/overhead/steady_launches.h"

#include <dlfcn.h>
#include <pthread.h>

static _Thread_local unsigned long locks;
static _Thread_local unsigned long allocations;

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
#define COUNTED(tally, result, name, parameters, arguments)                                        \
    result name parameters                                                                         \
    {                                                                                              \
        static _Atomic(__typeof__(name) *) next;                                                   \
                                                                                                   \
        if (!next)                                                                                 \
            next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                    \
        tally++;                                                                                   \
        return next arguments;                                                                     \
    }

COUNTED(allocations, void *, malloc, (size_t size), (size))
COUNTED(allocations, void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(allocations, void *, realloc, (void *memory, size_t size), (memory, size))
COUNTED(locks, int, pthread_mutex_lock, (pthread_mutex_t * lock), (lock))
COUNTED(locks, int, pthread_mutex_trylock, (pthread_mutex_t * lock), (lock))
COUNTED(locks, int, pthread_rwlock_rdlock, (pthread_rwlock_t * lock), (lock))
COUNTED(locks, int, pthread_spin_lock, (pthread_spinlock_t * lock), (lock))
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)

static void count(void)
{
    unsigned long warm_locks = locks;
    unsigned long warm_allocations = allocations;

    steady_launch(50000);
    printf("%lu %lu %lu %lu\n", warm_locks, warm_allocations, locks - warm_locks,
           allocations - warm_allocations);
}

/* THREADS direct|graph */
SCENARIO(hot_path)
{
    steady_run(number(arguments[0]), strcmp(arguments[1], "graph") == 0, count);
}
