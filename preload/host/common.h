#ifndef ROOFPROBE_COMMON_H
#define ROOFPROBE_COMMON_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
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

#endif
