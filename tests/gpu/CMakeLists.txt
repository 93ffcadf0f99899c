# The suite has the same place in the build tree as in an installed one, beside bin/ and lib/.
if(NOT ROOFPROBE_KERNELS)
  return()
endif()
set(place share/roofprobe/gpu-tests)
set(folder ${PROJECT_BINARY_DIR}/${place})

# One program as nvcc links it by default, stripped; one with the shared runtime and per-thread streams.
file(GLOB sources CONFIGURE_DEPENDS cases/*.cu)
add_executable(cases ${sources})
target_link_options(cases PRIVATE -s LINKER:--export-dynamic-symbol=plugin_work)
add_library(cases_plugin MODULE ../scenarios/preloads/plugin.c)
add_library(cases_guest MODULE ../scenarios/preloads/linked_guest.c)
target_link_libraries(cases_guest PRIVATE recorder_headers)
set_target_properties(cases_plugin cases_guest PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
add_executable(cases-shared cases/main.cu cases/routes.cu)
target_compile_options(cases-shared PRIVATE --default-stream=per-thread)
set_target_properties(cases-shared PROPERTIES CUDA_RUNTIME_LIBRARY Shared)
add_executable(children programs/children.cu)
set_target_properties(children PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
add_executable(mistakes programs/mistakes.cu)
target_compile_options(mistakes PRIVATE -g)
target_link_libraries(mistakes PRIVATE CUDA::cublas)
foreach(program cases cases-shared children mistakes)
  target_link_libraries(${program} PRIVATE ${CMAKE_DL_LIBS} pthread)
  set_target_properties(${program} PROPERTIES
    CUDA_STANDARD 17 CUDA_ARCHITECTURES "75-virtual;90" RUNTIME_OUTPUT_DIRECTORY ${folder})
endforeach()

find_library(CUPTI_LIBRARY cupti REQUIRED
  HINTS ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_BIN_DIR}/../extras/CUPTI/lib64)
foreach(reference cupti_counter event_timer)
  add_library(${reference} MODULE ${reference}.c)
  target_link_libraries(${reference} PRIVATE recorder_headers pthread ${CUPTI_LIBRARY})
  set_target_properties(${reference} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
endforeach()
target_link_libraries(event_timer PRIVATE CUDA::cuda_driver)

add_recorder_library(restless)
target_sources(restless PRIVATE restless.c)
foreach(name gate_open visit_step schedule_has_had_enough schedule_wants_visit schedule_is_spent
             schedule_allows_leaving schedule_must_end_visit budget_left)
  target_link_options(restless PRIVATE LINKER:--wrap=${name})
endforeach()
set_target_properties(restless PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})

add_library(crash_trace MODULE crash_trace.c)
set_target_properties(crash_trace PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})

file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} run *.py workloads/*.py
  programs/mistakes.cu)
foreach(script ${scripts})
  configure_file(${script} ${folder}/${script} COPYONLY)
endforeach()
install(DIRECTORY ${folder} DESTINATION share/roofprobe USE_SOURCE_PERMISSIONS
  COMPONENT gpu-tests PATTERN __pycache__ EXCLUDE)

add_test(NAME gpu COMMAND ${folder}/run)
set_tests_properties(gpu PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 3600 RUN_SERIAL ON)
