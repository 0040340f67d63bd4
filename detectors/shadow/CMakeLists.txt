warpsan_runtime_part(warpsan_shadow
  SOURCES deferred_reads.cpp definedness.cpp line_rule.cpp lines.cpp read_log.cpp shared_filter.cpp standing.cpp history.cpp lifetime.cpp page_sharing.cpp shadow.cpp
  USES warpsan_happens_before)
