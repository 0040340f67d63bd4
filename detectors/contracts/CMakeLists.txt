warpsan_runtime_part(warpsan_contracts
  SOURCES calls.cpp collectives.cpp containers.cpp host_calls.cpp preconditions.cpp ranges.cpp
  USES warpsan_memory)
