find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(WARPSAN_TEST_CCCL "" CACHE STRING "Run the Thrust tests on this CCCL instead of the default Thrust")

add_executable(thrust_contracts_test contracts_test.cpp ${PROJECT_SOURCE_DIR}/thrust_shim/contracts.cpp
               ${PROJECT_SOURCE_DIR}/thrust_shim/cub_contracts.cpp)
target_include_directories(thrust_contracts_test PRIVATE ${PROJECT_SOURCE_DIR}/thrust_shim/include)
target_compile_definitions(thrust_contracts_test PRIVATE WARPSAN_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           WARPSAN_CCCL_DIR="${WARPSAN_PARTS_DIR}/cccl")
target_compile_options(thrust_contracts_test PRIVATE -O0)
target_link_libraries(thrust_contracts_test PRIVATE fmt::fmt GTest::gtest_main)
add_test(NAME thrust.contracts COMMAND thrust_contracts_test)

# The program is built once, by warpsan, and run with the plainest schedule and with seeded ones.
set(program ${CMAKE_CURRENT_BINARY_DIR}/all_tests)
add_test(NAME thrust.build
         COMMAND warpsan cc $<$<BOOL:${WARPSAN_TEST_CCCL}>:--cccl=${WARPSAN_TEST_CCCL}>
                 ${CMAKE_CURRENT_SOURCE_DIR}/all_tests.cu -lgtest_main -lgtest -o ${program}
         COMMAND_EXPAND_LISTS)
set_tests_properties(thrust.build PROPERTIES FIXTURES_SETUP thrust_program)
foreach(seed 0 1 2)
  add_test(NAME thrust.seed${seed} COMMAND ${program} --gtest_brief=1)
  set_tests_properties(thrust.seed${seed} PROPERTIES FIXTURES_REQUIRED thrust_program
                       ENVIRONMENT WARPSAN_OPTIONS=seed=${seed})
endforeach()

# Builds a GoogleTest program with warpsan, and runs it once. The rest of the arguments are warpsan's.
function(add_program_test name source)
  add_test(NAME ${name}.build COMMAND warpsan cc ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/${source} -lgtest_main -lgtest
                                      -o ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_BINARY_DIR}/${name} --gtest_brief=1)
  set_tests_properties(${name}.build PROPERTIES FIXTURES_SETUP ${name})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED ${name})
endfunction()

if(WARPSAN_TEST_CCCL)
  add_program_test(thrust.cub all_cub_tests.cu --cccl=${WARPSAN_TEST_CCCL})
else()
  add_program_test(thrust.cub all_cub_tests.cu)
endif()

# The collectives run a warp at a time here, and a thread at a time under the seed of thrust.current_cub.
set_tests_properties(thrust.cub PROPERTIES ENVIRONMENT WARPSAN_OPTIONS=mechanism=warps)

add_test(NAME thrust.own_cub
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/own_cub_test.py $<TARGET_FILE:warpsan>)

add_test(NAME thrust.implied_headers
         COMMAND warpsan run $<$<BOOL:${WARPSAN_TEST_CCCL}>:--cccl=${WARPSAN_TEST_CCCL}>
                 ${CMAKE_CURRENT_SOURCE_DIR}/implied_headers.cu
         COMMAND_EXPAND_LISTS)

if(EXISTS ${WARPSAN_PARTS_DIR}/cccl/3)
  add_test(NAME thrust.current_cccl
           COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/tests/api/check_program.py $<TARGET_FILE:warpsan>
                   ${CMAKE_CURRENT_SOURCE_DIR}/current_cccl.cu --cccl 3)
  add_program_test(thrust.current_cub all_cub_tests.cu --cccl=3)
  set_tests_properties(thrust.current_cub PROPERTIES ENVIRONMENT WARPSAN_OPTIONS=seed=1)
  add_program_test(thrust.current_iterators current_iterators_test.cu --cccl=3)
else()
  message(WARNING "The tests thrust.current_* are left out. They need CCCL 3, which tools/install-cccl gets with a conda client.")
endif()

# A few of the examples that Debian installs. Where they are missing the test fails, and 'tools/install-packages develop'
# brings them.
set(WARPSAN_THRUST_EXAMPLES /usr/share/doc/libthrust-dev/examples CACHE PATH "The folder of Thrust's examples")
set(examples summary_statistics.cu weld_vertices.cu histogram.cu)
list(TRANSFORM examples PREPEND ${WARPSAN_THRUST_EXAMPLES}/)
add_test(NAME thrust.examples
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compare_with_cpu.py $<TARGET_FILE:warpsan> ${examples})
set_tests_properties(thrust.examples PROPERTIES REQUIRED_FILES "${examples}")
