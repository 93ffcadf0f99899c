/* Programs that tempt a profiler to give a wrong number. */
#include "tests/scenarios/programs/scenario.h"

#include <cudaProfiler.h>

enum {
    ROUNDS = 30
};

/* same|counting: whether a step number comes with the sizes. */
SCENARIO(two_sizes)
{
    struct gpu gpu = gpu_open(0);
    bool counts = strcmp(arguments[0], "counting") == 0;

    for (int step = 0; step < 10 * ROUNDS; step++)
        launch(gpu_kernel(gpu, "increment"), NULL, gpu.data, step % 2 ? LARGE : SMALL,
               counts ? step : 0);
    gpu_finish(gpu);
}

/* LAUNCHES */
SCENARIO(step_number)
{
    struct gpu gpu = gpu_open(0);

    for (int step = 0; step < number(arguments[0]); step++)
        launch(gpu_kernel(gpu, "increment"), NULL, gpu.data, LARGE, step);
    gpu_finish(gpu);
}

/* SHAPES STEPS */
SCENARIO(step_number_in_many_shapes)
{
    struct gpu gpu = gpu_open(0);
    CUfunction function = gpu_kernel(gpu, "increment");

    for (int step = 0; step < number(arguments[1]); step++)
        for (int block = 1; block <= number(arguments[0]); block++)
            CHECK(cuLaunchKernel(function, GRID, 1, 1, (unsigned)block, 1, 1, 0, NULL,
                                 (void *[]){&gpu.data, &(int){LARGE}, &step}, NULL));
    gpu_finish(gpu);
}

/* SIZES ROUNDS: each size is a hundredth of the first larger than the one before. */
SCENARIO(growing_size)
{
    struct gpu gpu = gpu_open(0);

    for (int round = 0; round < number(arguments[1]); round++)
        for (int i = 0; i < number(arguments[0]); i++)
            launch_many(gpu, "increment", 1, LARGE + i * (LARGE / 100));
    gpu_finish(gpu);
}

SCENARIO(changing_pointers)
{
    struct gpu gpu = gpu_open(0);

    for (int round = 0; round < ROUNDS; round++)
        launch(gpu_kernel(gpu, "increment"), NULL, device_memory(1 << 20), LARGE, 0);
    gpu_finish(gpu);
}

static void launch_with_work(struct gpu gpu, int elements)
{
    gpu.data[1] = elements;
    launch_many(gpu, "data_dependent", 1, 0);
    CHECK(cuCtxSynchronize());
}

SCENARIO(data_dependent)
{
    struct gpu gpu = gpu_open(0);

    for (int round = 0; round < ROUNDS; round++)
        launch_with_work(gpu, SMALL * (1 + round * 7 % 20));
    gpu_finish(gpu);
}

/* LAUNCHES alone|beside: so many do a tenth of the work, and one later launch may have company. */
SCENARIO(warm_up)
{
    struct gpu gpu = gpu_open(0);

    for (int round = 0; round < 300; round++) {
        if (round == 8 && strcmp(arguments[1], "beside") == 0)
            launch(gpu_kernel(gpu, "nccl_triple"), new_stream(), gpu.data + 8, 80 * LARGE, 0);
        launch_with_work(gpu, round < number(arguments[0]) ? SMALL : LARGE);
        sleep_ms(3);
    }
    gpu_finish(gpu);
}

SCENARIO(warm_up_between_copies)
{
    struct gpu gpu = gpu_open(0);

    for (int round = 0; round < 400; round++) {
        int elements = round < 5 ? SMALL : LARGE;
        CHECK(cuMemcpyAsync((CUdeviceptr)(gpu.data + 1), (CUdeviceptr)&elements, sizeof elements,
                            NULL));
        launch_many(gpu, "data_dependent", 1, 0);
    }
    gpu_finish(gpu);
}

SCENARIO(overlap)
{
    struct gpu gpu = gpu_open(0);
    CUstream streams[] = {new_stream(), new_stream()};

    for (int round = 0; round < ROUNDS; round++) {
        launch(gpu_kernel(gpu, "increment"), streams[0], gpu.data, 80 * LARGE, 0);
        launch(gpu_kernel(gpu, "triple"), streams[1], gpu.data + 8, 80 * LARGE, 0);
        CHECK(cuCtxSynchronize());
        launch(gpu_kernel(gpu, "_Z10vector_addPiii"), streams[0], gpu.data, LARGE, 0);
        CHECK(cuCtxSynchronize());
    }
    gpu_finish(gpu);
}

static CUfunction load_from_library(CUlibrary *library, const char *name)
{
    CUkernel kernel;

    CHECK(cuLibraryLoadData(library, cubin(), NULL, NULL, 0, NULL, NULL, 0));
    CHECK(cuLibraryGetKernel(&kernel, *library, name));
    return (CUfunction)kernel;
}

/* module|library|reset|release: what frees the handle that the second kernel then gets. */
SCENARIO(handle_reuse)
{
    struct gpu gpu = gpu_open(0);
    CUlibrary library = NULL;
    bool in_library = strcmp(arguments[0], "library") == 0;
    CUfunction handle =
        in_library ? load_from_library(&library, "increment") : gpu_kernel(gpu, "increment");

    for (int round = 0; round < 2; round++)
        launch(handle, NULL, gpu.data, LARGE, 0);
    gpu_finish(gpu);
    if (in_library)
        CHECK(cuLibraryUnload(library));
    else if (strcmp(arguments[0], "module") == 0)
        CHECK(cuModuleUnload(gpu.module));
    else if (strcmp(arguments[0], "reset") == 0)
        CHECK(cuDevicePrimaryCtxReset(0));
    else
        CHECK(cuDevicePrimaryCtxRelease(0));
    gpu = gpu_open(0);
    CHECK(handle != (in_library ? load_from_library(&library, "_Z10vector_addPiii")
                                : gpu_kernel(gpu, "_Z10vector_addPiii")));
    for (int round = 0; round < ROUNDS; round++)
        launch(handle, NULL, gpu.data, LARGE, 0);
    gpu_finish(gpu);
}

/* MILLISECONDS between the two kernels. */
SCENARIO(two_phases)
{
    struct gpu gpu = gpu_open(0);

    launch_many(gpu, "increment", ROUNDS, LARGE);
    sleep_ms(number(arguments[0]));
    launch_many(gpu, "triple", ROUNDS, LARGE);
    gpu_finish(gpu);
}

SCENARIO(start_and_stop)
{
    struct gpu gpu = gpu_open(0);
    CUgraphExec graph = instantiate(capture_line(gpu, 1, LARGE));

    for (int round = 0; round < 2; round++) {
        launch_many(gpu, "_Z10vector_addPiii", ROUNDS, LARGE);
        launch_many(gpu, "increment", 7, LARGE);
        launch_graph(graph, 7);
        CHECK(cuProfilerStart());
        launch_many(gpu, "increment", ROUNDS, LARGE);
        launch_graph(graph, ROUNDS);
        CHECK(cuProfilerStop());
    }
    launch_many(gpu, "increment", 7, LARGE);
    gpu_finish(gpu);
}

SCENARIO(decimal_point)
{
    struct gpu gpu = gpu_open(0);

    printf("%.1f\n", 1.5);
    launch_many(gpu, "increment", ROUNDS, LARGE);
    gpu_finish(gpu);
    printf("%.1f\n", 1.5);
}
