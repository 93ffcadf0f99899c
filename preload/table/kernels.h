/* From the program's function handles to kernels. */
#ifndef ROOFPROBE_KERNELS_H
#define ROOFPROBE_KERNELS_H

#include "preload/table/table.h"

enum {
    MAX_PARAMETERS = 1024
};

/* Changes whenever a handle may have come to mean something else. */
extern atomic_uint kernels_generation;

/* Set once. It is called before a look at a kernel that may make the driver load its code. */
extern void (*kernels_before_loading)(void);

/* A launch takes a CUfunction or a CUkernel. This gives the former, in the current context. */
CUfunction kernels_function(CUfunction handle);

/* Without the table lock, and with the launch's context current. NULL for a bad handle. */
struct kernel *kernels_find(CUfunction handle);

/* Call before a module, library or context goes away. owner may be NULL. */
void kernels_unloading(const void *owner);

/* Under the table lock: a kernel that only the trace shows, and the one for all past the limit. */
struct kernel *kernels_unseen(const char *name, struct record_kernel facts);
struct kernel *kernels_others(void);

static inline bool kernel_may_wait(const struct kernel *kernel)
{
    return scan_may_wait(kernel->code.flags);
}

#endif
