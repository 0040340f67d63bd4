warpsan_runtime_part(warpsan_nan
  SOURCES nan.cpp products.cpp report.cpp
  USES warpsan_findings)
