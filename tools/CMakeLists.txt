file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/gdb ${WARPSAN_PARTS_DIR}/gdb SYMBOLIC)

# A library of the command. The command mostly waits for other programs, so optimising it only lengthens the build.
function(warpsan_command_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "SOURCES;USES")
  add_library(${name} STATIC ${part_SOURCES})
  target_link_libraries(${name} PUBLIC ${part_USES})
  target_compile_options(${name} PRIVATE -O0)
endfunction()

# The folders of the warpsan command. Each may include only those above it.
add_subdirectory(common)  # child processes, temporary folders, messages, and where the installation's parts are
add_subdirectory(nvcc)    # nvcc's flags and dialect: what a command line asks for, and how clang is made to accept it
add_subdirectory(driver)  # the build driver and its cache
add_subdirectory(trace)   # the views of a recorded trace
add_subdirectory(cli)     # the subcommands and their help

add_subdirectory(abi_hash)
add_subdirectory(toolkit)
add_subdirectory(packaging)
add_subdirectory(bench)
