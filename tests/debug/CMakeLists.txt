find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
add_test(NAME debug.dialogues COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/dialogue_test.py)
set_tests_properties(debug.dialogues PROPERTIES
  ENVIRONMENT "WARPSAN=$<TARGET_FILE:warpsan>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/trace")
