warpsan_runtime_part(warpsan_sync
  SOURCES report.cpp
  USES warpsan_findings)
