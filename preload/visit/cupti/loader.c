#include "preload/visit/cupti/api.h"

/* By number, as the headers of CUDA 12 lack the name. */
enum {
    ERROR_INVALID_CHIP_NAME = 46
};

struct cupti cupti;

static void *open_beside_runtime(int major)
{
    const char *runtime;
    char name[32];

    snprintf(name, sizeof name, "libcudart.so.%d", major);
    if (!dlopen_loaded_like(name, &runtime))
        return NULL;
    return cupti_open_near(runtime, (size_t)(strrchr(runtime, '/') - runtime), major);
}

/* A CUPTI newer than the driver does not work; an older one does. */
static void *search(int newest_major)
{
    void *library = dlopen_loaded_like("libcupti.so", NULL);

    for (int major = newest_major; !library && major >= CUPTI_OLDEST_MAJOR; major--)
        library = open_beside_runtime(major);
    for (int major = newest_major; !library && major >= CUPTI_OLDEST_MAJOR; major--)
        library = cupti_open_installed(major);
    return library;
}

static void *find(const char *symbol, bool *whole)
{
    void *function = dlsym_quiet(cupti.library, symbol);

    *whole = *whole && function;
    return function;
}

enum reason cupti_load(const char *path, int driver_version)
{
    bool whole = true;

    cupti.library = path ? cupti_open_path(path)
                         : search((driver_version ? driver_version : DRIVER_NEWEST_KNOWN) / 1000);
    if (!cupti.library)
        return REASON_NO_CUPTI;
#define LOAD(name) cupti.name = (__typeof__(cupti.name))find("cupti" #name, &whole);
    CUPTI_TRACE_FUNCTIONS(LOAD)
    if (!whole)
        return REASON_NO_CUPTI;
    CUPTI_COUNTER_FUNCTIONS(LOAD)
    cupti.GetVersion(&cupti.version);
    if (!whole || cupti.version < CUPTI_OF_CUDA_12_8)
        return REASON_OLD_CUPTI;
    CUPTI_SELECTIVE_FUNCTIONS(LOAD)
    cupti.has_selective = whole;
    whole = true;
    CUPTI_PC_FUNCTIONS(LOAD)
    cupti.has_pc_sampling = whole;
    cupti.has_reliable_ranges = cupti.version < CUPTI_OF_CUDA_13_1;
    cupti.unhooks_while_attached = cupti.stops_without_waiting =
        cupti.version >= CUPTI_OF_CUDA_13_0 && cupti.version < CUPTI_OF_CUDA_13_3;
    return REASON_NONE;
}

void cupti_keep_libraries(void)
{
    (void)dlopen_loaded_like("libnvperf_host.so", NULL);
}

enum reason cupti_reason(CUptiResult result)
{
    switch ((int)result) {
    case CUPTI_SUCCESS:
        return REASON_NONE;
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return REASON_DENIED;
    case CUPTI_ERROR_HARDWARE_BUSY:
        return REASON_BUSY;
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
    case CUPTI_ERROR_OLD_PROFILER_API_INITIALIZED:
        return REASON_OTHER_PROFILER;
    case CUPTI_ERROR_NOT_SUPPORTED:
    case ERROR_INVALID_CHIP_NAME:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED:
    case CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_MIG_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_SLI_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_WSL_DEVICE_NOT_SUPPORTED:
        return REASON_UNSUPPORTED;
    default:
        return REASON_CUPTI_FAILED;
    }
}

const char *cupti_result_name(CUptiResult result)
{
    const char *name = NULL;

    return cupti.GetResultString(result, &name) == CUPTI_SUCCESS && name ? name : "unknown error";
}
