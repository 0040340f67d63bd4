warpsan_runtime_part(warpsan_findings
  SOURCES collector.cpp operand_sites.cpp words.cpp
  USES warpsan_report warpsan_happens_before)
