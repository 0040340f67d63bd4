// How often each part of each object was read and written, over a whole trace.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "detectors/report/json_text.h"
#include "tools/trace/trace_file.h"

namespace warpsan::trace {

class MemoryMap {
 public:
  explicit MemoryMap(const TraceFile& trace) : trace_(trace) {}

  void add(const Event& access);
  // Last, so that a cell is as large as the lanes' elements.
  void add_copies_and_flights();

  [[nodiscard]] report::Json to_json() const;

 private:
  struct Heat {
    std::int64_t cell_bytes = 0;
    std::vector<std::int64_t> reads, writes;
    std::string name;
  };

  void add(const Region& region, Id operation, std::int64_t element_size);

  const TraceFile& trace_;
  std::map<Id, Heat> heat_;
};

}  // namespace warpsan::trace
