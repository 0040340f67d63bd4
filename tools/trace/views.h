// What `warpsan trace` can show. Each throws UsageError if the question cannot be answered from this trace.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "detectors/trace/options.h"
#include "tools/trace/trace_file.h"

namespace warpsan::trace {

struct Selection {
  std::optional<std::int64_t> launch;
  std::string kernel;  // a pattern; empty: any
  std::string block;   // "3" or "1,0,0"; empty: any, or the first
  std::optional<Span> lines;
  std::uint32_t lanes = ~0U;  // a mask
  std::size_t width = 0;      // at which a warp's history wraps; 0: none
  std::uint64_t limit = 200;  // rows; 0: all

  // The launches that it admits. Throws if it names some and there is none.
  [[nodiscard]] std::vector<const Operation*> launches(const TraceFile& trace) const;
  // Empty if no block is named.
  [[nodiscard]] std::optional<std::int64_t> block_number(const Operation& launch) const;
  [[nodiscard]] bool admits(const Site& site) const { return !lines || lines->contains(site.line); }
  [[nodiscard]] bool has_room_after(std::uint64_t rows) const { return limit == 0 || rows < limit; }
};

std::string summary(const TraceFile& trace, const Selection& selection);
std::string warp_history(const TraceFile& trace, const Selection& selection, unsigned warp);
// `element` is such as "tile[3]", "tile[0][2]", "total" or "#2[7]".
std::string element_history(const TraceFile& trace, const Selection& selection, const std::string& element);
std::string memory_homes(const TraceFile& trace, const Selection& selection);
std::string async_history(const TraceFile& trace, const Selection& selection);
// `assets` is the folder of the page's markup, style and script.
std::string html_page(const TraceFile& trace, const Selection& selection, const std::string& assets);
std::string perfetto_timeline(const TraceFile& trace);

// What the trace lacks, one sentence each. Every view ends with these, so that a gap is never taken for an absence.
std::vector<std::string> caveats(const TraceFile& trace);
std::string caveat_lines(const TraceFile& trace);

using Table = std::vector<std::vector<std::string>>;
// Columns from `first_right` on are aligned to the right.
std::string to_text(const Table& table, std::size_t first_right = SIZE_MAX);
std::string rows_left_out(std::uint64_t rows);

// Keeps as many rows as the selection has room for, and counts the rest.
class LimitedTable {
 public:
  LimitedTable(const Selection& selection, std::vector<std::string> heading)
      : selection_(selection), table_{std::move(heading)} {}

  void add(std::vector<std::string> row);
  // Empty if no row has been added.
  [[nodiscard]] std::string text() const;

 private:
  const Selection& selection_;
  Table table_;
  std::uint64_t rows_ = 0;
};

// "launch 2, 'scan'".
std::string heading(const TraceFile& trace, const Operation& launch);
// " by the keys range at position 3", in a Thrust call. Otherwise empty.
std::string role_called(const TraceFile& trace, const Event& access);
// "512 bytes from cudaMalloc at a.cu:30".
std::string origin_of(const TraceFile& trace, const Object& object);

}  // namespace warpsan::trace
