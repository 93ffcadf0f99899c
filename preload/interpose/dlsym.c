/*
 * The CUDA runtime and most frameworks reach the driver through dlsym, so the recorder has its own.
 */
#include "preload/interpose/interpose.h"
#include "preload/interpose/objects.h"

#if defined(__x86_64__)
#define DLSYM_BODY                                                                                 \
    "endbr64\n"                                                                                    \
    "push %rdi\n .cfi_adjust_cfa_offset 8\n"                                                       \
    "push %rsi\n .cfi_adjust_cfa_offset 8\n"                                                       \
    "push %rsi\n .cfi_adjust_cfa_offset 8\n"                                                       \
    "call dlsym_choose\n"                                                                          \
    "pop %rsi\n .cfi_adjust_cfa_offset -8\n"                                                       \
    "pop %rsi\n .cfi_adjust_cfa_offset -8\n"                                                       \
    "pop %rdi\n .cfi_adjust_cfa_offset -8\n"                                                       \
    "jmp *%rax\n"
#elif defined(__aarch64__)
#define DLSYM_BODY                                                                                 \
    "hint 34\n" /* bti c */                                                                        \
    "stp x29, x30, [sp, -32]!\n .cfi_adjust_cfa_offset 32\n .cfi_rel_offset x30, 8\n"              \
    "stp x0, x1, [sp, 16]\n"                                                                       \
    "bl dlsym_choose\n"                                                                            \
    "mov x16, x0\n"                                                                                \
    "ldp x0, x1, [sp, 16]\n"                                                                       \
    "ldp x29, x30, [sp], 32\n .cfi_adjust_cfa_offset -32\n .cfi_restore x30\n"                     \
    "br x16\n"
#else
#error "dlsym needs an entry point for this processor"
#endif

/*
 * glibc takes the meaning of RTLD_NEXT and RTLD_DEFAULT from the return address. Only a jump keeps
 * that the caller's, and C cannot promise a jump.
 */
__asm__(".pushsection .text\n .globl dlsym\n .type dlsym, %function\n .balign 16\n"
        "dlsym:\n .cfi_startproc\n" DLSYM_BODY ".cfi_endproc\n .size dlsym, . - dlsym\n"
        ".popsection\n");

/* Another preloaded library may have a dlsym too. */
UNINSTRUMENTED static dlsym_function *next_dlsym(void)
{
    static _Atomic(dlsym_function *) function;

    if (!function)
        function = (dlsym_function *)dlsym_of_loader()(RTLD_NEXT, "dlsym");
    return function;
}

static void *find_in_library(void *handle, const char *symbol)
{
    void *found = next_dlsym()(handle, symbol);

    /* A client may look one up from inside a callback, on any thread. */
    return found && is_cuptis(symbol) && recorder_is_attached()
               ? client_choose_function(recorder.visit, symbol, found)
               : found;
}

static void *dlsym_routed(void *handle, const char *symbol)
{
    struct route *route = route_by_symbol(symbol);

    if (handle != RTLD_DEFAULT && handle != dlopen(NULL, RTLD_LAZY))
        return route_offer(symbol, find_in_library(handle, symbol));
    /* A program that probes for CUDA must not take the recorder's exports for the real thing. */
    void *found = next_dlsym()(handle, symbol);
    if (!dladdr_same_library(found, (void *)dlsym_routed) ||
        (route ? route_next(route, NULL) : route_find_next(symbol)))
        return found;
    void *volatile nothing = dlsym_of_loader()(RTLD_NEXT, symbol); /* Sets dlerror(). */
    return nothing;
}

static void *dlsym_library(void *handle, const char *symbol)
{
    return library_offer(symbol, next_dlsym()(handle, symbol));
}

/* RTLD_DEFAULT searches the caller's own libraries too, which the recorder cannot do for it. */
static bool is_same_for_all(void *handle, const char *symbol)
{
    return handle != RTLD_DEFAULT ||
           (objects_definitions(symbol, NULL, 0) == 1 && dlsym_quiet(RTLD_NEXT, symbol));
}

dlsym_function *dlsym_choose(void *handle, const char *symbol);

/* A newer driver has functions that the recorder does not export. */
UNINSTRUMENTED __attribute__((used)) dlsym_function *dlsym_choose(void *handle, const char *symbol)
{
    if (handle == RTLD_NEXT || !symbol ||
        !((symbol[0] == 'c' && symbol[1] == 'u') || (symbol[0] == 'n' && symbol[1] == 'c')))
        return next_dlsym();
    if (library_knows(symbol))
        return is_same_for_all(handle, symbol) ? dlsym_library : next_dlsym();

    bool ours =
        symbol[0] == 'c' &&
        (route_by_symbol(symbol) || passing_exports(symbol) ||
         (handle != RTLD_DEFAULT && ((symbol[2] >= 'A' && symbol[2] <= 'Z') || is_cuptis(symbol))));

    return ours ? dlsym_routed : next_dlsym();
}
