warpsan_runtime_part(warpsan_leak
  SOURCES leak.cpp
  USES warpsan_memory)
