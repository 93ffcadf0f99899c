/*
 * Two kinds of call pass no export of the recorder's:
 *
 * - Those of cuBLAS, cuDNN and NCCL. An export would hide which version the loader chooses for
 *   each caller, and make a missing library seem to be there.
 * - Those of a plug-in that was opened with RTLD_DEEPBIND, which finds libc's dlsym and the
 *   driver's functions first.
 *
 * So once the loader has bound a file's imports, the recorder puts its entries in their place. An
 * import whose function is in any doubt stays as it is, and its calls are not seen.
 *
 * In the same way, a profiler that is linked to a second CUPTI is moved to the recorder's.
 */
#include "preload/interpose/interpose.h"
#include "preload/interpose/objects.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#if defined(__x86_64__)
enum {
    CALL_SLOT = R_X86_64_JUMP_SLOT,
    ADDRESS_SLOT = R_X86_64_GLOB_DAT,
    DATA_SLOT = R_X86_64_64
};
#else
enum {
    CALL_SLOT = R_AARCH64_JUMP_SLOT,
    ADDRESS_SLOT = R_AARCH64_GLOB_DAT,
    DATA_SLOT = R_AARCH64_ABS64
};
#endif

enum {
    MOST_DEFINITIONS = 8
};

struct import {
    const struct object *object;
    const char *symbol;
    void **slot;
    bool has_version;
    bool is_lazy; /* The loader would bind it at its first call. */
};

/* The function of a library that the file needs, if no other could be chosen in any scope. */
static void *certain_function(const struct import *import)
{
    struct definition all[MOST_DEFINITIONS];
    size_t count = objects_definitions(import->symbol, all, COUNT_OF(all));
    const struct definition *needed = NULL;

    for (size_t i = 0; i < count && count <= COUNT_OF(all); i++)
        if (object_needs(import->object, all[i].soname))
            needed = needed ? needed : &all[i];
    for (size_t i = 0; needed && i < count; i++)
        if (&all[i] != needed && (!import->has_version || !*all[i].version || !*needed->version ||
                                  strcmp(all[i].version, needed->version) == 0 ||
                                  object_needs(import->object, all[i].soname)))
            return NULL;
    return needed ? needed->function : NULL;
}

/* The recorder's export, if it leads to the only function of this name, in such a library. */
static void *own_export(const struct import *import, const char *soname_start)
{
    struct definition only;
    struct object recorder_file;

    if (objects_definitions(import->symbol, &only, 1) != 1 ||
        strncmp(only.soname, soname_start, strlen(soname_start)) != 0 ||
        (!import->is_lazy && *import->slot != only.function) ||
        !object_at((void *)own_export, &recorder_file))
        return NULL;
    return object_definition(&recorder_file, import->symbol).function;
}

/* The functions that the recorder exports choose their CUPTI at each call. */
static void *moved_function(const struct import *import, const struct object *target)
{
    if (!is_cuptis(import->symbol) || route_by_symbol(import->symbol))
        return NULL;
    return object_definition(target, import->symbol).function;
}

/* What to put in the slot, or NULL. */
static void *replacement(const struct import *import)
{
    const char *symbol = import->symbol;
    struct object bound;

    if (strcmp(symbol, "dlsym") == 0)
        return own_export(import, "lib");
    if (library_knows(symbol))
        return library_offer(symbol, import->is_lazy ? certain_function(import) : *import->slot);
    if (!route_by_symbol(symbol) && !passing_exports(symbol))
        return NULL;
    if (import->is_lazy)
        return own_export(import, symbol[2] == 'p' ? "libcupti.so" : "libcuda.so.1");
    if (object_at(*import->slot, &bound) &&
        (strcmp(object_soname(&bound), "libcuda.so.1") == 0 ||
         strncmp(object_soname(&bound), "libcupti.so", strlen("libcupti.so")) == 0))
        return route_offer(symbol, *import->slot);
    return NULL;
}

