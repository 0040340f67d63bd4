find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(program routines products statuses random faults)
  add_test(NAME libraries.${program}
           COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/api/check_program.py $<TARGET_FILE:warpsan>
                   ${CMAKE_CURRENT_SOURCE_DIR}/${program}.cu -lcublas -lcublasLt -lcurand)
endforeach()

add_test(NAME libraries.reports
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/reports_test.py $<TARGET_FILE:warpsan>)
