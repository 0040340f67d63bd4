# Shared by checked programs and the command.
add_library(warpsan_options STATIC option_sources.cpp option_table.cpp)
target_link_libraries(warpsan_options PUBLIC warpsan_report)
set_target_properties(warpsan_options PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
