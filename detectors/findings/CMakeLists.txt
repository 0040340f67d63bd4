warpsan_runtime_part(warpsan_findings
  SOURCES collector.cpp words.cpp
  USES warpsan_report warpsan_happens_before)
