#include "preload/host/host.h"

#include <link.h>

#if defined(__x86_64__)
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

UNINSTRUMENTED dlsym_function *dlsym_of_loader(void)
{
    static _Atomic(dlsym_function *) function;

    if (!function)
        function = (dlsym_function *)dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC);
    return function;
}

void *dlsym_quiet(void *handle, const char *symbol)
{
    void *found = dlsym_of_loader()(handle, symbol);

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

void *dlsym_beside(const void *address, const char *symbol)
{
    Dl_info place;
    void *library = dladdr(address, &place) ? dlopen_loaded(place.dli_fname) : NULL;

    if (!library)
        return NULL;
    void *found = dlsym_quiet(library, symbol);
    dlclose(library);
    return found;
}

struct search {
    const char *prefix; /* Of a file's name. */
    uintptr_t address;
    const char *path;
    uint64_t offset; /* Of the address in that file. */
};

static int match_library(struct dl_phdr_info *library, size_t size, void *data)
{
    struct search *search = data;
    const char *slash = strrchr(library->dlpi_name, '/');
    bool matches =
        search->prefix && slash && strncmp(slash + 1, search->prefix, strlen(search->prefix)) == 0;

    (void)size;
    for (size_t i = 0; search->address && !matches && i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uint64_t within = search->address - library->dlpi_addr - segment->p_vaddr;
        matches = segment->p_type == PT_LOAD && within < segment->p_filesz;
        search->offset = segment->p_flags & PF_W ? UINT64_MAX : segment->p_offset + within;
    }
    search->path = matches ? library->dlpi_name : NULL;
    return matches;
}

void *dlopen_loaded_like(const char *prefix, const char **path)
{
    struct search search = {.prefix = prefix};

    dl_iterate_phdr(match_library, &search);
    if (path)
        *path = search.path;
    return search.path ? dlopen_loaded(search.path) : NULL;
}

bool loader_file_of(const void *address, char path[PATH_MAX], uint64_t *offset)
{
    struct search search = {.address = (uintptr_t)address};

    if (!dl_iterate_phdr(match_library, &search))
        return false;
    *offset = search.offset;
    memset(path, 0, PATH_MAX);
    return *search.path ? process_absolute_path(path, PATH_MAX, search.path)
                        : readlink("/proc/self/exe", path, PATH_MAX - 1) > 0;
}

bool dladdr_same_library(const void *a, const void *b)
{
    Dl_info left;
    Dl_info right;

    return dladdr(a, &left) && dladdr(b, &right) && left.dli_fbase == right.dli_fbase;
}
