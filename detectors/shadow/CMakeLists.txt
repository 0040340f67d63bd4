warpsan_runtime_part(warpsan_shadow
  SOURCES deferred_reads.cpp definedness.cpp hand_over.cpp history.cpp lifetime.cpp line_rule.cpp lines.cpp
          page_sharing.cpp read_log.cpp retirement.cpp shadow.cpp shared_filter.cpp standing.cpp stored_ticks.cpp
          tile_cells.cpp tile_read_logs.cpp
  USES warpsan_happens_before)
