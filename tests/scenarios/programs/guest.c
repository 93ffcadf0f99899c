/* A profiler inside the program, which uses CUPTI as torch.profiler does. */
#include "tests/scenarios/programs/scenario.h"

#include <cupti.h>
#include <cupti_profiler_target.h>
#include <dlfcn.h>

#define CUPTI(name) ((__typeof__(cupti##name) *)dlsym(library, "cupti" #name))

enum {
    ROUNDS = 20,
    BUFFER_BYTES = 1 << 20
};

static void *library;
static int callbacks;
static int records;

static uint64_t guest_clock(void)
{
    return 1000;
}

static void CUPTIAPI on_call(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void *call)
{
    CHECK(data != &callbacks || domain != CUPTI_CB_DOMAIN_DRIVER_API ||
          id != CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel);
    callbacks += ((const CUpti_CallbackData *)call)->callbackSite == CUPTI_API_ENTER;
}

static void CUPTIAPI on_request(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *max_records = 0;
}

static void CUPTIAPI on_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                               size_t valid_bytes)
{
    CUpti_Activity *record = NULL;

    CHECK(context || stream || size != BUFFER_BYTES);
    while (CUPTI(ActivityGetNextRecord)(buffer, valid_bytes, &record) == CUPTI_SUCCESS)
        records++;
    free(buffer);
}

static void profile(struct gpu gpu, CUgraphExec graph, bool finalizes)
{
    CUpti_SubscriberHandle subscriber;
    CUpti_SubscriberHandle second;

    CHECK(CUPTI(Subscribe)(&subscriber, on_call, &callbacks));
    printf("a second subscriber gets %d\n", CUPTI(Subscribe)(&second, on_call, NULL));
    CHECK(CUPTI(EnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                                CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel));
    CHECK(CUPTI(ActivityRegisterTimestampCallback)(guest_clock));
    CHECK(CUPTI(ActivityRegisterCallbacks)(on_request, on_buffer));
    CHECK(CUPTI(ActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    launch_many(gpu, "_Z10vector_addPiii", ROUNDS, LARGE);
    launch_graph(graph, !finalizes);
    sleep_ms(150);
    CHECK(cuCtxSynchronize());
    CHECK(CUPTI(ActivityDisable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    CHECK(CUPTI(ActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    CHECK(finalizes ? CUPTI(Finalize)() : CUPTI(Unsubscribe)(subscriber));
    printf("the guest has had %d callbacks and %d records\n", callbacks, records);
}

/* LIBRARY|linked unsubscribe|finalize graph|plain: the last says what runs before the guest. */
SCENARIO(guest)
{
    struct gpu gpu = gpu_open(0);
    CUgraphExec graph = instantiate(capture_line(gpu, 1, SMALL));
    int graph_launches = strcmp(arguments[2], "graph") == 0 ? ROUNDS : 0;

    launch_graph(graph, graph_launches);
    launch_many(gpu, "increment", 2, LARGE);
    library = strcmp(arguments[0], "linked") == 0 ? RTLD_DEFAULT : dlopen(arguments[0], RTLD_NOW);
    for (int session = 0; session < 2; session++)
        profile(gpu, graph, strcmp(arguments[1], "finalize") == 0);
    sleep_ms(400);
    launch_many(gpu, "tensor_bf16", ROUNDS, 4096);
    launch_graph(graph, graph_launches);
    gpu_finish(gpu);
    printf("in the end, %d callbacks and %d records\n", callbacks, records);
}

SCENARIO(guest_reads_counters)
{
    struct gpu gpu = gpu_open(0);
    CUpti_Profiler_Initialize_Params initialize = {
        .structSize = CUpti_Profiler_Initialize_Params_STRUCT_SIZE};

    launch_many(gpu, "increment", 2, LARGE);
    CHECK(CUPTI(ProfilerInitialize)(&initialize));
    launch_many(gpu, "triple", ROUNDS, LARGE);
    gpu_finish(gpu);
}

/* LIBRARY: a program that loads its own CUPTI before it uses CUDA, as PyTorch does. */
SCENARIO(brings_cupti)
{
    CHECK(!dlopen(arguments[0], RTLD_NOW));
    struct gpu gpu = gpu_open(0);
    launch_many(gpu, "increment", ROUNDS, LARGE);
    gpu_finish(gpu);
}

SCENARIO(guest_before_cuda)
{
    CUpti_SubscriberHandle subscriber;

    CHECK(CUPTI(Subscribe)(&subscriber, on_call, &callbacks));
    CHECK(CUPTI(EnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                                CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel));
    struct gpu gpu = gpu_open(0);
    launch_many(gpu, "increment", ROUNDS, LARGE);
    gpu_finish(gpu);
    printf("%d callbacks\n", callbacks);
}

/* LIBRARY: whether or not the guest can subscribe, a graph from before must still run. */
SCENARIO(second_cupti_after_graph)
{
    struct gpu gpu = gpu_open(0);
    CUgraphExec graph = instantiate(capture_line(gpu, 1, SMALL));
    CUpti_SubscriberHandle subscriber;

    launch_graph(graph, ROUNDS);
    library = dlopen(arguments[0], RTLD_NOW);
    CUPTI(Subscribe)(&subscriber, on_call, &callbacks);
    launch_graph(graph, ROUNDS);
    gpu_finish(gpu);
}

static struct gpu shared_gpu;

static void guest_work(void)
{
    launch_many(shared_gpu, "increment", ROUNDS, LARGE);
    CHECK(cuCtxSynchronize());
}

/* LIBRARY PLUGIN: both come once CUDA is in use. */
SCENARIO(late_linked_guest)
{
    shared_gpu = gpu_open(0);
    guest_work();
    CHECK(!dlopen(arguments[0], RTLD_NOW | RTLD_GLOBAL));
    void (*guest_profile)(void (*)(void)) =
        (void (*)(void (*)(void)))dlsym(dlopen(arguments[1], RTLD_LAZY), "guest_profile");
    guest_profile(guest_work);
    gpu_finish(shared_gpu);
}

/* LIBRARY */
SCENARIO(guest_traces_nvlink)
{
    struct gpu gpu = gpu_open(0);

    launch_many(gpu, "increment", ROUNDS, LARGE);
    library = dlopen(arguments[0], RTLD_NOW);
    fprintf(stderr, "NVLink gives %d\n", CUPTI(ActivityEnable)(CUPTI_ACTIVITY_KIND_NVLINK));
    gpu_finish(gpu);
}

SCENARIO(guest_starts_during_capture)
{
    struct gpu gpu = gpu_open(0);
    CUstream stream = new_stream();
    CUgraph graph;

    launch_many(gpu, "increment", ROUNDS, LARGE);
    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK(CUPTI(ActivityRegisterCallbacks)(on_request, on_buffer));
    CHECK(CUPTI(ActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    launch(gpu_kernel(gpu, "triple"), stream, gpu.data, LARGE, 0);
    CHECK(cuStreamEndCapture(stream, &graph));
    launch_graph(instantiate(graph), ROUNDS);
    CHECK(CUPTI(ActivityFlushAll)(0));
    printf("%d records\n", records);
    gpu_finish(gpu);
}
