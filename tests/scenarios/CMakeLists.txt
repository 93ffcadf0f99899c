find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_definitions(KERNELS_CUBIN="${PROJECT_BINARY_DIR}/tests/fake_cuda/kernels.cubin")

file(GLOB programs CONFIGURE_DEPENDS programs/*.c)
list(FILTER programs EXCLUDE REGEX "like_the_runtime")
add_library(scenario_objects OBJECT ${programs})
target_link_libraries(scenario_objects PUBLIC fake_cuda ${CMAKE_DL_LIBS})
target_compile_options(scenario_objects PRIVATE -Wno-deprecated-declarations)
foreach(program scenario scenario_with_cupti scenario_tsan)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE scenario_objects)
  set_target_properties(${program} PROPERTIES ENABLE_EXPORTS ON)
endforeach()
target_link_options(scenario_with_cupti PRIVATE LINKER:--no-as-needed)
target_link_libraries(scenario_with_cupti PRIVATE fake_cupti_13.0)

add_executable(like_the_runtime programs/like_the_runtime.c)
target_link_libraries(like_the_runtime PRIVATE recorder_headers ${CMAKE_DL_LIBS})

foreach(preload neighbour plugin linked_guest python full_disk stalled_disk sudden_exit exit_watcher)
  add_library(${preload} MODULE preloads/${preload}.c)
  target_link_libraries(${preload} PRIVATE recorder_headers ${CMAKE_DL_LIBS})
  target_link_options(${preload} PRIVATE LINKER:-Bsymbolic-functions)
endforeach()

# It lies two folders below the build's, where it finds the reporter.
add_recorder_library(recorder_tsan)
target_compile_options(recorder_tsan PRIVATE -fsanitize=thread,undefined -fno-sanitize-recover=undefined -g)
target_link_options(recorder_tsan PRIVATE -fsanitize=thread,undefined)
target_link_options(scenario_tsan PRIVATE -fsanitize=thread)

add_custom_target(scenarios)
add_dependencies(scenarios recorder roofprobe stand_ins scenario scenario_with_cupti scenario_tsan
  like_the_runtime neighbour plugin linked_guest python full_disk stalled_disk sudden_exit
  exit_watcher recorder_tsan)

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module ${modules})
  get_filename_component(module ${module} NAME_WE)
  string(REPLACE test_ scenarios. name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${module})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "SCENARIO_BUILD=${PROJECT_BINARY_DIR};SCENARIO_TOOLKIT=${CUDAToolkit_BIN_DIR}")
endforeach()
