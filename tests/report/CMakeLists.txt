add_library(report_fake_runtime SHARED fake_runtime.cpp)
target_link_libraries(report_fake_runtime PRIVATE warpsan_run)
set_target_properties(report_fake_runtime PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(report_actor actor.cpp)
target_link_libraries(report_actor PRIVATE report_fake_runtime Threads::Threads)
target_compile_options(report_actor PRIVATE -Wno-missing-field-initializers)
