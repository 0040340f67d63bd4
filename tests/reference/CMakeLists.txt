add_library(reference_detector STATIC generator.cpp reference_detector.cpp)
target_compile_options(reference_detector PRIVATE -O1)

set(compare ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compare_with_reference)
add_test(NAME reference.build
         COMMAND warpsan cc -std=c++20 -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/compare.cu
                 $<TARGET_FILE:reference_detector> -o ${compare})
set_tests_properties(reference.build PROPERTIES FIXTURES_SETUP reference)

function(add_comparison name options)
  add_test(NAME reference.${name} COMMAND ${compare} ${ARGN})
  # The programs race on purpose, so only the comparison decides the status.
  set_tests_properties(reference.${name} PROPERTIES FIXTURES_REQUIRED reference
                       ENVIRONMENT "WARPSAN_OPTIONS=--checks=deadlock ${options}")
endfunction()

add_comparison(in_order "--jobs=1" 0 1500)
add_comparison(shuffled "--jobs=1 --seed=5" 1500 1500)
add_comparison(three_workers "--jobs=3" 3000 3000 any-order)

add_executable(clock_test clock_test.cpp ${PROJECT_SOURCE_DIR}/detectors/happens_before/vector_clock.cpp)
target_compile_options(clock_test PRIVATE -O0)
target_link_libraries(clock_test PRIVATE GTest::gtest_main)
add_test(NAME reference.clock COMMAND clock_test)
