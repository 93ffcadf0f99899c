#include "tests/scenarios/programs/scenario.h"

#include <dlfcn.h>
#include <locale.h>

void check(int result, const char *call)
{
    if (result == 0)
        return;
    fprintf(stderr, "%s gave %d\n", call, result);
    _exit(1);
}

int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

const void *cubin(void)
{
    static char image[1 << 20];
    FILE *file = image[0] ? NULL : fopen(KERNELS_CUBIN, "rb");

    if (file) {
        CHECK(fread(image, 1, sizeof image, file) == sizeof image);
        fclose(file);
    }
    CHECK(!image[0]);
    return image;
}

void sleep_ms(int milliseconds)
{
    usleep(1000 * (unsigned)milliseconds);
}

void meet_test(void)
{
    puts("here");
    fflush(stdout);
    getchar();
}

int *device_memory(size_t bytes)
{
    CUdeviceptr address;

    CHECK(cuMemAlloc(&address, bytes));
    return (int *)address; // NOLINT(performance-no-int-to-ptr): the stand-in's is host memory.
}

CUstream new_stream(void)
{
    CUstream stream;

    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

struct gpu gpu_use_current(void)
{
    struct gpu gpu = {.data = device_memory(1 << 20)};

    CHECK(cuCtxGetCurrent(&gpu.context));
    CHECK(cuModuleLoadData(&gpu.module, cubin()));
    return gpu;
}

struct gpu gpu_open(int device)
{
    CUcontext context;

    CHECK(cuInit(0));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
    return gpu_use_current();
}

CUfunction gpu_kernel(struct gpu gpu, const char *name)
{
    CUfunction function;

    CHECK(cuModuleGetFunction(&function, gpu.module, name));
    return function;
}

void gpu_finish(struct gpu gpu)
{
    CHECK(cuCtxSetCurrent(gpu.context));
    CHECK(cuCtxSynchronize());
    printf("result %d\n", gpu.data[0]);
}

size_t free_memory(void)
{
    size_t free_bytes;
    size_t total_bytes;

    CHECK(cuMemGetInfo(&free_bytes, &total_bytes));
    return free_bytes;
}

void launch(CUfunction function, CUstream stream, int *data, int n, int step)
{
    CHECK(cuLaunchKernel(function, GRID, 1, 1, BLOCK, 1, 1, 0, stream, (void *[]){&data, &n, &step},
                         NULL));
}

void launch_grid(CUfunction function, unsigned grid, int *data, int n, int step)
{
    CHECK(cuLaunchKernel(function, grid, 1, 1, BLOCK, 1, 1, 0, NULL, (void *[]){&data, &n, &step},
                         NULL));
}

void launch_many(struct gpu gpu, const char *name, int count, int n)
{
    CUfunction function = gpu_kernel(gpu, name);

    for (int i = 0; i < count; i++)
        launch(function, NULL, gpu.data, n, 0);
}

CUgraph capture_line(struct gpu gpu, int pairs, int n)
{
    CUstream stream = new_stream();
    CUgraph graph;

    CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    for (int i = 0; i < pairs; i++) {
        launch(gpu_kernel(gpu, "increment"), stream, gpu.data, n, 0);
        launch(gpu_kernel(gpu, "triple"), stream, gpu.data, n, 0);
    }
    CHECK(cuStreamEndCapture(stream, &graph));
    return graph;
}

CUgraphExec instantiate(CUgraph graph)
{
    CUgraphExec executable;

    CHECK(cuGraphInstantiateWithFlags(&executable, graph, 0));
    return executable;
}

void launch_graph(CUgraphExec graph, int count)
{
    for (int i = 0; i < count; i++)
        CHECK(cuGraphLaunch(graph, NULL));
}

int main(int count, char **arguments)
{
    char symbol[64];

    setlocale(LC_ALL, "");
    snprintf(symbol, sizeof symbol, "scenario_%s", count > 1 ? arguments[1] : "");
    void (*scenario)(char **) = (void (*)(char **))dlsym(RTLD_DEFAULT, symbol);
    CHECK(!scenario);
    scenario(arguments + 2);
    return 0;
}
