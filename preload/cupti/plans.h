/* Each device's plan, which takes CUPTI about 0.2 s to make. */
#ifndef ROOFPROBE_PLANS_H
#define ROOFPROBE_PLANS_H

#include "preload/cupti/plan.h"

CUptiResult plans_find(uint32_t ordinal, const struct plan **plan);

/*
 * Around the making of the process's first context, which takes as long: meanwhile a thread makes
 * that device's plan. Only its work on the host, with no driver call, goes on after the end.
 */
void plans_begin_early(CUdevice device);
void plans_end_early(void);

/* For that thread to end. An exit, a fork and a change of the environment wait likewise. */
void plans_wait(void);

#endif
