/* NVTX ranges, through NVIDIA's own header. */
#include "tests/scenarios/programs/scenario.h"

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

enum {
    ROUNDS = 10
};

static void *launch_outside_ranges(void *gpu)
{
    CHECK(cuCtxSetCurrent(((struct gpu *)gpu)->context));
    launch_many(*(struct gpu *)gpu, "increment", 100, LARGE);
    return NULL;
}

static void push_registered(nvtxDomainHandle_t domain, const char *name)
{
    nvtxDomainRangePushEx(
        domain,
        &(nvtxEventAttributes_t){.version = NVTX_VERSION,
                                 .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                 .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                 .message.registered = nvtxDomainRegisterStringA(domain, name)});
}

SCENARIO(ranges)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("model");
    struct gpu gpu = gpu_open(0);
    CUgraphExec graph = instantiate(capture_line(gpu, 1, LARGE));
    pthread_t thread;
    char name[64];

    printf("one pop too many gives %d\n", nvtxRangePop());
    for (int round = 0; round < ROUNDS; round++) {
        printf("a push gives %d\n", nvtxRangePushA("step"));
        launch_many(gpu, "increment", 1, LARGE);
        snprintf(name, sizeof name, "aten::add, seq = %d, op_id = %d", round, 3 * round);
        nvtxRangePushA(name);
        launch_many(gpu, "increment", 2, LARGE);
        nvtxRangePop();
        push_registered(domain, "graph");
        launch_graph(graph, 2);
        nvtxDomainRangePop(domain);
        nvtxRangePop();
    }
    nvtxRangePushW(L"gr\u00f6\u00dfe");
    launch_many(gpu, "triple", 5, LARGE);
    CHECK(pthread_create(&thread, NULL, launch_outside_ranges, &gpu));
    CHECK(pthread_join(thread, NULL));
    gpu_finish(gpu);
}

/* The ranges of two domains cross, and a third domain pops what it never pushed. */
SCENARIO(crossing_domains)
{
    nvtxDomainHandle_t loader = nvtxDomainCreateA("loader");
    struct gpu gpu = gpu_open(0);

    push_registered(loader, "fetch");
    nvtxRangePushA("step");
    nvtxDomainRangePop(nvtxDomainCreateA("idle"));
    launch_many(gpu, "increment", 1, LARGE);
    nvtxDomainRangePop(nvtxDomainCreateW(L"loader"));
    launch_many(gpu, "increment", 2, LARGE);
    nvtxRangePop();
    launch_many(gpu, "increment", 4, LARGE);
    gpu_finish(gpu);
}

/* COUNT ranges, each with a name of its own. */
SCENARIO(many_ranges)
{
    struct gpu gpu = gpu_open(0);
    char name[32];

    nvtxRangePushA("all");
    for (int i = 0; i < number(arguments[0]); i++) {
        snprintf(name, sizeof name, "request %d", i);
        nvtxRangePushA(name);
        launch_many(gpu, "increment", 1, LARGE);
        nvtxRangePop();
    }
    gpu_finish(gpu);
}

SCENARIO(ranges_without_cuda)
{
    printf("a push gives %d\n", nvtxRangePushA("step"));
    printf("a pop gives %d\n", nvtxRangePop());
}
