find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
foreach(subject hash stale_code)
  add_test(NAME abi.${subject} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py)
  set_tests_properties(abi.${subject} PROPERTIES
    ENVIRONMENT "WARPSAN=$<TARGET_FILE:warpsan>;CMAKE=${CMAKE_COMMAND};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/driver")
endforeach()
