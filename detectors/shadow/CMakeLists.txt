warpsan_runtime_part(warpsan_shadow
  SOURCES history.cpp shadow.cpp
  USES warpsan_happens_before)
