#include "preload/table/kernels.h"

#include "preload/table/selection.h"

enum {
    MAX_KERNELS = 1 << 14,
    MAX_NAME_BYTES = 8 << 20, /* All names together. */
};

struct handle {
    CUfunction value;
    const void *owner;
    unsigned generation; /* When it was last known to mean this kernel. */
    struct kernel *kernel;
    UT_hash_handle hh;
};

struct name {
    struct kernel *unseen;
    uint32_t written_as;
    UT_hash_handle hh;
    char text[];
};

atomic_uint kernels_generation = 1;
void (*kernels_before_loading)(void);

static struct handle *handles;
static struct name *names;
static size_t name_bytes;
static size_t kernel_count;

static const struct record_kernel no_facts = {.registers = PROFILE_NONE,
                                              .static_shared_bytes = PROFILE_NONE,
                                              .constant_bytes = PROFILE_NONE,
                                              .local_bytes = PROFILE_NONE,
                                              .architecture = PROFILE_NONE};

static struct kernel *enlist(struct kernel *kernel)
{
    kernel->next = table.kernels;
    table.kernels = kernel;
    kernel_count++;
    return kernel;
}

struct kernel *kernels_others(void)
{
    static struct kernel others;
    static uint32_t name_written_as;

    if (others.name)
        return &others;
    others = (struct kernel){.name = "(other kernels)",
                             .facts = no_facts,
                             .excluded = REASON_FOLDED,
                             .name_written_as = &name_written_as};
    return enlist(&others);
}

static struct name *intern(const char *text)
{
    size_t length = strnlen(text, PROFILE_MAX_STRING_BYTES);
    struct name *name;

    HASH_FIND(hh, names, text, length, name);
    if (name || name_bytes + length > MAX_NAME_BYTES ||
        !(name = calloc(1, sizeof *name + length + 1)))
        return name;
    memcpy(name->text, text, length);
    HASH_ADD_KEYPTR(hh, names, name->text, length, name);
    if (!HASH_WAS_ADDED(name)) {
        free(name);
        return NULL;
    }
    name_bytes += length;
    return name;
}

static struct kernel *add(const struct kernel *described)
{
    struct name *name = kernel_count < MAX_KERNELS ? intern(described->name) : NULL;
    size_t layout_bytes = described->parameter_count * sizeof *described->parameters;
    struct kernel *kernel = name ? malloc(sizeof *kernel + layout_bytes) : NULL;

    if (!kernel)
        return kernels_others();
    *kernel = *described;
    kernel->name = name->text;
    kernel->name_written_as = &name->written_as;
    kernel->parameters = (struct parameter *)(kernel + 1);
    if (layout_bytes)
        memcpy(kernel->parameters, described->parameters, layout_bytes);
    return enlist(kernel);
}

struct kernel *kernels_unseen(const char *name, struct record_kernel facts)
{
    struct name *known = intern(name);

    if (!known)
        return kernels_others();
    if (!known->unseen)
        known->unseen =
            add(&(struct kernel){.name = name, .facts = facts, .excluded = REASON_UNSEEN});
    return known->unseen;
}

CUfunction kernels_function(CUfunction handle)
{
    CUfunction function = NULL;
    const char *name;

    if (!handle || driver.function_name(&name, handle) == CUDA_SUCCESS)
        return handle;
    return driver.kernel_function(&function, (CUkernel)handle) == CUDA_SUCCESS ? function : NULL;
}

static uint32_t attribute(CUfunction function, CUfunction_attribute which)
{
    int value;

    return driver.function_attribute(&value, which, function) == CUDA_SUCCESS ? (uint32_t)value
                                                                              : PROFILE_NONE;
}

