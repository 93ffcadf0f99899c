/* What the scan found in the modules that the program has loaded, by kernel name. */
#ifndef ROOFPROBE_MODULES_H
#define ROOFPROBE_MODULES_H

#include "preload/code/scan.h"

/* A copy of a cubin with line information. It lives as long as the process. */
struct kept_cubin {
    size_t size;
    uint32_t written_as; /* The profile writer's. */
    uint8_t image[];
};

struct code_facts {
    uint32_t flags;           /* Of every loaded kernel with this name; 0 if none was scanned. */
    struct kept_cubin *cubin; /* The one loaded last, or NULL. */
    const struct half_mix *half_mix; /* HALF_OPCODES of them; NULL with no 16-bit instruction. */
};

/* Returns whether the module is known to have no __managed__ variable. */
bool modules_add(const void *image, size_t size);

/* Code has been loaded unscanned, and may have any of the names so far. */
void modules_distrust(void);

struct code_facts modules_find(const char *kernel_name);

#endif
