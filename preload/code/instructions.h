/* The part of the code scan that looks for waiting loops and tensor instructions. */
#ifndef ROOFPROBE_INSTRUCTIONS_H
#define ROOFPROBE_INSTRUCTIONS_H

#include "preload/code/encoding.h"
#include "preload/code/scan.h"

struct function_facts {
    uint32_t flags;
    bool observes;      /* It reads memory in a way that sees others' writes. */
    bool calls_outside; /* To another section, or to the driver's library. */
};

bool instructions_known(unsigned architecture);

struct function_facts instructions_scan(struct code code);

#endif
