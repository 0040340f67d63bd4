add_executable(warpsan
  arguments.cpp batch_command.cpp cc_command.cpp commands.cpp completion_command.cpp debug_command.cpp help.cpp
  main.cpp report_command.cpp run_command.cpp schedules.cpp stand_ins.cpp trace_command.cpp)
target_link_libraries(warpsan PRIVATE warpsan_driver warpsan_options warpsan_trace_views Threads::Threads)
target_compile_options(warpsan PRIVATE -O0)
target_compile_definitions(warpsan PRIVATE WARPSAN_VERSION="${PROJECT_VERSION}")

# Building the command builds everything that it needs to check a program.
add_dependencies(warpsan warpsan_runtime)
foreach(part warpsan-lower warpsan_fast_path)
  if(TARGET ${part})
    add_dependencies(warpsan ${part})
  endif()
endforeach()
