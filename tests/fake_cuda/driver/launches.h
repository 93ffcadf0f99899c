#ifndef FAKE_CUDA_LAUNCHES_H
#define FAKE_CUDA_LAUNCHES_H

#include "tests/fake_cuda/driver/gpu.h"

/* A driver call as CUPTI's subscriber sees it. The lock is held from its beginning to its end. */
struct call {
    CUpti_CallbackId id;
    CUpti_CallbackData data;
};

struct call call_begin(CUpti_CallbackId id);
void call_end(struct call *call);

struct kernel_arguments arguments_read(CUfunction function, void **pointers, void **extra);

/* After fake_become_null(), launches do nothing. */
extern bool driver_is_null;
void shape_set_attribute(struct shape *shape, CUlaunchAttributeID id,
                         const CUlaunchAttributeValue *value);

#endif
