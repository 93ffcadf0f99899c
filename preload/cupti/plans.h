/* Each device's plan, which takes CUPTI about 0.2 s to make. */
#ifndef ROOFPROBE_PLANS_H
#define ROOFPROBE_PLANS_H

#include "preload/cupti/plan.h"

CUptiResult plans_find(uint32_t ordinal, const struct plan **plan);

/*
 * Around the making of the process's first context, which takes as long: meanwhile a thread makes
 * that device's plan. It does not outlive the call, so neither an exit nor a fork follows beside
 * it.
 */
void plans_begin_early(CUdevice device);
void plans_end_early(void);

#endif
