// Turns each declaration into the matrix of rules that the detector enforces.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <stdexcept>
#include <string>
#include <unordered_map>

#include "emu/core/events/hooks.h"
#include "emu/core/memory/modules.h"
#include "thrust_shim/declaration.h"

namespace warpsan::thrust_shim {
namespace {

// A function or predicate is called for one position. These two are called for whatever the back end chooses.
bool belongs_to_no_position(Role role) { return role == Role::comparator || role == Role::combiner; }

bool holds(const std::vector<Role>& roles, Role role) { return std::ranges::find(roles, role) != roles.end(); }

class BuiltAlgorithm {
 public:
  BuiltAlgorithm(std::string_view name, const Declaration& declaration)
      : declaration_(declaration), name_(fmt::format("thrust::{}", name)) {
    roles_.fill({"the call", false});
    rules_.fill({Overlap::same_position, "", ""});
    for (const Part& part : declaration.parts) {
      const bool range = part.use != Use::called;
      roles_[slot(part)] = {keep(fmt::format("the {}{}", part.name, range ? " range" : "")), range};
    }
    for (auto a = declaration.parts.begin(); a != declaration.parts.end(); ++a) {
      for (auto b = a; b != declaration.parts.end(); ++b) {
        rules_[slot(*a) * kRoleCount + slot(*b)] = rules_[slot(*b) * kRoleCount + slot(*a)] = rule_for(*a, *b);
      }
    }
    algorithm_ = {{name_.c_str(), kRoleCount, roles_.data(), rules_.data()}, declaration.terms};
  }
  BuiltAlgorithm(const BuiltAlgorithm&) = delete;
  BuiltAlgorithm& operator=(const BuiltAlgorithm&) = delete;

  [[nodiscard]] const Algorithm& algorithm() const { return algorithm_; }

 private:
  static std::size_t slot(const Part& part) { return static_cast<std::size_t>(part.role); }
  [[nodiscard]] const char* name_of(const Part& part) const { return roles_[slot(part)].name; }
  const char* keep(std::string text) { return texts_.emplace_back(std::move(text)).c_str(); }

  ContractRule rule_for(const Part& a, const Part& b) {
    for (const Part* part : {&a, &b}) {
      if (belongs_to_no_position(part->role)) return rule_for_unplaced(*part, a.role == b.role);
    }
    if (a.use == Use::called || b.use == Use::called) return rule_for_functor(a.role == b.role);
    for (const Limit& limit : declaration_.limits) {
      const bool forwards = holds(limit.first, a.role) && holds(limit.second, b.role);
      const bool backwards = holds(limit.first, b.role) && holds(limit.second, a.role);
      if (forwards || backwards) return rule_for_limit(limit.sharing, a, b);
    }
    if (a.role == b.role) {
      return {Overlap::same_position,
              keep(fmt::format("{} visits the positions of {} in no set order, so what one of them writes no other "
                               "may touch.",
                               name_, name_of(a))),
              "give each position an element of its own: look for a repeated index, or for an iterator that reads "
              "the memory that it leads to."};
    }
    return {Overlap::same_position, keep(unordered_positions()), "write the result to a separate vector."};
  }

  [[nodiscard]] std::string unordered_positions() const {
    return fmt::format("{} visits its positions in no set order, so what one of them writes no other may touch.",
                       name_);
  }

  ContractRule rule_for_unplaced(const Part& functor, bool with_itself) {
    return {Overlap::never,
            keep(fmt::format("{} may call {} at any time and from many threads, so it must not touch memory that the "
                             "call writes.",
                             name_, name_of(functor))),
            with_itself ? "update shared memory with atomics, or not at all: the number of calls is not promised."
                        : "let it read a copy of that memory, or rearrange that memory in a separate call afterwards."};
  }

  ContractRule rule_for_functor(bool with_itself) {
    return {Overlap::same_position, keep(unordered_positions()),
            with_itself ? "update what positions share with atomics or a reduction, or read from one vector and write "
                          "to another."
                        : "read from one vector and write to another, and swap the two afterwards."};
  }

  ContractRule rule_for_limit(Sharing sharing, const Part& a, const Part& b) {
    if (sharing == Sharing::indices) {
      return {Overlap::same_position,
              keep(fmt::format("{} requires that no index occurs twice in the map, even for equal values.", name_)),
              "remove the repeats with thrust::unique_by_key, or combine them with thrust::reduce_by_key or atomics."};
    }
    const char* hint = keep(std::string(declaration_.alternative));
    if (sharing == Sharing::none) {
      return {Overlap::never,
              keep(fmt::format("{} requires that {} and {} do not overlap.", name_, name_of(a), name_of(b))), hint};
    }
    return {Overlap::same_position,
            keep(fmt::format("{} allows {} and {} to be the same range, but not to overlap in any other way.", name_,
                             name_of(a), name_of(b))),
            hint};
  }

  const Declaration& declaration_;
  std::string name_;
  std::deque<std::string> texts_;
  std::array<ContractRole, kRoleCount> roles_{};
  std::array<ContractRule, kRoleCount * kRoleCount> rules_{};
  Algorithm algorithm_{};
};

}  // namespace

const Algorithm& algorithm_named(const char* name) {
  // Never destroyed, because the report at the end of the run points into the contracts.
  static auto& built = *new std::unordered_map<std::string_view, BuiltAlgorithm>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (const auto known = built.find(name); known != built.end()) return known->second.algorithm();
  for (const Declaration& declaration : declarations()) {
    const auto declared = std::ranges::find(declaration.algorithms, std::string_view(name));
    if (declared == declaration.algorithms.end()) continue;
    return built.try_emplace(*declared, *declared, declaration).first->second.algorithm();
  }
  throw std::logic_error(fmt::format("warpsan has no contract for thrust::{}", name));
}

void refuse_capture(const Algorithm& algorithm) {
  emu::hooks::on_unsupported(fmt::format("capturing {} into a graph", algorithm.contract.algorithm),
                             emu::current_call_site());
}

}  // namespace warpsan::thrust_shim
