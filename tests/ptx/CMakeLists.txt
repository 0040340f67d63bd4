find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(name IN ITEMS edge_values memory faults cub)
  add_test(NAME ptx.${name} COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/api/check_program.py
                                    $<TARGET_FILE:warpsan> ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu)
endforeach()

add_executable(ptx_parser_test parser_test.cpp)
target_link_libraries(ptx_parser_test PRIVATE warpsan_ptx GTest::gtest_main)
add_test(NAME ptx.parser COMMAND ptx_parser_test)