static void describe_parameters(struct kernel *kernel, CUfunction function)
{
    CUresult result = CUDA_SUCCESS;
    size_t offset;
    size_t bytes;

    while (kernel->parameter_count < MAX_PARAMETERS &&
           (result = driver.function_parameter(function, kernel->parameter_count, &offset,
                                               &bytes)) == CUDA_SUCCESS)
        kernel->parameters[kernel->parameter_count++] =
            (struct parameter){(uint32_t)offset, (uint32_t)bytes};
    /* That is how the driver says that there are no more. */
    kernel->has_layout = result == CUDA_ERROR_INVALID_VALUE;
}

static bool describe(struct kernel *kernel, const void **owner, CUfunction handle)
{
    if (kernels_before_loading && driver.function_name(&kernel->name, handle) != CUDA_SUCCESS)
        kernels_before_loading();
    CUfunction function = kernels_function(handle);
    CUlibrary library = NULL;
    CUmodule module = NULL;
    bool waits;

    if (!function || driver.function_name(&kernel->name, function) != CUDA_SUCCESS)
        return false;
    if (function == handle)
        driver.function_module(&module, function);
    else
        driver.kernel_library(&library, (CUkernel)handle);
    *owner = module ? (void *)module : (void *)library;
    kernel->facts = (struct record_kernel){
        .registers = attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
        .static_shared_bytes = attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
        .constant_bytes = attribute(function, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES),
        .local_bytes = attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
        .architecture = attribute(function, CU_FUNC_ATTRIBUTE_BINARY_VERSION),
    };
    describe_parameters(kernel, function);
    kernel->code = modules_find(kernel->name);
    kernel->excluded = selection_exclusion(kernel->name, &waits);
    kernel->code.flags |= waits ? CODE_POLLS | SCAN_SPINS_ON_SYSTEM : 0;
    return true;
}

static bool is_same(const struct kernel *a, const struct kernel *b)
{
    return strcmp(a->name, b->name) == 0 &&
           memcmp(&a->facts, &b->facts, offsetof(struct record_kernel, half_mix)) == 0 &&
           a->code.flags == b->code.flags && a->parameter_count == b->parameter_count &&
           memcmp(a->parameters, b->parameters, a->parameter_count * sizeof *a->parameters) == 0;
}

static struct handle *find_handle(CUfunction value)
{
    struct handle *handle;

    HASH_FIND_PTR(handles, &value, handle);
    return handle;
}

static struct kernel *remember(CUfunction value, const struct kernel *described, const void *owner,
                               unsigned generation)
{
    struct handle *handle = find_handle(value);

    if (!handle) {
        if (HASH_COUNT(handles) >= 2 * MAX_KERNELS || !(handle = calloc(1, sizeof *handle)))
            return kernels_others();
        handle->value = value;
        HASH_ADD_PTR(handles, value, handle);
        if (!HASH_WAS_ADDED(handle)) {
            free(handle);
            return kernels_others();
        }
    }
    if (!handle->kernel || handle->owner != owner || !is_same(handle->kernel, described))
        handle->kernel = add(described);
    handle->owner = owner;
    handle->generation = generation;
    return handle->kernel;
}

struct kernel *kernels_find(CUfunction handle)
{
    unsigned generation = kernels_generation;

    table_lock();
    const struct handle *known = find_handle(handle);
    struct kernel *kernel = known && known->generation == generation ? known->kernel : NULL;
    table_unlock();
    if (kernel)
        return kernel;

    struct parameter parameters[MAX_PARAMETERS];
    struct kernel described = {.parameters = parameters};
    const void *owner;
    if (!describe(&described, &owner, handle))
        return NULL;
    table_lock();
    kernel = remember(handle, &described, owner, generation);
    table_unlock();
    return kernel;
}

void kernels_unloading(const void *owner)
{
    struct handle *handle;
    struct handle *next;

    table_lock();
    HASH_ITER(hh, handles, handle, next) {
        if (owner && handle->owner == owner) {
            HASH_DEL(handles, handle); // NOLINT(clang-analyzer-unix.Malloc): misreads uthash.
            free(handle);
        }
    }
    kernels_generation++;
    table_unlock();
}
