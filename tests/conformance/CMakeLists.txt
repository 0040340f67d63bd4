find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(WARPSAN_CONFORMANCE_FLAGS "" CACHE STRING "More nvcc flags for the conformance cases, such as -O3 or -G")

file(GLOB cases CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cu)
foreach(case IN LISTS cases)
  string(REGEX REPLACE "(.*)/(.*)\\.cu" "conformance.\\1.\\2" name ${case})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_case.py $<TARGET_FILE:warpsan>
                                ${CMAKE_CURRENT_SOURCE_DIR}/${case} ${WARPSAN_CONFORMANCE_FLAGS})
endforeach()
