warpsan_runtime_part(warpsan_memory
  SOURCES frees.cpp mappings.cpp nvtx_pools.cpp poison.cpp report.cpp requirements.cpp validity.cpp
  USES warpsan_shadow warpsan_findings)
