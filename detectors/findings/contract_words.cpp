#include "detectors/findings/contract_words.h"

namespace warpsan::detect {

std::string name_of_position(const Contract& contract, unsigned role, std::uint64_t position) {
  const char* name = contract.roles[role].name;
  return has_no_positions(contract, role) ? name : fmt::format("{} at position {}", name, position);
}

std::string message_for_conflict(const Contract& contract, const ContractSide& writer, const ContractSide& other) {
  const ContractRole& written = contract.roles[writer.role];
  const ContractRole& met = contract.roles[other.role];
  const char* verb = other.writes ? "writes" : "reads";
  if (writer.role == other.role) {
    return fmt::format("data race in {}: {} {} memory that it {}writes at another position", contract.algorithm,
                       written.name, verb, other.writes ? "also " : "");
  }
  if (contract.names_parameters && written.range && met.range) {
    // In the order of the roles, so that the words do not depend on which access came first.
    const bool is_first = other.role < writer.role;
    return fmt::format("data race in {}: {} overlaps {}", contract.algorithm, (is_first ? met : written).name,
                       (is_first ? written : met).name);
  }
  return fmt::format("data race in {}: {} {} memory that {} writes", contract.algorithm, met.name, verb, written.name);
}

Explanation explain_conflict(const Contract& contract, const ContractSide& writer, const ContractSide& other) {
  const ContractRule& rule = contract.rules[writer.role * contract.role_count + other.role];
  const ContractRole& written = contract.roles[writer.role];
  const ContractRole& met = contract.roles[other.role];
  Explanation result{rule.rule, rule.hint};
  const auto [first, second] = std::minmax(writer.position, other.position);
  const bool may_share = rule.overlap == Overlap::same_position && written.range && met.range;

  if (met.range && !other.writes && writer.bytes != 0 && other.bytes > writer.bytes && other.is_whole_object) {
    result.why += fmt::format(
        "\nHere {} reads a whole element of {} bytes, of which {} are written. An iterator over structs reads every "
        "member, even if a functor then uses only one.",
        met.name, other.bytes, writer.bytes);
    result.hint =
        "if only another member is meant, read it alone: transform a counting_iterator with a functor that returns "
        "items[i].member, or keep that member in a vector of its own.";
  } else if (may_share && writer.is_indirect && (other.is_indirect || writer.role == other.role)) {
    result.why += fmt::format("\nHere a permutation_iterator's indices lead positions {} and {} to the same element.",
                              first, second);
    result.hint =
        "remove repeated indices with thrust::unique, or combine their updates with thrust::reduce_by_key or atomics. "
        "If the input and the output have different indices, write the result to a separate vector.";
  } else if (may_share && (writer.is_indirect || other.is_indirect)) {
    result.why += fmt::format(
        "\nHere a permutation_iterator leads position {} to an element that position {} uses too.",
        writer.is_indirect ? writer.position : other.position, writer.is_indirect ? other.position : writer.position);
    result.hint =
        "a permutation cannot be applied in place: write the result to a separate vector, and swap the two afterwards.";
  }
  result.why += "\nA parallel algorithm makes these accesses in no fixed order, so a right answer proves nothing.";
  return result;
}

}  // namespace warpsan::detect
