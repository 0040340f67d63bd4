add_library(reference_detector STATIC
  cluster_programs.cpp cluster_rules.cpp common_choices.cpp coverage.cpp interpreted_programs.cpp kernel_arguments.cpp
  kernel_generator.cpp kernel_source.cpp kernel_trace.cpp memory.cpp program.cpp reference_detector.cpp)
add_executable(print_kernels print_kernels.cpp)
target_link_libraries(print_kernels PRIVATE reference_detector)

# The programs race on purpose, so races do not decide the status. Only the comparison and these other faults do.
function(add_comparison name fixture options)
  add_test(NAME ${name} COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${fixture} ${ARGN})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED ${fixture} ENVIRONMENT
                       "WARPSAN_OPTIONS=--checks=deadlock,out-of-bounds,misaligned,barrier-divergence ${options}")
endfunction()

function(add_interpreter name fixture source)
  add_test(NAME ${name}
           COMMAND warpsan cc -std=c++20 -arch=sm_90a -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/compare.cu
                   ${CMAKE_CURRENT_SOURCE_DIR}/${source} $<TARGET_FILE:reference_detector>
                   -o ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${fixture})
  set_tests_properties(${name} PROPERTIES FIXTURES_SETUP ${fixture})
endfunction()

add_interpreter(reference.build compare_interpreted interpreter.cu)
add_comparison(reference.in_order compare_interpreted "--jobs=1 --mechanism=threads" 0 3000)
add_comparison(reference.shuffled compare_interpreted "--jobs=1 --seed=5" 3000 3000)
add_comparison(reference.three_workers compare_interpreted "--jobs=3" 6000 3000 any-order)
add_comparison(reference.warps compare_interpreted "--jobs=1 --mechanism=warps" 12000 3000)
add_comparison(reference.collected compare_interpreted "--jobs=1 --collect-every=1" 10000 1500)

add_interpreter(reference.build_clusters compare_clusters cluster_interpreter.cu)
add_comparison(reference.clusters_as_threads compare_clusters "--jobs=1 --mechanism=threads" 0 1000)
add_comparison(reference.clusters_as_warps compare_clusters "--jobs=1 --mechanism=warps" 1000 1000)
add_comparison(reference.clusters_shuffled compare_clusters "--jobs=3 --seed=5 --collect-every=1" 2000 1000 any-order)

function(add_kernels name first count)
  add_test(NAME compiled_kernels.build_${name}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build_compiled ${PROJECT_BINARY_DIR} ${first} ${count}
                   ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compare_${name} ${ARGN})
  set_tests_properties(compiled_kernels.build_${name} PROPERTIES FIXTURES_SETUP compare_${name})
endfunction()

add_kernels(optimised 0 70)
add_comparison(compiled_kernels.in_order compare_optimised "--jobs=1 --mechanism=warps" 0 4000)
add_comparison(compiled_kernels.shuffled compare_optimised "--jobs=1 --seed=5" 6000 2000)
add_comparison(compiled_kernels.three_workers compare_optimised "--jobs=3 --mechanism=warps" 8000 2000)
add_comparison(compiled_kernels.threads compare_optimised "--jobs=1 --mechanism=threads" 14000 3000)
add_comparison(compiled_kernels.tight_limits compare_optimised "--jobs=1 --mechanism=warps --tight-limits" 22000 3000)
add_comparison(compiled_kernels.collected compare_optimised "--jobs=3 --collect-every=1" 12000 2000)

# On a machine with AVX-512, nothing else runs the checks for AVX2.
add_kernels(avx2 100 30)
add_comparison(compiled_kernels.with_avx2 compare_avx2 "--jobs=1 --mechanism=warps" 26000 2000)
set_property(TEST compiled_kernels.build_avx2 compiled_kernels.with_avx2 APPEND PROPERTY ENVIRONMENT WARPSAN_PROCESSOR=x86-64-v3)

# With -G each thread has a fiber, and no work-item loop runs them.
add_kernels(debug 70 28 -G)
add_comparison(compiled_kernels.on_fibers compare_debug "--jobs=1" 10000 2000)

# Host loops, of which the compiler makes a second copy without announcements.
add_test(NAME reference.build_host_loops
         COMMAND warpsan cc -O2 -std=c++20 -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/host_loops.cu
                 $<TARGET_FILE:reference_detector> -Xlinker --wrap=__warpsan_on_host_access
                 -o ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/compare_host_loops)
set_tests_properties(reference.build_host_loops PROPERTIES FIXTURES_SETUP compare_host_loops)
add_comparison(reference.host_loops compare_host_loops "" 0 6000)

add_executable(clock_test clock_test.cpp ${PROJECT_SOURCE_DIR}/detectors/happens_before/vector_clock.cpp)
target_compile_options(clock_test PRIVATE -O0)
# The test counts the clock's function calls, as a measure of its work that needs no timer.
set_source_files_properties(${PROJECT_SOURCE_DIR}/detectors/happens_before/vector_clock.cpp
                            PROPERTIES COMPILE_OPTIONS -finstrument-functions SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(clock_test PRIVATE GTest::gtest_main)
add_test(NAME reference.clock COMMAND clock_test)

# The checking build gets smaller comparisons of its own. There each access is also compared with the general rule.
add_comparison(reference.brief compare_interpreted "--jobs=3 --seed=2 --collect-every=5" 9000 300 any-order)
add_comparison(reference.brief_as_warps compare_interpreted "--jobs=1 --mechanism=warps" 16000 400)
add_comparison(reference.brief_in_clusters compare_clusters "--jobs=1 --mechanism=warps" 3000 300)
add_comparison(compiled_kernels.brief_as_warps compare_optimised "--jobs=1 --mechanism=warps" 18000 1000)
add_comparison(compiled_kernels.brief_tight compare_optimised "--jobs=1 --mechanism=warps --tight-limits" 19000 1000)
add_comparison(compiled_kernels.brief_as_threads compare_optimised "--jobs=1 --mechanism=threads" 20000 1000)
set_tests_properties(reference.brief reference.brief_as_warps reference.brief_in_clusters compiled_kernels.brief_as_warps
                     compiled_kernels.brief_tight compiled_kernels.brief_as_threads PROPERTIES LABELS engine)
add_dependencies(warpsan_engine_tests reference_detector print_kernels)
