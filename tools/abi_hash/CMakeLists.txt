# The hash of the ABI (see emu/abi/stamp.h). The compiler and the runtime link it. The command reads it from a file, so
# that a new hash does not give the command a new version, which would empty the whole build cache.
include(folders.cmake)
list(TRANSFORM WARPSAN_ABI_FOLDERS PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE patterns)
list(TRANSFORM patterns APPEND /*)
file(GLOB_RECURSE shared_files CONFIGURE_DEPENDS ${patterns})
# Removing a file makes no other file newer, but it changes this list.
file(CONFIGURE OUTPUT shared_files.txt CONTENT "${shared_files}")

# The inlined bitcode is rebuilt whenever a header that it includes changes, so it stands for all of those.
add_custom_command(OUTPUT hash.cpp ${WARPSAN_PARTS_DIR}/abi_hash
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DCLANG=${WARPSAN_CLANG}
          -DCXX_OUTPUT=${CMAKE_CURRENT_BINARY_DIR}/hash.cpp -DTEXT_OUTPUT=${WARPSAN_PARTS_DIR}/abi_hash
          -P ${CMAKE_CURRENT_SOURCE_DIR}/compute.cmake
  DEPENDS compute.cmake folders.cmake ${shared_files} ${CMAKE_CURRENT_BINARY_DIR}/shared_files.txt
          warpsan_fast_path ${WARPSAN_PARTS_DIR}/fast_path.bc
  COMMENT "Hashing the ABI"
  VERBATIM)
add_library(warpsan_abi_hash STATIC hash.cpp)
set_target_properties(warpsan_abi_hash PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
