find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(add_marked_program name program)
  add_test(NAME checks.${name} COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/api/check_program.py
                                       $<TARGET_FILE:warpsan> ${CMAKE_CURRENT_SOURCE_DIR}/${program}.cu ${ARGN})
endfunction()

foreach(program bounds lanes loops operands undefined waits)
  add_marked_program(${program} ${program})
  add_marked_program(${program}_on_fibers ${program} -G --seed 1)
endforeach()
add_marked_program(waits_at_device_scope waits -DWIDE)
add_marked_program(updates updates)
add_marked_program(loop_values loop_values)
add_marked_program(long_kernel long_kernel)
add_marked_program(dead_library_read dead_library_read)
add_marked_program(host_order host_order)
add_marked_program(host_order_optimised host_order -O3)
add_marked_program(host_loops host_loops -O2)
add_marked_program(dependent_launch dependent_launch -std=c++20)
add_marked_program(dependent_launch_on_fibers dependent_launch -std=c++20 -G --seed 1)
add_marked_program(nvtx_pool nvtx_pool)
add_marked_program(spans spans)
add_marked_program(spans_in_cxx20 spans -std=c++20)

foreach(program bounds lanes undefined)
  add_marked_program(${program}_compiled_at_launch ${program} --compile-kernels=launch)
endforeach()

# Programs whose marks also hold a finding to what it says.
function(add_explained_program name program)
  add_test(NAME checks.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_explained.py
                                       $<TARGET_FILE:warpsan> ${CMAKE_CURRENT_SOURCE_DIR}/${program}.cu ${ARGN})
endfunction()

foreach(program overflow rows_and_stacks unset_locals unwritten_values wide_reads)
  add_explained_program(${program} ${program})
  add_explained_program(${program}_on_fibers ${program} -G)
  add_explained_program(${program}_compiled_at_launch ${program} -O3 --compile-kernels=launch)
endforeach()

foreach(program batched_copies conditional_nodes early_dependencies)
  add_explained_program(${program} ${program} -std=c++20)
endforeach()
add_explained_program(batched_copies_optimised batched_copies -std=c++20 -O3)
add_explained_program(device_launches device_launches -rdc=true)
add_explained_program(device_launches_on_fibers device_launches -rdc=true -G)
add_test(NAME checks.endless_nesting
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/endless_nesting_test.py $<TARGET_FILE:warpsan>)

foreach(program bulk_copies clusters matrix_products)
  add_explained_program(${program} ${program} -arch=sm_90a)
  add_explained_program(${program}_on_fibers ${program} -arch=sm_90a -G)
endforeach()
add_explained_program(stale_parity stale_parity -arch=sm_90a)

add_explained_program(host_pointers host_pointers ${CMAKE_CURRENT_SOURCE_DIR}/host_pointers_library.cpp)
add_explained_program(host_pointers_optimised host_pointers ${CMAKE_CURRENT_SOURCE_DIR}/host_pointers_library.cpp -O3 -G)

add_test(NAME checks.refusals
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/refusals_test.py $<TARGET_FILE:warpsan>)
add_test(NAME checks.runs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/runs_test.py $<TARGET_FILE:warpsan>)
