set(preload ${PROJECT_SOURCE_DIR}/preload)
file(GLOB parts CONFIGURE_DEPENDS ${preload}/code/*.c ${preload}/host/*.c ${preload}/table/*.c
  ${preload}/policy/*.c ${preload}/stack/*.c ${preload}/calls/*.c
  ${preload}/watch/callers.c ${preload}/watch/transfers.c)
add_library(recorder_sanitized STATIC ${parts})
target_link_libraries(recorder_sanitized PUBLIC recorder_headers report_sanitized ${CMAKE_DL_LIBS})

foreach(name policy ranking schedule times splitting side_file scan watch)
  add_unit_test(recorder_${name} test_${name}.c)
  target_link_libraries(test_recorder_${name} PRIVATE recorder_sanitized)
endforeach()

# CUPTI loads its host library with RTLD_DEEPBIND, which the address sanitizer refuses.
file(GLOB planning CONFIGURE_DEPENDS ${preload}/visit/cupti/*.c ${preload}/host/*.c
  ${preload}/format/counters.c ${preload}/shared/*.c)
add_executable(test_recorder_plan test_plan.c ${planning})
set_target_properties(test_recorder_plan PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(test_recorder_plan PRIVATE -fsanitize=undefined -fno-sanitize-recover=all)
target_link_libraries(test_recorder_plan PRIVATE -fsanitize=undefined recorder_headers
  ${CMOCKA_LIBRARY} ${CMAKE_DL_LIBS})
add_test(NAME unit.recorder_plan COMMAND test_recorder_plan)
set_tests_properties(unit.recorder_plan PROPERTIES SKIP_RETURN_CODE 77)

# Every architecture from Turing on that this nvcc knows, with its own instructions where it has some.
execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE targets)
string(REGEX MATCHALL "sm_(75|[89][0-9]|1[0-9][0-9])" targets "${targets}")
list(TRANSFORM targets REPLACE "sm_(90|100|120)" "sm_\\1a")
set(cubins ${CMAKE_CURRENT_BINARY_DIR}/cubins)
file(MAKE_DIRECTORY ${cubins})
function(add_cubin name)
  add_custom_command(OUTPUT ${cubins}/${name}.cubin DEPENDS examples.cu
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -cubin ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/examples.cu
            -o ${cubins}/${name}.cubin)
  target_sources(test_recorder_scan PRIVATE ${cubins}/${name}.cubin)
endfunction()
foreach(target ${targets})
  add_cubin(${target} -arch=${target})
endforeach()
add_cubin(lines -arch=sm_90a -lineinfo)
add_cubin(debug -arch=sm_90a -G)
add_cubin(relocatable -arch=sm_90a -rdc=true)
target_compile_definitions(test_recorder_scan PRIVATE CUBINS="${cubins}")
