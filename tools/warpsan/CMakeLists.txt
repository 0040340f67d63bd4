find_library(XXHASH_LIBRARY xxhash REQUIRED)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/precompiled ${WARPSAN_PARTS_DIR}/precompiled SYMBOLIC)

add_library(warpsan_driver STATIC
  arguments.cpp
  builder.cpp
  cache.cpp
  cc_command.cpp
  commands.cpp
  completion_command.cpp
  debug_command.cpp
  dependencies.cpp
  diagnostics.cpp
  files.cpp
  front_end.cpp
  help.cpp
  installation.cpp
  precompiled.cpp
  process.cpp
  report_command.cpp
  request.cpp
  respell.cpp
  run_command.cpp
  schedules.cpp
  stand_ins.cpp
  text.cpp
  toolkit.cpp
  trace_command.cpp
)
target_link_libraries(warpsan_driver PUBLIC warpsan_options fmt::fmt Threads::Threads PRIVATE warpsan_trace_views ${XXHASH_LIBRARY})
# The command waits for other programs, so optimising it only lengthens the build.
target_compile_options(warpsan_driver PRIVATE -O0)
target_compile_definitions(warpsan_driver PUBLIC WARPSAN_VERSION="${PROJECT_VERSION}")

add_executable(warpsan main.cpp)
target_link_libraries(warpsan PRIVATE warpsan_driver)

# Building the command builds everything that it needs to check a program.
add_dependencies(warpsan warpsan_runtime)
foreach(part warpsan-lower warpsan_fast_path)
  if(TARGET ${part})
    add_dependencies(warpsan ${part})
  endif()
endforeach()
