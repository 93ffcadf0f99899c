/* The host API. The real one needs no GPU, but takes too long to run in every scenario. */
#include "tests/fake_cuda/cupti/metrics.h"

#include <dlfcn.h>
#include <math.h>

enum {
    HARDWARE_METRICS_PER_PASS = 24
};

struct CUpti_Profiler_Host_Object {
    struct config_image config;
};

static atomic_bool destroyed;

static void destroy(void)
{
    destroyed = true;
    gpu_be_slow(200);
}

/* The real one opens a library, whose static objects end at exit. */
static void load(void)
{
    (void)dlopen("libm.so.6", RTLD_LAZY);
    atexit(destroy);
}

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *call)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    RETURN_IF_TOLD_TO_FAIL();
    pthread_once(&once, load);
    gpu_be_slow(30);
    if (destroyed)
        gpu_trap("the host API is used after its static objects have ended");
    if (call->structSize !=
        CUPTI_PROFILER_STRUCT_SIZE(CUpti_Profiler_Host_Initialize_Params, pHostObject))
        return CUPTI_ERROR_INVALID_PARAMETER;
    if (memcmp((const char *)call + call->structSize, &(void *){NULL}, sizeof(void *)) != 0)
        gpu_trap("CUPTI 13.2 follows the pointer after the fields that the size covers");
    if (strcmp(call->pChipName, "GH100") != 0)
        return CUPTI_ERROR_NOT_SUPPORTED;
    call->pHostObject = gpu_allocate(sizeof *call->pHostObject);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostDeinitialize(CUpti_Profiler_Host_Deinitialize_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    free(call->pHostObject);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetBaseMetrics(CUpti_Profiler_Host_GetBaseMetrics_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    call->ppMetricNames = metrics_catalogue(&call->numMetrics);
    return CUPTI_SUCCESS;
}

/* Each call opens a pass, and patched counters never share one with hardware counters. */
CUptiResult cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params *call)
{
    struct config_image *config = &call->pHostObject->config;
    size_t taken[2] = {0, 0};
    size_t pass[2] = {0, 0};

    RETURN_IF_TOLD_TO_FAIL();
    for (size_t i = 0; i < call->numMetrics; i++) {
        bool is_patched = strstr(call->ppMetricNames[i], "__sass_");
        if (is_patched ? taken[1] == 0 : taken[0] % HARDWARE_METRICS_PER_PASS == 0)
            pass[is_patched] = config->pass_count++;
        taken[is_patched]++;
        config->patched_passes |= (uint64_t)is_patched << pass[is_patched];
        strncpy(config->metrics[config->metric_count].name, call->ppMetricNames[i],
                METRIC_NAME_BYTES - 1);
        config->metrics[config->metric_count++].pass = pass[is_patched];
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetConfigImageSize(CUpti_Profiler_Host_GetConfigImageSize_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    call->configImageSize = sizeof(struct config_image);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetConfigImage(CUpti_Profiler_Host_GetConfigImage_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    memcpy(call->pConfigImage, &call->pHostObject->config, call->configImageSize);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiProfilerHostGetNumOfPasses(CUpti_Profiler_Host_GetNumOfPasses_Params *call)
{
    RETURN_IF_TOLD_TO_FAIL();
    call->numOfPasses = ((const struct config_image *)call->pConfigImage)->pass_count;
    return CUPTI_SUCCESS;
}

static double evaluate(const struct data_image *data, size_t range, const char *name)
{
    const struct config_image *config = &data->config;

    if (strstr(name, ".peak_sustained"))
        return metric_peak(name);
    for (size_t i = 0; i < config->metric_count; i++)
        if (data->passes >> config->metrics[i].pass & 1 &&
            strcmp(config->metrics[i].name, name) == 0)
            return metric_value(name, &data->ranges[range]);
    return NAN;
}

CUptiResult
cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *call)
{
    const struct data_image *data = (const struct data_image *)call->pCounterDataImage;

    RETURN_IF_TOLD_TO_FAIL();
    if (call->rangeIndex >= data->range_count)
        return CUPTI_ERROR_INVALID_PARAMETER;
    for (size_t i = 0; i < call->numMetrics; i++)
        call->pMetricValues[i] = evaluate(data, call->rangeIndex, call->ppMetricNames[i]);
    return CUPTI_SUCCESS;
}
