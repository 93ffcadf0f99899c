/*
 * Reads a kernel's machine code for what decides how it may be sampled. NVIDIA does not document
 * the encoding; the tests compile examples for every architecture to check it.
 */
#ifndef ROOFPROBE_SCAN_H
#define ROOFPROBE_SCAN_H

#include "preload/host/common.h"
#include "preload/shared/profile_format.h"

/* These go beside enum code_flag, and are not stored. */
enum scan_flag {
    SCAN_SPINS_ON_SYSTEM = 1 << 16, /* A tight loop on a volatile or system-scope load. */
    SCAN_SIDE_EFFECTS = 1 << 17,    /* printf and its like, which a replay would repeat. */
    SCAN_TENSOR = 1 << 18,
    SCAN_LINE_INFORMATION = 1 << 19,
    SCAN_AWAITS_PRODUCER = 1 << 20, /* It calls cudaGridDependencySynchronize(). */
};

#define SCAN_STORED_FLAGS 0xffffU

/* Code that has not been scanned may wait too. */
static inline bool scan_may_wait(uint32_t flags)
{
    return (flags & (CODE_SCANNED | CODE_POLLS)) != CODE_SCANNED;
}

struct scanned_kernel {
    const char *name;
    uint32_t flags;
    struct half_mix half_mix[HALF_OPCODES];
};

typedef void scan_visitor(const struct scanned_kernel *kernel, void *data);

/*
 * Visits each kernel of a cubin; none if the image or its architecture is unknown. Returns whether
 * the image is known to have no __managed__ variable.
 */
bool scan_cubin(const void *image, size_t size, scan_visitor *visit, void *data);

#endif
