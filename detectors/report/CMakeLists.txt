# Options, policy and renderers: shared by checked programs and the command.
add_library(warpsan_report STATIC files.cpp names.cpp option_sources.cpp option_table.cpp strings.cpp)
target_link_libraries(warpsan_report PUBLIC fmt::fmt)
