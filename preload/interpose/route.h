/*
 * An interposed function can be reached in two ways: by its exported symbol, or by a pointer that
 * dlsym or cuGetProcAddress handed out. Each way has its own entry, which calls what the program
 * would have reached that way without the recorder; both share one body.
 */
#ifndef ROOFPROBE_ROUTE_H
#define ROOFPROBE_ROUTE_H

#include "preload/gate/calls.h"
#include "preload/host/driver.h"

struct route {
    const char *symbol;
    int version; /* The cuGetProcAddress version of this signature; 0 for CUPTI's functions. */
    bool per_thread;
    void *exported;
    void *routed;
    _Atomic(void *) next;   /* Behind the exported symbol. */
    _Atomic(void *) direct; /* Behind the pointer. */
};

/* What a body gets before the function's own arguments. */
struct call {
    void *function;
    bool per_thread; /* Stream 0 is the calling thread's own. */
};

static inline CUstream call_stream(struct call call, CUstream stream)
{
    return stream || !call.per_thread ? stream : CU_STREAM_PER_THREAD;
}

/* Above 0 while this thread is in the recorder, whose nested calls pass straight through. */
extern THREAD_LOCAL int recorder_depth;

struct route *route_by_symbol(const char *symbol);

/* The driver function of this name that the recorder's export hides, or NULL. */
void *route_find_next(const char *symbol);

/* What the exported symbol hides from the code at caller, or NULL. */
void *route_next(struct route *route, const void *caller);

/* What dlsym should return in place of the function it found for this symbol. */
void *route_offer(const char *symbol, void *function);

/* What cuGetProcAddress should return in place of the function it found for this name. */
void *route_offer_named(const char *name, void *function, PFN_cuGetProcAddress_v12000 look_up);

#define SPREAD(...) __VA_ARGS__

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists.
#define INTERPOSE_AS(result, missing, id, text, since, ptsz, body, parameters, arguments)          \
    EXPORTED result exported_##id parameters __asm__(text);                                        \
    static result routed_##id parameters;                                                          \
    static result local_##id parameters __attribute__((alias(text)));                              \
    static struct route route_##id = {text, since, ptsz, (void *)local_##id, (void *)routed_##id,  \
                                      NULL, NULL};                                                 \
    __attribute__((used, section("roofprobe_routes"))) static struct route *const entry_##id =     \
        &route_##id;                                                                               \
    result exported_##id parameters                                                                \
    {                                                                                              \
        void *next = PEEK(route_##id.next);                                                        \
        if (!next)                                                                                 \
            next = route_next(&route_##id, __builtin_return_address(0));                           \
        struct caller *self = (since) ? calls_enter() : NULL;                                      \
        result returned = next ? body((struct call){next, ptsz} SPREAD arguments) : missing;       \
        calls_leave(self);                                                                         \
        return returned;                                                                           \
    }                                                                                              \
    static result routed_##id parameters                                                           \
    {                                                                                              \
        struct caller *self = (since) ? calls_enter() : NULL;                                      \
        result returned = body((struct call){PEEK(route_##id.direct), ptsz} SPREAD arguments);     \
        calls_leave(self);                                                                         \
        return returned;                                                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* The argument list starts with a comma, unless it is empty: (, function, stream). */
#define INTERPOSE(symbol, since, body, parameters, arguments)                                      \
    INTERPOSE_AS(CUresult, CUDA_ERROR_NOT_INITIALIZED, hook_##symbol, #symbol, since, false, body, \
                 parameters, arguments)

/* Also the form for programs built with per-thread default streams. */
#define INTERPOSE_STREAMED(symbol, since, body, parameters, arguments)                             \
    INTERPOSE_AS(CUresult, CUDA_ERROR_NOT_INITIALIZED, hook_##symbol, #symbol, since, false, body, \
                 parameters, arguments)                                                            \
    INTERPOSE_AS(CUresult, CUDA_ERROR_NOT_INITIALIZED, ptsz_##symbol, #symbol "_ptsz",             \
                 (since) < 7000 ? 7000 : (since), true, body, parameters, arguments)

#endif
