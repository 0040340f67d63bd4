// The words for two accesses of one call that its contract forbids, whether it ran on the device or on the host.
#pragma once

#include <warpsan/contract.h>

#include <cstdint>
#include <string>

#include "detectors/findings/words.h"

namespace warpsan::detect {

struct ContractSide {
  unsigned role;
  std::uint64_t position;
  std::size_t bytes;  // 0 if unknown
  bool writes;
  bool is_indirect;      // its iterator finds elements through indices
  bool is_whole_object;  // the access copies a struct, as opposed to using a number
};

// "the keys range at position 3", or "the comparator".
std::string name_of_position(const Contract& contract, unsigned role, std::uint64_t position);

std::string message_for_conflict(const Contract& contract, const ContractSide& writer, const ContractSide& other);
Explanation explain_conflict(const Contract& contract, const ContractSide& writer, const ContractSide& other);

}  // namespace warpsan::detect
