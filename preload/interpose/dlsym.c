/*
 * The CUDA runtime and most frameworks reach the driver through dlsym, so the recorder has its own.
 */
#include "preload/interpose/dlsym.h"

#include "preload/interpose/passing.h"
#include "preload/interpose/route.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

typedef void *dlsym_function(void *handle, const char *symbol);

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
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
#define FIRST_GLIBC "GLIBC_2.17"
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

UNINSTRUMENTED static dlsym_function *loader_dlsym(void)
{
    static _Atomic(dlsym_function *) function;

    if (!function)
        function = (dlsym_function *)dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    return function;
}

/* Another preloaded library may have a dlsym too. */
UNINSTRUMENTED static dlsym_function *next_dlsym(void)
{
    static _Atomic(dlsym_function *) function;

    if (!function)
        function = (dlsym_function *)loader_dlsym()(RTLD_NEXT, "dlsym");
    return function;
}

bool dladdr_same_library(const void *a, const void *b)
{
    Dl_info left;
    Dl_info right;

    return dladdr(a, &left) && dladdr(b, &right) && left.dli_fbase == right.dli_fbase;
}

static void *dlsym_routed(void *handle, const char *symbol)
{
    struct route *route = route_by_symbol(symbol);

    if (handle != RTLD_DEFAULT && handle != dlopen(NULL, RTLD_LAZY))
        return route_offer(symbol, next_dlsym()(handle, symbol));
    /* A program that probes for CUDA must not take the recorder's exports for the real thing. */
    void *found = next_dlsym()(handle, symbol);
    if (!dladdr_same_library(found, (void *)dlsym_routed) ||
        (route ? route_next(route, NULL) : route_find_next(symbol)))
        return found;
    void *volatile nothing = loader_dlsym()(RTLD_NEXT, symbol); /* Sets dlerror(). */
    return nothing;
}

dlsym_function *dlsym_choose(void *handle, const char *symbol);

/* A newer driver has functions that the recorder does not export. */
UNINSTRUMENTED __attribute__((used)) dlsym_function *dlsym_choose(void *handle, const char *symbol)
{
    bool ours = handle != RTLD_NEXT && symbol && symbol[0] == 'c' && symbol[1] == 'u' &&
                (route_by_symbol(symbol) || passing_exports(symbol) ||
                 (handle != RTLD_DEFAULT && symbol[2] >= 'A' && symbol[2] <= 'Z'));

    return ours ? dlsym_routed : next_dlsym();
}

void *dlsym_quiet(void *handle, const char *symbol)
{
    void *found = loader_dlsym()(handle, symbol);

    if (!found)
        dlerror();
    return found;
}

void *dlopen_loaded(const char *name)
{
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);

    if (!handle)
        dlerror();
    return handle;
}

struct search {
    const char *prefix;
    const char *path;
};

static int match_library(struct dl_phdr_info *library, size_t size, void *data)
{
    struct search *search = data;
    const char *slash = strrchr(library->dlpi_name, '/');

    (void)size;
    if (!slash || strncmp(slash + 1, search->prefix, strlen(search->prefix)) != 0)
        return 0;
    search->path = library->dlpi_name;
    return 1;
}

void *dlopen_loaded_like(const char *prefix, const char **path)
{
    struct search search = {prefix, NULL};

    dl_iterate_phdr(match_library, &search);
    if (path)
        *path = search.path;
    return search.path ? dlopen_loaded(search.path) : NULL;
}
