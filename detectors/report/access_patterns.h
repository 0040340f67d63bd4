// The table of --access-patterns: what the accesses of each source line would cost a GPU.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpsan::report {

// A *request* is one memory instruction of one warp. It is served in *units*: wavefronts for shared memory, and sectors
// of 32 bytes for global memory.
struct AccessCost {
  std::uint64_t requests = 0;
  std::uint64_t lanes = 0;   // that were active, over all requests
  std::uint64_t used = 0;    // units
  std::uint64_t needed = 0;  // the units that the same bytes would take at best

  AccessCost& operator+=(const AccessCost& other);
};

struct AccessPattern {
  std::string file;
  unsigned line = 0;
  std::string space;   // "shared" or "global"
  std::string access;  // "read", "write" or "atomic"
  AccessCost cost;
};

struct AccessPatterns {
  bool measured = false;
  std::vector<AccessPattern> lines;  // sorted by their places
  std::vector<std::string> gaps;     // what the table leaves out, a sentence each

  // These add to the row of the same place, space and access, if there is one.
  void add(const AccessPattern& pattern);
  void add(const AccessPatterns& other);
};

// The first row is the heading. Paths below `directory` are shown from it.
std::vector<std::vector<std::string>> to_table(const AccessPatterns& patterns, const std::string& directory);
// "32-way bank conflict" or "8 times the sectors". Empty if nothing is wasted.
std::string verdict_on(const AccessPattern& pattern);

}  // namespace warpsan::report
