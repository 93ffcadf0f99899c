find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME bench.rounds WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts
    ${Python3_EXECUTABLE} -B -m unittest test_rounds test_interruption)
