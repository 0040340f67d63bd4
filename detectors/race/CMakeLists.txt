warpsan_runtime_part(warpsan_race
  SOURCES barrier_hints.cpp causes.cpp cross_check.cpp launch_causes.cpp overwritten.cpp record.cpp report.cpp rule.cpp
  USES warpsan_shadow warpsan_findings)
