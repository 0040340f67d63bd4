find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

# It is not built by warpsan, which would check its atomics in the middle of the runtime's own allocations.
add_library(counted_allocations OBJECT counted_allocations.cpp)

function(add_growth_test name class)
  add_test(NAME growth.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/growth_test.py
                                       $<TARGET_FILE:warpsan> $<TARGET_OBJECTS:counted_allocations> ${class})
endfunction()

add_growth_test(collections Collections)
add_growth_test(endless_loops EndlessLoops)
add_growth_test(many_findings ManyFindings)
# The other two measure the allocator, which the sanitizers replace.
set_tests_properties(growth.collections PROPERTIES LABELS engine)
