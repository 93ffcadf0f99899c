/* Many launches, shapes and kernels. */
#include "tests/scenarios/programs/scenario.h"

/* COUNT */
SCENARIO(many_shapes)
{
    struct gpu gpu = gpu_open(0);
    CUfunction functions[] = {gpu_kernel(gpu, "increment"), gpu_kernel(gpu, "triple")};
    void *pointers[] = {&gpu.data, &(int){SMALL}, &(int){0}};
    unsigned count = (unsigned)number(arguments[0]);

    for (unsigned i = 0; i < count; i++)
        CHECK(cuLaunchKernel(functions[i % 2], 1 + i % 100, 1, 1, 1 + i / 100 % 1000, 1, 1,
                             i / 100000, NULL, pointers, NULL));
    gpu_finish(gpu);
    meet_test();
}

/* KERNELS LAUNCHES: the cubin has none of them, so the recorder cannot scan their code. */
SCENARIO(many_kernels)
{
    struct gpu gpu = gpu_open(0);
    char name[32];

    for (int i = 0; i < number(arguments[0]); i++) {
        snprintf(name, sizeof name, "increment_%d", i);
        launch_many(gpu, name, number(arguments[1]), LARGE);
    }
    gpu_finish(gpu);
    meet_test();
}

/* STEPS: as in training, a step has many heavy shapes, far apart among light launches. */
SCENARIO(crowd)
{
    struct gpu gpu = gpu_open(0);
    CUfunction heavy = gpu_kernel(gpu, "increment");

    for (int step = 0; step < number(arguments[0]); step++) {
        for (unsigned grid = 1; grid <= 20; grid++) {
            launch_grid(heavy, grid, gpu.data, LARGE, 0);
            launch_many(gpu, "triple", 5, SMALL);
        }
        CHECK(cuCtxSynchronize());
        sleep_ms(10);
    }
    gpu_finish(gpu);
}

/* STEPS: heavy shapes, half of them products, and in their midst one launch of set_flag. */
SCENARIO(interrupted_crowd)
{
    struct gpu gpu = gpu_open(0);
    CUfunction heavy[] = {gpu_kernel(gpu, "increment"), gpu_kernel(gpu, "tensor_bf16")};
    const int sizes[] = {LARGE, 4096};

    for (int step = 0; step < number(arguments[0]); step++) {
        for (unsigned grid = 0; grid < 20; grid++) {
            launch_grid(heavy[grid % 2], 1 + grid, gpu.data, sizes[grid % 2], 0);
            launch_many(gpu, "set_flag", grid == 7, SMALL);
        }
        CHECK(cuCtxSynchronize());
        sleep_ms(10);
    }
    gpu_finish(gpu);
}

/* COPIES: and then one launch. */
SCENARIO(load_and_launch)
{
    struct gpu gpu = gpu_open(0);

    for (int i = 0; i < number(arguments[0]); i++)
        CHECK(cuMemcpyAsync((CUdeviceptr)gpu.data, (CUdeviceptr)&i, sizeof i, NULL));
    launch_many(gpu, "increment", 1, LARGE);
    gpu_finish(gpu);
}

/* STEPS direct|graph: work that varies with a period of its own, and a kernel that comes late. */
SCENARIO(long_run)
{
    struct gpu gpu = gpu_open(0);
    CUgraphExec graph = instantiate(capture_line(gpu, 30, SMALL));
    CUfunction varying = gpu_kernel(gpu, "data_dependent");
    bool in_graph = strcmp(arguments[1], "graph") == 0;

    for (int step = 0; step < number(arguments[0]); step++) {
        for (int i = 0; i < 1000; i++) {
            gpu.data[1] = SMALL * (1 + i % 10);
            if (in_graph && i % 10 == 0)
                launch_graph(graph, 1);
            else if (!in_graph)
                launch(varying, NULL, gpu.data, 0, 0);
        }
        CHECK(cuCtxSynchronize()); /* The stand-in's queue has no limit, as a real one has. */
        sleep_ms(2);
    }
    launch_many(gpu, "tensor_bf16", 20, 8192);
    gpu_finish(gpu);
}

/* MILLIONS direct|graph: stops for the test after each of them. */
SCENARIO(millions)
{
    struct gpu gpu = gpu_open(0);
    CUgraphExec graph = instantiate(capture_line(gpu, 25, SMALL));

    for (int million = 0; million < number(arguments[0]); million++) {
        if (strcmp(arguments[1], "graph") == 0)
            launch_graph(graph, 1000000 / 50);
        else
            launch_many(gpu, "increment", 1000000, SMALL);
        meet_test();
    }
}
