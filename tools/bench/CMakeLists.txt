add_custom_target(benchmark COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run --warpsan $<TARGET_FILE:warpsan> USES_TERMINAL)
