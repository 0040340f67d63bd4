find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
add_test(NAME project.installed COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.py)
set_tests_properties(project.installed PROPERTIES COST 60
  ENVIRONMENT "WARPSAN=$<TARGET_FILE:warpsan>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/driver")
