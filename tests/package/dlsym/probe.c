/* probe LIBCUDA: the recorder's dlsym, seen from a program that it is preloaded into. */
#include "tests/package/dlsym/layer.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static int failures;

static void expect(bool holds, const char *claim)
{
    printf("%s: %s\n", holds ? "ok" : "FAILED", claim);
    failures += !holds;
}

static bool lies_in(const void *address, const char *library)
{
    Dl_info place;

    return address && dladdr(address, &place) && strstr(place.dli_fname, library);
}

static void probe_other_symbols(void)
{
    expect(lies_in(dlsym(RTLD_DEFAULT, "dlsym"), "libroofprobe"), "dlsym is the recorder's");
    expect(lies_in(dlsym(RTLD_DEFAULT, "layer_count"), "libouter"), "RTLD_DEFAULT finds the first");
    expect(lies_in(dlsym(RTLD_NEXT, "layer_count"), "libouter"), "RTLD_NEXT in the program");
    expect(layer_count() == 2, "RTLD_NEXT in a library starts after that library");
    expect(lies_in(dlsym(dlopen("libinner.so", RTLD_LAZY), "layer_count"), "libinner"),
           "a handle limits the search");
    expect(!dlsym(RTLD_DEFAULT, "no_such_symbol") && dlerror(), "a miss sets dlerror()");
}

static void probe_driver(const char *path)
{
    expect(!dlsym(RTLD_DEFAULT, "cuLaunchKernel") && dlerror(), "no CUDA without a driver");

    void *driver = dlopen(path, RTLD_NOW);
    expect(driver != NULL, "the driver loads");
    expect(lies_in(dlsym(driver, "cuLaunchKernel"), "libroofprobe"), "launches are intercepted");

    int (*get_version)(int *) = (int (*)(int *))dlsym(driver, "cuDriverGetVersion");
    int version = 0;
    expect(lies_in((void *)get_version, "libroofprobe"), "other calls are wrapped");
    expect(get_version(&version) == 0 && version > 12000, "and reach the driver");
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    probe_other_symbols();
    probe_driver(argv[1]);
    return failures != 0;
}
