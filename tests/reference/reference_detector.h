// The slow and obvious race detector, against which warpsan's is tested.
#pragma once

#include <set>
#include <utility>

#include "tests/reference/program.h"

namespace reference {

// A byte, as (kGlobal, offset) or (the step of the launch whose shared memory it is, offset).
constexpr unsigned kGlobal = ~0U;
using Location = std::pair<unsigned, unsigned>;
using Locations = std::set<Location>;

struct Verdict {
  Locations racing;
  // Bytes on which either answer is accepted. reference_detector.cpp gives the reason wherever it adds one.
  Locations undecided;
  // Each (step, instruction) that made one of the first two accesses to race on some byte.
  std::set<std::pair<unsigned, unsigned>> racing_instructions;

  // A line for each range of bytes that is missed in `found`, or is a false alarm there. Empty if the two agree.
  [[nodiscard]] std::string differences_from(const Locations& found) const;
};

Verdict judge(const Program& program);

}  // namespace reference
