find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
add_test(NAME insight.checks COMMAND Python3::Interpreter -B -m unittest discover -p *_test.py
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(insight.checks PROPERTIES
  ENVIRONMENT "WARPSAN=$<TARGET_FILE:warpsan>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/trace")
