warpsan_command_part(warpsan_nvcc
  SOURCES clang_command.cpp diagnostics.cpp fix_its.cpp flag_table.cpp flags.cpp inputs.cpp link_errors.cpp request.cpp
    toolkit.cpp
  USES warpsan_common)
