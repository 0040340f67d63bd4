warpsan_command_part(warpsan_nvcc
  SOURCES cccl.cpp clang_command.cpp compile_errors.cpp declaration_fix_its.cpp device_runtime_fix_its.cpp diagnostics.cpp expression_fix_its.cpp
    fix_its.cpp flag_table.cpp flags.cpp inputs.cpp link_errors.cpp request.cpp toolkit.cpp
  USES warpsan_common warpsan_lexer)
target_link_libraries(warpsan_nvcc PRIVATE Boost::headers)
