warpsan_runtime_part(warpsan_uninitialized
  SOURCES origins.cpp products.cpp report.cpp tails.cpp
  USES warpsan_shadow warpsan_findings)
