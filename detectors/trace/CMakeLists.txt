find_package(SQLite3 REQUIRED)

add_library(warpsan_trace_store STATIC database.cpp)
target_link_libraries(warpsan_trace_store PUBLIC fmt::fmt PRIVATE SQLite::SQLite3)

warpsan_runtime_part(warpsan_trace
  SOURCES async_events.cpp catalog.cpp flights.cpp lane_events.cpp recorder.cpp recording.cpp store.cpp values.cpp
  USES warpsan_trace_store warpsan_findings)
