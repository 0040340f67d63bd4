find_package(ZLIB REQUIRED)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/page ${WARPSAN_PARTS_DIR}/trace_page SYMBOLIC)

# What `warpsan trace` shows.
add_library(warpsan_trace_views STATIC
  async_history.cpp async_words.cpp element_history.cpp html.cpp marks.cpp memory_homes.cpp memory_map.cpp
  perfetto.cpp steps.cpp summary.cpp trace_file.cpp views.cpp warp_history.cpp)
target_link_libraries(warpsan_trace_views
  PUBLIC warpsan_trace_store warpsan_options PRIVATE Boost::headers nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_options(warpsan_trace_views PRIVATE -O1)
