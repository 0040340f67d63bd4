warpsan_runtime_part(warpsan_contracts
  SOURCES calls.cpp containers.cpp ranges.cpp
  USES warpsan_memory)
