warpsan_runtime_part(warpsan_access_patterns
  SOURCES access_patterns.cpp costs.cpp totals.cpp warp_requests.cpp
  USES warpsan_findings)
