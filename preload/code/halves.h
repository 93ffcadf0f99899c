/*
 * The part of the code scan that weighs 16-bit instructions. The counters count HADD2, HMUL2 and
 * HFMA2, which the compiler also uses for one value instead of two, for an addition or a
 * multiplication alone, to load constants and to convert.
 */
#ifndef ROOFPROBE_HALVES_H
#define ROOFPROBE_HALVES_H

#include "preload/code/encoding.h"
#include "preload/shared/profile_format.h"

/*
 * Adds the code's instructions to the mix, and returns CODE_HALF_MATH and CODE_HALF_MOVES as they
 * apply. is_called: the code is a function, which a thread may run any number of times.
 */
uint32_t halves_scan(struct code code, bool is_called, struct half_mix mix[HALF_OPCODES]);

#endif
