/* Small CUDA programs in one executable: `scenario NAME [ARGUMENT...]`. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <cuda.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCENARIO(name)                                                                             \
    void scenario_##name(char **arguments);                                                        \
    void scenario_##name(char **arguments __attribute__((unused)))

#define CHECK(call) check((int)(call), #call)

/* Elements, for which the stand-in takes 102 and 12 microseconds. */
enum {
    LARGE = 25000000,
    SMALL = 2500000
};
enum {
    GRID = 8,
    BLOCK = 256
};

struct gpu {
    CUcontext context;
    CUmodule module;
    int *data; /* A result, then a flag or an amount of work. */
};

void check(int result, const char *call);
int number(const char *text);
const void *cubin(void);
void sleep_ms(int milliseconds);
/* Tells the test that it has come this far, and waits until the test lets it go on. */
void meet_test(void);

/* Loads the kernels into the current context. */
struct gpu gpu_use_current(void);
struct gpu gpu_open(int device);
CUfunction gpu_kernel(struct gpu gpu, const char *name);
/* Waits for the GPU and prints the result. */
void gpu_finish(struct gpu gpu);
int *device_memory(size_t bytes);
size_t free_memory(void);
CUstream new_stream(void);

void launch(CUfunction function, CUstream stream, int *data, int n, int step);
void launch_grid(CUfunction function, unsigned grid, int *data, int n, int step);
void launch_many(struct gpu gpu, const char *name, int count, int n);
/* A line of increments and triplings. */
CUgraph capture_line(struct gpu gpu, int pairs, int n);
CUgraph conditional_graph(struct gpu gpu); /* increment, and then triple in a body. */
CUgraphExec instantiate(CUgraph graph);
void launch_graph(CUgraphExec graph, int count);

#endif
