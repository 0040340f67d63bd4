warpsan_runtime_part(warpsan_findings
  SOURCES collector.cpp contract_words.cpp host_callers.cpp operand_sites.cpp vector_names.cpp words.cpp
  USES warpsan_report warpsan_happens_before)

# libbacktrace comes with GCC, in GCC's own folder. Only that one header may be read from there.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libbacktrace.a OUTPUT_VARIABLE backtrace_library
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET backtrace_library PARENT_PATH gcc_folder)
find_file(WARPSAN_BACKTRACE_HEADER backtrace.h HINTS ${gcc_folder}/include REQUIRED)
configure_file(${WARPSAN_BACKTRACE_HEADER} libbacktrace/backtrace.h COPYONLY)
target_include_directories(warpsan_findings SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/libbacktrace)
target_link_libraries(warpsan_findings PRIVATE ${backtrace_library})

# The C++ library's demangler gives up on names as long as CUTLASS's.
execute_process(COMMAND ${WARPSAN_LLVM_CONFIG} --prefix OUTPUT_VARIABLE llvm_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
target_include_directories(warpsan_findings SYSTEM PRIVATE ${llvm_folder}/include)
target_link_libraries(warpsan_findings PRIVATE ${llvm_folder}/lib/libLLVMDemangle.a)

# A checked program may have its own copies.
target_link_options(warpsan_runtime PRIVATE LINKER:--exclude-libs=libbacktrace.a:libLLVMDemangle.a)
