warpsan_runtime_part(warpsan_debug
  SOURCES debugger.cpp protocol.cpp
  USES warpsan_findings)
