find_library(XXHASH_LIBRARY xxhash REQUIRED)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/precompiled ${WARPSAN_PARTS_DIR}/precompiled SYMBOLIC)

warpsan_command_part(warpsan_driver
  SOURCES builder.cpp cache.cpp dependencies.cpp front_end.cpp outputs.cpp precompiled.cpp processor.cpp
    stale_inputs.cpp tool_runner.cpp
  USES warpsan_nvcc)
target_link_libraries(warpsan_driver PRIVATE Threads::Threads ${XXHASH_LIBRARY})
