// Detectors only ever add to their findings. A ledger remembers a point in that growth, to tell what is new since.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "detectors/report/finding.h"

namespace warpsan::report {

class Ledger {
 public:
  void add(const std::vector<Finding>& findings);

  // The findings that have been seen more often than the ledger records, counting only the surplus.
  [[nodiscard]] std::vector<Finding> surplus(std::vector<Finding> findings) const;

 private:
  std::map<std::string, std::uint64_t> counts_;
};

}  // namespace warpsan::report
