warpsan_runtime_part(warpsan_shadow
  SOURCES definedness.cpp history.cpp lifetime.cpp page_sharing.cpp retirement.cpp shadow.cpp stored_ticks.cpp
  USES warpsan_happens_before)
