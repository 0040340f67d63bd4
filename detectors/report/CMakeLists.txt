# Options, policy and renderers: shared by checked programs and the command.
add_library(warpsan_report STATIC files.cpp names.cpp option_sources.cpp option_table.cpp strings.cpp)
target_link_libraries(warpsan_report PUBLIC fmt::fmt)

# The life of a checked process.
add_library(warpsan_run OBJECT log.cpp)
target_link_libraries(warpsan_run PUBLIC warpsan_report PRIVATE spdlog::spdlog)
target_link_libraries(warpsan_runtime PRIVATE warpsan_run)
