add_library(warpsan_support STATIC assertion.cpp files.cpp strings.cpp unicode.cpp)
target_link_libraries(warpsan_support PUBLIC fmt::fmt PRIVATE Boost::headers)
# A checked program may use another version of fmt, and must not find ours.
set_target_properties(warpsan_support PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(warpsan_log STATIC log.cpp)
target_link_libraries(warpsan_log PUBLIC fmt::fmt PRIVATE spdlog::spdlog)
