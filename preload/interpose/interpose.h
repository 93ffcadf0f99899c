/*
 * An interposed function can be reached in two ways: by its exported symbol, or by a pointer that
 * dlsym or cuGetProcAddress handed out. Each way has its own entry, which calls what the program
 * would have reached that way without the recorder; both share one body.
 */
#ifndef ROOFPROBE_INTERPOSE_H
#define ROOFPROBE_INTERPOSE_H

#include "preload/recorder/recorder.h"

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

static inline bool is_cuptis(const char *symbol)
{
    return strncmp(symbol, "cupti", strlen("cupti")) == 0;
}

struct route *route_by_symbol(const char *symbol);

/* The driver function of this name that the recorder's export hides, or NULL. */
void *route_find_next(const char *symbol);

/* What the exported symbol hides from the code at caller, or NULL. */
void *route_next(struct route *route, const void *caller);

/* What dlsym should return in place of the function it found for this symbol. */
void *route_offer(const char *symbol, void *function);

/* What cuGetProcAddress should return in place of the function it found for this name. */
void *route_offer_named(const char *name, void *function, PFN_cuGetProcAddress_v12000 look_up);

/*
 * The driver functions that have no interposer of their own only pass the gate. Each gets a
 * numbered entry of a few instructions: an exported one if the Toolkit's driver library has its
 * name, and another when the program looks up its address.
 */
bool passing_exports(const char *symbol);
void *passing_entry(void *function);

/* Makes the file at caller take all that it imports from CUPTI from the one with this function. */
void imports_bind_cupti(const void *caller, const void *function);

/* Whether this is a function of cuBLAS, cuDNN or NCCL that the recorder can describe. */
bool library_knows(const char *symbol);

/* What a caller should get in place of the function that it found for such a symbol. */
void *library_offer(const char *symbol, void *function);

/* An entry passes its number as an eighth floating-point argument, which no such function has. */
#if defined(__x86_64__)
#define ENTRY_JUMP "endbr64\n mov $.Lnumber, %eax\n movq %rax, %xmm7\n jmp "
#else
#define ENTRY_JUMP "hint 34\n mov x16, .Lnumber\n fmov d7, x16\n b "
#endif
#define ENTRY_BYTES 32
#define TEXT(number) #number
#define NUMBER(macro) TEXT(macro)
#define ALIGN_ENTRY ".balign " NUMBER(ENTRY_BYTES) "\n"
#define FIRST_ENTRY(label) ".pushsection .text\n .set .Lnumber, 0\n" ALIGN_ENTRY label ":\n"
#define NEXT_ENTRY(body) ENTRY_JUMP body "\n" ALIGN_ENTRY ".set .Lnumber, .Lnumber + 1\n"

static inline size_t entry_number(double argument)
{
    size_t number;

    memcpy(&number, &argument, sizeof number);
    return number;
}

#define SPREAD(...) __VA_ARGS__
#define DROP_FIRST(first, ...) __VA_ARGS__
#define NOTHING ((void)0)

/* Inlining all that an interposer calls takes a good part off the cost of a counted launch. */
#define FLATTENED __attribute__((flatten))

/* More words than any driver function takes. Those that a caller did not pass do no harm. */
#define EIGHT(type, p)                                                                             \
    type p##0, type p##1, type p##2, type p##3, type p##4, type p##5, type p##6, type p##7
#define WORDS(type) EIGHT(type, a), EIGHT(type, b)

/* In place of the parameters and arguments of a function, where none of them is read. */
#define UNREAD (WORDS(uintptr_t)), (, WORDS())

/* Runs a statement as the recorder, if the call is the program's own. */
#define AS_RECORDER(statement)                                                                     \
    do {                                                                                           \
        if (recorder_depth || !recorder_is_attached())                                             \
            break;                                                                                 \
        KEEP_ERRNO;                                                                                \
        recorder_depth++;                                                                          \
        statement;                                                                                 \
        recorder_depth--;                                                                          \
    } while (0)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists.
#define INTERPOSE_AS(result, missing, id, text, since, ptsz, presence, body, parameters,           \
                     arguments)                                                                    \
    EXPORTED result exported_##id parameters __asm__(text);                                        \
    static result routed_##id parameters;                                                          \
    static result local_##id parameters __attribute__((alias(text)));                              \
    static struct route route_##id = {text, since, ptsz, (void *)local_##id, (void *)routed_##id,  \
                                      NULL, NULL};                                                 \
    __attribute__((used, section("roofprobe_routes"))) static struct route *const entry_##id =     \
        &route_##id;                                                                               \
    FLATTENED result exported_##id parameters                                                      \
    {                                                                                              \
        void *next = PEEK(route_##id.next);                                                        \
        if (!next)                                                                                 \
            next = route_next(&route_##id, __builtin_return_address(0));                           \
        struct caller *self = (presence) ? gate_enter(presence) : NULL;                            \
        result returned = next ? body((struct call){next, ptsz} SPREAD arguments) : missing;       \
        gate_leave(self);                                                                          \
        return returned;                                                                           \
    }                                                                                              \
    FLATTENED static result routed_##id parameters                                                 \
    {                                                                                              \
        struct caller *self = (presence) ? gate_enter(presence) : NULL;                            \
        result returned = body((struct call){PEEK(route_##id.direct), ptsz} SPREAD arguments);     \
        gate_leave(self);                                                                          \
        return returned;                                                                           \
    }

#define DRIVER_AS(...) INTERPOSE_AS(CUresult, CUDA_ERROR_NOT_INITIALIZED, __VA_ARGS__)

#define WATCH_AS(id, text, since, ptsz, parameters, arguments, before, after)                      \
    static CUresult watch_##id(struct call call, SPREAD parameters)                                \
    {                                                                                              \
        AS_RECORDER(before);                                                                       \
        CUresult result = ((CUresult(*) parameters)call.function)(DROP_FIRST arguments);           \
        if (result == CUDA_SUCCESS)                                                                \
            AS_RECORDER(after);                                                                    \
        return result;                                                                             \
    }                                                                                              \
    DRIVER_AS(id, text, since, ptsz, INSIDE_CALL, watch_##id, parameters, arguments)
// NOLINTEND(bugprone-macro-parentheses)

/*
 * INTERPOSE(symbol, since, presence, body, (parameters), (, arguments)) calls the body in place of
 * the function. WATCH(symbol, since, (parameters), (, arguments), before, after) runs a statement
 * before it, and one after it has succeeded. The streamed forms add the function for per-thread
 * default streams. Each pastes the symbol itself: passed on, cuda.h would make it the newest
 * version.
 */
#define PER_THREAD(since) ((since) < 7000 ? 7000 : (since))
#define INTERPOSE(symbol, since, ...) DRIVER_AS(hook_##symbol, #symbol, since, false, __VA_ARGS__)
#define WATCH(symbol, since, ...) WATCH_AS(hook_##symbol, #symbol, since, false, __VA_ARGS__)
#define INTERPOSE_STREAMED(symbol, since, ...)                                                     \
    DRIVER_AS(hook_##symbol, #symbol, since, false, __VA_ARGS__)                                   \
    DRIVER_AS(ptsz_##symbol, #symbol "_ptsz", PER_THREAD(since), true, __VA_ARGS__)
#define WATCH_STREAMED(symbol, since, ...)                                                         \
    WATCH_AS(hook_##symbol, #symbol, since, false, __VA_ARGS__)                                    \
    WATCH_AS(ptsz_##symbol, #symbol "_ptsz", PER_THREAD(since), true, __VA_ARGS__)

#endif
