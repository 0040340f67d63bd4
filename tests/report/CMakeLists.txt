add_library(report_fake_runtime SHARED fake_runtime.cpp)
target_link_libraries(report_fake_runtime PRIVATE warpsan_run)
set_target_properties(report_fake_runtime PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(report_actor actor.cpp)
target_link_libraries(report_actor PRIVATE report_fake_runtime Threads::Threads)

add_executable(report_test options_test.cpp policy_test.cpp text_test.cpp)
target_link_libraries(report_test PRIVATE warpsan_options GTest::gmock GTest::gtest_main)
add_test(NAME report.library COMMAND report_test)

add_executable(report_helper_test helper_test.cpp)
target_link_libraries(report_helper_test PRIVATE report_fake_runtime GTest::gtest_main)
add_test(NAME report.gtest_helper COMMAND report_helper_test)

# Tests spend their time being compiled.
target_compile_options(report_test PRIVATE -O0)
target_compile_options(report_helper_test PRIVATE -O0)

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
add_test(NAME report.process COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/process_test.py)
set_tests_properties(report.process PROPERTIES ENVIRONMENT ACTOR=$<TARGET_FILE:report_actor>)
