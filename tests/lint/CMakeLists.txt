find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
add_test(NAME lint.floor_plan COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/floor_plan_test.py)
