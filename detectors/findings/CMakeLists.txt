warpsan_runtime_part(warpsan_findings
  SOURCES collector.cpp host_callers.cpp operand_sites.cpp words.cpp
  USES warpsan_report warpsan_happens_before)

# libbacktrace comes with GCC, in GCC's own folder. Only that one header may be read from there.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libbacktrace.a OUTPUT_VARIABLE backtrace_library
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET backtrace_library PARENT_PATH gcc_folder)
find_file(WARPSAN_BACKTRACE_HEADER backtrace.h HINTS ${gcc_folder}/include REQUIRED)
configure_file(${WARPSAN_BACKTRACE_HEADER} libbacktrace/backtrace.h COPYONLY)
target_include_directories(warpsan_findings SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/libbacktrace)
target_link_libraries(warpsan_findings PRIVATE ${backtrace_library})
# A checked program may have its own.
target_link_options(warpsan_runtime PRIVATE LINKER:--exclude-libs=libbacktrace.a)
