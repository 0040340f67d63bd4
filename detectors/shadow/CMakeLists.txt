warpsan_runtime_part(warpsan_shadow
  SOURCES definedness.cpp history.cpp lifetime.cpp page_sharing.cpp shadow.cpp
  USES warpsan_happens_before)
