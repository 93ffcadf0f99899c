/* What the parts of the CUPTI stand-in share. Its state is under the GPU's lock. */
#ifndef FAKE_CUPTI_TOOL_H
#define FAKE_CUPTI_TOOL_H

#include "tests/fake_cuda/driver/gpu.h"

/*
 * The result that FAKE_CUPTI_FAIL="FUNCTION RESULT FIRST LAST" asks of this call, counting the
 * function's calls from 1. Appends the function's name to the file FAKE_CUPTI_CALLS.
 */
CUptiResult tool_injected_result(const char *function);

#define RETURN_IF_TOLD_TO_FAIL()                                                                   \
    do {                                                                                           \
        CUptiResult injected = tool_injected_result(__func__);                                     \
        if (injected != CUPTI_SUCCESS)                                                             \
            return injected;                                                                       \
    } while (0)

/* False if another CUPTI in the process has the driver. */
bool tool_attach(void);

/* For the current context's work, if there is one. */
void tool_wait_for_gpu(const char *if_it_waits_too);

void activity_deliver(void);
bool activity_traces(enum operation_kind kind);
void activity_record(CUstream stream, const struct operation *operation, const char *name);
void activity_reset(void);

/* As in CUPTI 12: nothing is traced or called back until there is a new subscriber. */
void callbacks_end_with_profiler(void);

#endif
