find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(case IN ITEMS AgreesWithGpu Faults)
  add_test(NAME device.${case} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/device_test.py ${case})
  set_tests_properties(device.${case} PROPERTIES ENVIRONMENT WARPSAN=$<TARGET_FILE:warpsan>)
endforeach()
