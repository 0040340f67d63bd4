find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

function(add_api_test name)
  add_test(NAME api.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_program.py
                                    $<TARGET_FILE:warpsan> ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu ${ARGN})
endfunction()

add_api_test(runtime)
add_api_test(graphs)
add_api_test(nvcc_dialect)
add_api_test(textures)
add_api_test(ordering --devices 2)
add_api_test(misuse)
add_api_test(mixed_default_streams ${CMAKE_CURRENT_SOURCE_DIR}/per_thread_unit.cpp)

# The headers must also serve files that a host compiler builds.
foreach(language IN ITEMS "c;-std=c99" "c++;-std=c++11")
  list(GET language 0 name)
  add_test(NAME api.headers_in_${name}
           COMMAND ${CMAKE_C_COMPILER} -x ${language} -Wall -Wextra -Werror -fsyntax-only -I${PROJECT_SOURCE_DIR}/emu/include
                   -include cuda.h -include cuda_profiler_api.h -include nvToolsExt.h /dev/null)
endforeach()
