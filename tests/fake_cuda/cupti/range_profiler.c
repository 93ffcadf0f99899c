/* The Range Profiling API. */
#include "tests/fake_cuda/cupti/profiler.h"

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    call->pRangeProfilerObject = profiler_of(call->ctx);
    return profiler_open(call->ctx);
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    profiler_close(call->pRangeProfilerObject);
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    call->counterDataSize = sizeof(struct data_image) + call->maxNumOfRanges * sizeof(struct work);
    call->pRangeProfilerObject->queried_bytes = call->counterDataSize;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    if (call->counterDataSize != call->pRangeProfilerObject->queried_bytes)
        gpu_trap("a counter data image that is not the one whose size was asked last");
    memset(call->pCounterData, 0, call->counterDataSize);
    return CUPTI_SUCCESS;
}

/* The pass that it asks for is ignored. */
CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params *call)
{
    CUpti_RangeProfiler_Object *profiler = call->pRangeProfilerObject;

    RETURN_IF_TOLD_TO_FAIL();
    if (profiler->data && (profiler->range_kind != call->range ||
                           memcmp(&profiler->config, call->pConfig, call->configSize) != 0))
        gpu_trap("the configuration or the kind of range changed after the first SetConfig");
    if (call->maxRangesPerPass > MAX_RANGES)
        return CUPTI_ERROR_INVALID_PARAMETER;
    memcpy(&profiler->config, call->pConfig, call->configSize);
    profiler->range_kind = call->range;
    profiler->replays = call->replayMode == CUPTI_KernelReplay;
    profiler->data = (struct data_image *)call->pCounterDataImage;
    profiler->max_ranges = call->maxRangesPerPass;
    return CUPTI_SUCCESS;
}

/* CUPTI 12.8 counts only the launches between a push and a pop; 13 counts them all. */
CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    if (FAKE_CUPTI_VERSION >= 130200 && call->pRangeProfilerObject->range_kind == CUPTI_AutoRange)
        gpu_trap("auto ranges fail at random, and a failed replay is not undone");
    return profiler_start(call->pRangeProfilerObject, FAKE_CUPTI_VERSION < 130000);
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    return profiler_stop(call->pRangeProfilerObject);
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    profiler_set_in_range(call->pRangeProfilerObject, true);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    profiler_set_in_range(call->pRangeProfilerObject, false);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    profiler_decode(call->pRangeProfilerObject);
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    call->numTotalRanges = ((const struct data_image *)call->pCounterDataImage)->range_count;
    return CUPTI_SUCCESS;
}
