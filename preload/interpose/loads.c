/* The calls that load code, or after which a launch may. The scan needs CUPTI to see it. */
#include "preload/interpose/watch.h"
#include "preload/visit/visit.h"

WATCH(cuModuleLoad, 2000, (CUmodule * module, const char *path), (, module, path), visit_for_code(),
      NOTHING)
WATCH(cuModuleLoadData, 2000, (CUmodule * module, const void *image), (, module, image),
      visit_for_code(), NOTHING)
WATCH(cuModuleLoadDataEx, 2010,
      (CUmodule * module, const void *image, unsigned count, CUjit_option *options, void **values),
      (, module, image, count, options, values), visit_for_code(), NOTHING)
WATCH(cuModuleLoadFatBinary, 2000, (CUmodule * module, const void *image), (, module, image),
      visit_for_code(), NOTHING)

WATCH(cuLibraryLoadData, 12000,
      (CUlibrary * library, const void *image, CUjit_option *jit, void **jit_values,
       unsigned jit_count, CUlibraryOption *options, void **values, unsigned count),
      (, library, image, jit, jit_values, jit_count, options, values, count), visit_for_code(),
      NOTHING)
WATCH(cuLibraryLoadFromFile, 12000,
      (CUlibrary * library, const char *path, CUjit_option *jit, void **jit_values,
       unsigned jit_count, CUlibraryOption *options, void **values, unsigned count),
      (, library, path, jit, jit_values, jit_count, options, values, count), visit_for_code(),
      NOTHING)
WATCH(cuLibraryGetKernel, 12000, (CUkernel * kernel, CUlibrary library, const char *name),
      (, kernel, library, name), visit_for_code(), NOTHING)
WATCH(cuLibraryGetModule, 12000, (CUmodule * module, CUlibrary library), (, module, library),
      visit_for_code(), NOTHING)
