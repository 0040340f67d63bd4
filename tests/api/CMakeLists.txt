find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(add_api_test name)
  add_test(NAME api.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_program.py
                                    $<TARGET_FILE:warpsan> ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu ${ARGN})
  set_tests_properties(api.${name} PROPERTIES LABELS engine)
endfunction()

add_api_test(runtime)
add_api_test(graphs)
add_api_test(graph_nodes)
add_api_test(conditional_nodes -lcuda)
add_api_test(programmatic_edges)
add_api_test(managed_ranges)
add_api_test(nvcc_dialect)
add_api_test(more_nvcc_dialect)
add_api_test(textures)
add_api_test(ordering --devices 2)
add_api_test(misuse)
add_api_test(refusals)
add_api_test(capture_rules)
add_api_test(reset)
add_api_test(stream_ordered_memory)
add_api_test(host_threads -std=c++20)
add_api_test(openmp -Xcompiler -fopenmp)
add_api_test(persistent_kernels)
add_api_test(narrow_types)
add_api_test(driver)
add_api_test(driver_faults)
add_api_test(virtual_memory)
add_api_test(tensor_maps)
add_api_test(clusters)
add_api_test(declarations -lcuda -lcufft -lcusparse -lnvrtc -lnvidia-ml)
add_api_test(separate -rdc=true ${CMAKE_CURRENT_SOURCE_DIR}/separate_unit.cu)
add_api_test(mixed_default_streams ${CMAKE_CURRENT_SOURCE_DIR}/per_thread_unit.cpp)

# Another build of a program. These have no label: under AddressSanitizer, malloc is not the runtime's.
function(add_api_variant name program)
  add_test(NAME api.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_program.py
                                    $<TARGET_FILE:warpsan> ${CMAKE_CURRENT_SOURCE_DIR}/${program}.cu ${ARGN})
endfunction()

add_api_variant(host_bounds host_bounds -lcuda -lcublas)
add_api_variant(host_bounds_optimised host_bounds -O3 -lcuda -lcublas)
add_api_variant(batched_copies batched_copies -lcuda)
add_api_variant(freed_batch_source freed_batch_source -std=c++20)
set(device_launches_flags -rdc=true ${CMAKE_CURRENT_SOURCE_DIR}/device_launches_unit.cu)
add_api_variant(device_launches device_launches ${device_launches_flags})
add_api_variant(device_launches_on_fibers device_launches -G --seed 1 ${device_launches_flags})
add_api_variant(device_launches_compiled_at_launch device_launches -O3 --compile-kernels=launch ${device_launches_flags})
set(devices_flags --devices 2 -lcuda -lcublas -rdc=true ${CMAKE_CURRENT_SOURCE_DIR}/devices_unit.cu)
add_api_test(devices ${devices_flags})
add_api_variant(devices_on_fibers devices -G ${devices_flags})
add_api_variant(devices_compiled_at_launch devices --compile-kernels=launch ${devices_flags})

add_test(NAME api.waits COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/waits_test.py $<TARGET_FILE:warpsan>)

add_test(NAME api.plugin_builds COMMAND warpsan cc -shared -Xcompiler -fPIC ${CMAKE_CURRENT_SOURCE_DIR}/plugin.cu -o plugin.so)
add_test(NAME api.closed_plugin COMMAND warpsan run ${CMAKE_CURRENT_SOURCE_DIR}/plugin_host.cu -- ./plugin.so)
set_tests_properties(api.plugin_builds PROPERTIES FIXTURES_SETUP plugin)
set_tests_properties(api.closed_plugin PROPERTIES FIXTURES_REQUIRED plugin
                     PASS_REGULAR_EXPRESSION "^3\n3\nwarpsan: no errors|^warpsan: no errors[^\n]*\n3\n3\n")

add_test(NAME api.toolkit_targets
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/toolkit ${CMAKE_CURRENT_BINARY_DIR}/toolkit
                 --build-generator ${CMAKE_GENERATOR} --build-options -DCUDAToolkit_ROOT=${WARPSAN_PARTS_DIR}/cuda
                 --test-command linked)

# The headers must also serve files that a host compiler builds.
function(add_header_test language standard)
  list(TRANSFORM ARGN PREPEND -include)
  add_test(NAME api.headers_in_${standard}
           COMMAND ${CMAKE_C_COMPILER} -x ${language} -std=${standard} -Wall -Wextra -Werror -fsyntax-only
                   -I${PROJECT_SOURCE_DIR}/emu/include ${ARGN} /dev/null)
endfunction()

set(c_headers cudaTypedefs.h cuda_profiler_api.h nvToolsExt.h cufftXt.h nvml.h nvrtc.h)
add_header_test(c c99 ${c_headers} cusolverDn.h cusolverSp.h)
add_header_test(c++ c++11 ${c_headers})
add_header_test(c++ c++17 cuComplex.h cuda_fp4.h cusparse.h curand_kernel.h cuda/atomic cuda/std/array cuda/std/tuple)
add_test(NAME api.thrust_in_c++14
         COMMAND g++ -x c++ -std=c++14 -fsyntax-only -I${WARPSAN_PARTS_DIR}/cuda/include -include thrust/device_vector.h /dev/null)
