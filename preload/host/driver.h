/*
 * The driver functions that the recorder calls for itself. They bypass every interposer.
 * NVIDIA's disclaimer and U.S. Government End Users Notice in LICENSE apply to its headers.
 */
#ifndef ROOFPROBE_DRIVER_H
#define ROOFPROBE_DRIVER_H

#include "preload/host/host.h"

#include <cuda.h>
#include <cudaTypedefs.h>

/* The last version of cuda.h whose functions and attributes have all been looked at. */
#define DRIVER_NEWEST_KNOWN 13020

/* Field, exported symbol, type. */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(version, "cuDriverGetVersion", PFN_cuDriverGetVersion_v2020)                                 \
    X(device_attribute, "cuDeviceGetAttribute", PFN_cuDeviceGetAttribute_v2000)                    \
    X(device_name, "cuDeviceGetName", PFN_cuDeviceGetName_v2000)                                   \
    X(device_uuid, "cuDeviceGetUuid_v2", PFN_cuDeviceGetUuid_v11040)                               \
    X(context_current, "cuCtxGetCurrent", PFN_cuCtxGetCurrent_v4000)                               \
    X(context_device, "cuCtxGetDevice", PFN_cuCtxGetDevice_v2000)                                  \
    X(context_push, "cuCtxPushCurrent_v2", PFN_cuCtxPushCurrent_v4000)                             \
    X(context_pop, "cuCtxPopCurrent_v2", PFN_cuCtxPopCurrent_v4000)                                \
    X(context_record_event, "cuCtxRecordEvent", PFN_cuCtxRecordEvent_v12050)                       \
    X(stream_context, "cuStreamGetCtx", PFN_cuStreamGetCtx_v9020)                                  \
    X(stream_is_capturing, "cuStreamIsCapturing", PFN_cuStreamIsCapturing_v10000)                  \
    X(stream_capture, "cuStreamGetCaptureInfo_v3", PFN_cuStreamGetCaptureInfo_v12030)              \
    X(stream_partition, "cuStreamGetGreenCtx", PFN_cuStreamGetGreenCtx_v12040)                     \
    X(partition_resource, "cuGreenCtxGetDevResource", PFN_cuGreenCtxGetDevResource_v12040)         \
    X(stream_query, "cuStreamQuery", PFN_cuStreamQuery_v2000)                                      \
    X(stream_wait_event, "cuStreamWaitEvent", PFN_cuStreamWaitEvent_v3020)                         \
    X(exchange_capture_mode, "cuThreadExchangeStreamCaptureMode",                                  \
      PFN_cuThreadExchangeStreamCaptureMode_v10010)                                                \
    X(event_record, "cuEventRecord", PFN_cuEventRecord_v2000)                                      \
    X(event_elapsed, "cuEventElapsedTime", PFN_cuEventElapsedTime_v2000)                           \
    X(event_create, "cuEventCreate", PFN_cuEventCreate_v2000)                                      \
    X(event_query, "cuEventQuery", PFN_cuEventQuery_v2000)                                         \
    X(event_destroy, "cuEventDestroy_v2", PFN_cuEventDestroy_v4000)                                \
    X(function_name, "cuFuncGetName", PFN_cuFuncGetName_v12030)                                    \
    X(function_attribute, "cuFuncGetAttribute", PFN_cuFuncGetAttribute_v2020)                      \
    X(function_parameter, "cuFuncGetParamInfo", PFN_cuFuncGetParamInfo_v12040)                     \
    X(function_module, "cuFuncGetModule", PFN_cuFuncGetModule_v11000)                              \
    X(kernel_function, "cuKernelGetFunction", PFN_cuKernelGetFunction_v12000)                      \
    X(kernel_library, "cuKernelGetLibrary", PFN_cuKernelGetLibrary_v12050)                         \
    X(occupancy, "cuOccupancyMaxActiveBlocksPerMultiprocessor",                                    \
      PFN_cuOccupancyMaxActiveBlocksPerMultiprocessor_v6050)                                       \
    X(pointer_attribute, "cuPointerGetAttribute", PFN_cuPointerGetAttribute_v4000)                 \
    X(array_layout, "cuArray3DGetDescriptor_v2", PFN_cuArray3DGetDescriptor_v3020)                 \
    X(memory_info, "cuMemGetInfo_v2", PFN_cuMemGetInfo_v3020)                                      \
    X(memory_allocate, "cuMemAlloc_v2", PFN_cuMemAlloc_v3020)                                      \
    X(memory_free, "cuMemFree_v2", PFN_cuMemFree_v3020)                                            \
    X(module_load, "cuModuleLoadData", PFN_cuModuleLoadData_v2000)                                 \
    X(module_function, "cuModuleGetFunction", PFN_cuModuleGetFunction_v2000)                       \
    X(module_unload, "cuModuleUnload", PFN_cuModuleUnload_v2000)                                   \
    X(launch, "cuLaunchKernelEx", PFN_cuLaunchKernelEx_v11060)                                     \
    X(copy, "cuMemcpyAsync", PFN_cuMemcpyAsync_v4000)                                              \
    X(copy_3d, "cuMemcpy3DAsync_v2", PFN_cuMemcpy3DAsync_v3020)                                    \
    X(set_8, "cuMemsetD2D8Async", PFN_cuMemsetD2D8Async_v3020)                                     \
    X(set_16, "cuMemsetD2D16Async", PFN_cuMemsetD2D16Async_v3020)                                  \
    X(set_32, "cuMemsetD2D32Async", PFN_cuMemsetD2D32Async_v3020)                                  \
    X(set_line_8, "cuMemsetD8Async", PFN_cuMemsetD8Async_v3020)                                    \
    X(set_line_16, "cuMemsetD16Async", PFN_cuMemsetD16Async_v3020)                                 \
    X(set_line_32, "cuMemsetD32Async", PFN_cuMemsetD32Async_v3020)                                 \
    X(graph_create, "cuGraphCreate", PFN_cuGraphCreate_v10000)                                     \
    X(graph_destroy, "cuGraphDestroy", PFN_cuGraphDestroy_v10000)                                  \
    X(graph_instantiate, "cuGraphInstantiateWithFlags", PFN_cuGraphInstantiateWithFlags_v11040)    \
    X(graph_launch, "cuGraphLaunch", PFN_cuGraphLaunch_v10000)                                     \
    X(executable_destroy, "cuGraphExecDestroy", PFN_cuGraphExecDestroy_v10000)                     \
    X(add_kernel_node, "cuGraphAddKernelNode_v2", PFN_cuGraphAddKernelNode_v12000)                 \
    X(add_copy_node, "cuGraphAddMemcpyNode", PFN_cuGraphAddMemcpyNode_v10000)                      \
    X(add_set_node, "cuGraphAddMemsetNode", PFN_cuGraphAddMemsetNode_v10000)                       \
    X(add_event_node, "cuGraphAddEventRecordNode", PFN_cuGraphAddEventRecordNode_v11010)           \
    X(set_node_attribute, "cuGraphKernelNodeSetAttribute",                                         \
      PFN_cuGraphKernelNodeSetAttribute_v11000)                                                    \
    X(graph_nodes, "cuGraphGetNodes", PFN_cuGraphGetNodes_v10000)                                  \
    X(graph_edges, "cuGraphGetEdges_v2", PFN_cuGraphGetEdges_v12030)                               \
    X(node_dependencies, "cuGraphNodeGetDependencies_v2", PFN_cuGraphNodeGetDependencies_v12030)   \
    X(node_type, "cuGraphNodeGetType", PFN_cuGraphNodeGetType_v10000)                              \
    X(node_kernel, "cuGraphKernelNodeGetParams_v2", PFN_cuGraphKernelNodeGetParams_v12000)         \
    X(node_attribute, "cuGraphKernelNodeGetAttribute", PFN_cuGraphKernelNodeGetAttribute_v11000)   \
    X(node_copy, "cuGraphMemcpyNodeGetParams", PFN_cuGraphMemcpyNodeGetParams_v10000)              \
    X(node_set, "cuGraphMemsetNodeGetParams", PFN_cuGraphMemsetNodeGetParams_v10000)               \
    X(node_child, "cuGraphChildGraphNodeGetGraph", PFN_cuGraphChildGraphNodeGetGraph_v10000)

struct driver {
#define FIELD(field, symbol, type) type field;
    DRIVER_FUNCTIONS(FIELD)
#undef FIELD
    /*
     * If not, the functions that an older driver lacks return an error, and there are no counters.
     * Driver 550 lacks cuCtxRecordEvent, the only way to wait for a whole context with a time
     * limit. cuCtxSynchronize would hang for good beside a kernel that waits for the host.
     */
    bool whole;
};

extern struct driver driver;

/* The libcuda that the program has loaded, or NULL. */
void *driver_library(void);

void driver_load(void);

/* Makes a context current to the end of the block. name is NULL if that has failed. */
#define IN_CONTEXT(name, context)                                                                  \
    CUcontext name __attribute__((cleanup(driver_leave_context), unused)) =                        \
        driver.context_push(context) == CUDA_SUCCESS ? (context) : NULL
void driver_leave_context(CUcontext *pushed);

bool driver_context_device(CUcontext context, CUdevice *device);

/* Whether the result is one of the errors that a kernel leaves behind when it faults. */
bool driver_is_fault(CUresult result);

#endif
