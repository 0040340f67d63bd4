warpsan_runtime_part(warpsan_sync
  SOURCES report.cpp waits.cpp
  USES warpsan_findings)
