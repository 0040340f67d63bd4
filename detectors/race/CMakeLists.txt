warpsan_runtime_part(warpsan_race
  SOURCES accumulators.cpp async_causes.cpp barrier_hints.cpp call_causes.cpp causes.cpp cluster_causes.cpp cross_check.cpp launch_causes.cpp
          overwritten.cpp record.cpp report.cpp rule.cpp
  USES warpsan_shadow warpsan_findings)
