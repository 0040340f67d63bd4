find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(name IN ITEMS edge_values memory faults cub)
  add_test(NAME ptx.${name} COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/api/check_program.py
                                    $<TARGET_FILE:warpsan> ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu)
endforeach()

function(add_tile_test name program)
  add_test(NAME ptx.${name} COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/api/check_program.py
                                    $<TARGET_FILE:warpsan> ${CMAKE_CURRENT_SOURCE_DIR}/${program}.cu -arch=sm_90a ${ARGN})
endfunction()

foreach(name IN ITEMS bulk_reductions hopper_headers tensor_copies wgmma wide_atomics)
  add_tile_test(${name} ${name})
endforeach()
# With -G it compiles soonest.
add_tile_test(wgmma_with_avx2 wgmma -G)
set_tests_properties(ptx.wgmma_with_avx2 PROPERTIES ENVIRONMENT WARPSAN_PROCESSOR=x86-64-v3)
# tests/thrust warns if this is missing.
if(EXISTS ${WARPSAN_PARTS_DIR}/cccl/3)
  add_tile_test(hopper_headers_of_cccl hopper_headers --cccl 3)
  add_tile_test(cub_device_transform cub_device_transform --cccl 3)
endif()

add_executable(ptx_parser_test parser_test.cpp)
target_link_libraries(ptx_parser_test PRIVATE warpsan_ptx GTest::gtest_main)
add_test(NAME ptx.parser COMMAND ptx_parser_test)
