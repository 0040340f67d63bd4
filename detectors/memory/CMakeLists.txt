warpsan_runtime_part(warpsan_memory
  SOURCES report.cpp validity.cpp
  USES warpsan_shadow warpsan_findings)
