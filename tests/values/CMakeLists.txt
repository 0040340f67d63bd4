find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_test(NAME values.with_and_without_debug
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compare_values.py $<TARGET_FILE:warpsan>)
