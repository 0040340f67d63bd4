warpsan_runtime_part(warpsan_uninitialized
  SOURCES origins.cpp
  USES warpsan_shadow warpsan_findings)
