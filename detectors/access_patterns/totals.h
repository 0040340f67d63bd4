// The costs of each instruction's requests, and the table and the warnings that come of them.
#pragma once

#include <map>

#include "detectors/access_patterns/costs.h"
#include "detectors/findings/collector.h"

namespace warpsan::patterns {

// The most wasteful request of an instruction, as its warning shows it.
struct Example {
  Request request;
  report::AccessCost cost;
  std::uint64_t launch = 0, block = 0;
  unsigned warp = 0;
  std::string block_name;
  const char* kernel = nullptr;
  const emu::Variable* variable = nullptr;
};

class Totals {
 public:
  // `lane` is any of the request's warp.
  void add(const emu::Lane& lane, const emu::Site& site, const Request& request);
  void add(const Totals& other);

  [[nodiscard]] std::vector<report::AccessPattern> lines() const;
  void warn_of_waste() const;

 private:
  struct Total {
    report::AccessCost cost;
    Example worst;

    void add(const Total& other);
  };
  // The instruction, the user's call if it is in a library, and whether it is in shared memory.
  using Key = std::tuple<const emu::Site*, const emu::Site*, bool>;

  static void warn(const detect::Place& place, const Total& total);

  std::map<Key, Total> totals_;
};

}  // namespace warpsan::patterns
