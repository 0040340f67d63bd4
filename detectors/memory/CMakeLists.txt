warpsan_runtime_part(warpsan_memory
  SOURCES frees.cpp heap_blocks.cpp host_bounds.cpp host_locals.cpp mappings.cpp nvtx_pools.cpp pageable_sources.cpp
          poison.cpp report.cpp requirements.cpp restrictions.cpp runaway.cpp shared_lifetimes.cpp
          shifted_pointers.cpp validity.cpp
  USES warpsan_shadow warpsan_findings)
