warpsan_runtime_part(warpsan_contracts
  SOURCES calls.cpp containers.cpp
  USES warpsan_memory)
