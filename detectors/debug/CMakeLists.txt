warpsan_runtime_part(warpsan_debug
  SOURCES async_views.cpp clock.cpp debugger.cpp protocol.cpp
  USES warpsan_findings warpsan_trace)
