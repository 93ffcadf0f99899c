/* The recorder's subscription to CUPTI, and activity tracing. Changes need the gate's lock. */
#ifndef ROOFPROBE_TRACER_H
#define ROOFPROBE_TRACER_H

#include "preload/cupti/loader.h"

/* REASON_NONE, or why there will be neither a trace nor counters. */
enum reason tracer_load(void);
enum reason tracer_attach(void);

/* Finalizing takes CUPTI out of the driver, which no other thread may then be in. */
void tracer_detach(bool finalizes);

bool tracer_is_attached(void);
CUpti_SubscriberHandle tracer_subscriber(void);

/* Whether the recorder itself needs this callback. */
bool tracer_needs_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id);

/* False if CUPTI refuses. */
bool tracer_start(void);
void tracer_stop(void);

/*
 * For the length of a sample. Tracing adds code to every block, which the counters would count,
 * and the record of a replayed launch never finishes.
 */
void tracer_pause_kernels(bool paused);
bool tracer_skips_kernels(void);

/* Forced: also buffers with unfinished work in them, whose times are lost. */
void tracer_flush(bool forced);

/* A time from clock_now_ns(), on CUPTI's clock. */
uint64_t tracer_clock_ns(uint64_t host_ns);

#endif
