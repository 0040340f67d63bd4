find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(name IN ITEMS integers operators floats math_flags narrow_floats groups libraries)
  add_test(NAME device.${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/device_test.py AgreesWithGpu.test_${name})
  set_tests_properties(device.${name} PROPERTIES ENVIRONMENT WARPSAN=$<TARGET_FILE:warpsan>)
endforeach()

add_test(NAME device.faults COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/api/check_program.py
                                    $<TARGET_FILE:warpsan> ${CMAKE_CURRENT_SOURCE_DIR}/faults.cu)

add_test(NAME device.narrow_expansion COMMAND warpsan run ${CMAKE_CURRENT_SOURCE_DIR}/narrow_expansion.cu)

foreach(mechanism IN ITEMS threads warps)
  add_test(NAME device.whole_${mechanism} COMMAND warpsan run --mechanism=${mechanism} ${CMAKE_CURRENT_SOURCE_DIR}/whole_warps.cu)
endforeach()
# On a machine with AVX-512, nothing else runs the code for AVX2.
add_test(NAME device.whole_warps_with_avx2 COMMAND warpsan run ${CMAKE_CURRENT_SOURCE_DIR}/whole_warps.cu)
set_tests_properties(device.whole_warps_with_avx2 PROPERTIES ENVIRONMENT WARPSAN_PROCESSOR=x86-64-v3)
