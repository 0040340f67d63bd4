find_package(SQLite3 REQUIRED)

add_library(warpsan_trace_store STATIC database.cpp)
target_link_libraries(warpsan_trace_store PUBLIC fmt::fmt PRIVATE SQLite::SQLite3)

add_library(warpsan_trace OBJECT catalog.cpp lane_events.cpp recorder.cpp recording.cpp store.cpp values.cpp)
target_link_libraries(warpsan_trace PUBLIC warpsan_trace_store warpsan_core warpsan_report)
target_link_libraries(warpsan_runtime PRIVATE warpsan_trace)
