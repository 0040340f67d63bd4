// The form in which contracts.cpp declares each algorithm's contract.
#pragma once

#include <warpsan/thrust/runtime.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpsan::thrust_shim {

enum class Use : std::uint8_t { read, written, read_and_written, called };

struct Part {
  Role role;
  Use use;
  std::string_view name;  // without its article, and for a range without the word "range"
};

enum class Sharing : std::uint8_t {
  none,     // no element may be in both ranges
  exact,    // an element may be in both only at the same position
  indices,  // of one range with itself: the indices that lead into it must not repeat
};

// Two ranges without a limit may share an element at the same position: where Thrust's documentation is silent, only a
// conflict between different positions is a fault.
struct Limit {
  Sharing sharing;
  std::vector<Role> first, second;  // holds for each of the first with each of the second
};

struct Declaration {
  std::vector<std::string_view> algorithms;
  std::vector<Part> parts;
  std::vector<Limit> limits = {};
  std::string_view alternative = {};  // what to do about a broken limit
  unsigned terms = 0;
};

const std::vector<Declaration>& declarations();

}  // namespace warpsan::thrust_shim
