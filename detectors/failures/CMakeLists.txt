warpsan_runtime_part(warpsan_failures
  SOURCES report.cpp
  USES warpsan_sync)
