/* The older Profiling API, with auto ranges and no replay. */
#include "tests/fake_cuda/cupti/profiler.h"

CUptiResult cuptiProfilerCounterDataImageCalculateScratchBufferSize(
    CUpti_Profiler_CounterDataImage_CalculateScratchBufferSize_Params *call)
{
    call->counterDataScratchBufferSize = 1;
    return tool_injected_result(__func__);
}

CUptiResult cuptiProfilerCounterDataImageInitializeScratchBuffer(
    CUpti_Profiler_CounterDataImage_InitializeScratchBuffer_Params *call)
{
    return tool_injected_result(__func__);
}

CUptiResult cuptiProfilerBeginSession(CUpti_Profiler_BeginSession_Params *call)
{
    CUpti_RangeProfiler_Object *profiler = profiler_of(call->ctx);

    RETURN_IF_TOLD_TO_FAIL();
    CUptiResult result = profiler_open(call->ctx);
    if (result != CUPTI_SUCCESS)
        return result;
    profiler->range_kind = call->range;
    profiler->data = (struct data_image *)call->pCounterDataImage;
    profiler->max_ranges = call->maxRangesPerPass;
    return result;
}

CUptiResult cuptiProfilerEndSession(CUpti_Profiler_EndSession_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    profiler_close(profiler_of(call->ctx));
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerSetConfig(CUpti_Profiler_SetConfig_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    memcpy(&profiler_of(call->ctx)->config, call->pConfig, call->configSize);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerUnsetConfig(CUpti_Profiler_UnsetConfig_Params *call)
{
    return tool_injected_result(__func__);
}

CUptiResult cuptiProfilerBeginPass(CUpti_Profiler_BeginPass_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    return profiler_start(profiler_of(call->ctx), true);
}

CUptiResult cuptiProfilerEndPass(CUpti_Profiler_EndPass_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    return profiler_stop(profiler_of(call->ctx));
}

CUptiResult cuptiProfilerEnableProfiling(CUpti_Profiler_EnableProfiling_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    profiler_set_in_range(profiler_of(call->ctx), true);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerDisableProfiling(CUpti_Profiler_DisableProfiling_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    profiler_set_in_range(profiler_of(call->ctx), false);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerFlushCounterData(CUpti_Profiler_FlushCounterData_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    profiler_decode(profiler_of(call->ctx));
    return CUPTI_SUCCESS;
}