/* The loader has made the whole pages of PT_GNU_RELRO read-only. */
static void store(const struct object *object, void **slot, void *function)
{
    const uintptr_t page_bytes = getauxval(AT_PAGESZ);
    const Elf64_Phdr *load = object_segment(object, PT_LOAD, slot);
    const Elf64_Phdr *fixed = object_segment(object, PT_GNU_RELRO, NULL);
    char *page = (char *)slot - (uintptr_t)slot % page_bytes;
    uintptr_t page_end = (uintptr_t)page + page_bytes - object->base;
    bool is_fixed =
        fixed && page_end > fixed->p_vaddr && page_end <= fixed->p_vaddr + fixed->p_memsz;

    if (!load || load->p_flags != (PF_R | PF_W) ||
        (is_fixed && mprotect(page, page_bytes, PROT_READ | PROT_WRITE) != 0))
        return;
    __atomic_store_n(slot, function, __ATOMIC_RELEASE);
    if (is_fixed)
        mprotect(page, page_bytes, PROT_READ);
}

static bool may_matter(const char *symbol)
{
    return (symbol[0] == 'c' && symbol[1] == 'u') || (symbol[0] == 'n' && symbol[1] == 'c') ||
           (symbol[0] == 'd' && symbol[1] == 'l');
}

/* With a target, it only moves CUPTI's imports to that. */
static void redirect_table(const struct object *object, const struct object *target, int64_t tag,
                           size_t first, size_t bytes)
{
    const Elf64_Rela *relocations = object_table(object, tag);
    const Elf64_Half *versions = object_table(object, DT_VERSYM);

    for (size_t i = first; relocations && i < bytes / sizeof *relocations; i++) {
        size_t type = ELF64_R_TYPE(relocations[i].r_info);
        size_t index = ELF64_R_SYM(relocations[i].r_info);
        const char *symbol = object->strings + object->symbols[index].st_name;
        uintptr_t address = object->base + relocations[i].r_offset;

        if ((type != CALL_SLOT && type != ADDRESS_SLOT && type != DATA_SLOT) ||
            object->symbols[index].st_shndx != SHN_UNDEF || !may_matter(symbol) ||
            address % sizeof(void *))
            continue;
        void **slot = (void **)address; // NOLINT(performance-no-int-to-ptr)
        const struct import import = {
            object, symbol, slot, versions && versions[index] > VER_NDX_GLOBAL,
            type == CALL_SLOT && *slot && object_segment(object, PT_LOAD, *slot)};
        void *function = target ? moved_function(&import, target) : replacement(&import);
        if (function && function != *slot)
            store(object, slot, function);
    }
}

static void redirect_tables(const struct object *object, const struct object *target)
{
    /* The relocations that have no symbol come first, and a large library has a million. */
    redirect_table(object, target, DT_RELA, object_value(object, DT_RELACOUNT),
                   object_value(object, DT_RELASZ));
    redirect_table(object, target, DT_JMPREL, 0, object_value(object, DT_PLTRELSZ));
}

static void redirect_file_at(const void *address)
{
    KEEP_ERRNO;
    const char *mode = getenv("ROOFPROBE_MODE");
    struct object object;

    if (recorder_depth || (mode && strcasecmp(mode, "off") == 0) || !object_at(address, &object) ||
        object_segment(&object, PT_LOAD, (void *)redirect_file_at))
        return;
    redirect_tables(&object, NULL);
}

void imports_bind_cupti(const void *caller, const void *function)
{
    static atomic_bool is_binding; /* Two threads would undo each other's mprotect(). */
    struct object object;
    struct object target;

    if (!object_at(caller, &object) || !object_at(function, &target) ||
        atomic_exchange(&is_binding, true))
        return;
    KEEP_ERRNO;
    redirect_tables(&object, &target);
    is_binding = false;
}

/*
 * glibc's start-up code, which is linked into every library, calls this hook of gprof's if it is
 * there: after the library's relocation and before its constructors. So dlopen() needs no wrapper,
 * which would change where it searches. A program built with -pg keeps its own hook.
 */
void __gmon_start__(void);
EXPORTED void __gmon_start__(void)
{
    redirect_file_at(__builtin_return_address(0));
}

/* The linker may have left that call out of the program itself. */
__attribute__((constructor)) static void redirect_program(void)
{
    redirect_file_at((void *)getauxval(AT_PHDR)); // NOLINT(performance-no-int-to-ptr)
}
