// Turns each declaration into the matrix of rules that the detector enforces.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

#include "emu/core/events/hooks.h"
#include "emu/core/memory/modules.h"
#include "thrust_shim/declaration.h"

namespace warpsan::thrust_shim {
namespace {

// A function or predicate is called for one position. These two are called for whatever the back end chooses.
bool belongs_to_no_position(Role role) { return role == Role::comparator || role == Role::combiner; }

bool holds(const std::vector<Role>& roles, Role role) { return std::ranges::find(roles, role) != roles.end(); }

enum class Library : std::uint8_t { thrust, cub };

constexpr const char* kOwnStorage =
    "give each stream temporary storage of its own, or make the second call wait for the first: CUB works in "
    "d_temp_storage until the call has run in its stream, long after it has returned.";

class BuiltAlgorithm {
 public:
  BuiltAlgorithm(Library library, std::string_view name, const Declaration& declaration)
      : declaration_(declaration),
        is_cub_(library == Library::cub),
        name_(fmt::format("{}::{}", is_cub_ ? "cub" : "thrust", name)),
        role_count_(is_cub_ ? kRoleCount : static_cast<unsigned>(Role::combiner) + 1) {
    roles_.fill({"the call", false, nullptr});
    rules_.fill({Overlap::same_position, "", ""});
    unsigned written_roles = 0;
    for (const Part& part : declaration.parts) {
      if (part.use == Use::written || part.use == Use::read_and_written) written_roles |= 1U << slot(part);
      const bool range = part.use != Use::called;
      const std::string words =
          is_cub_ ? std::string(part.name) : fmt::format("the {}{}", part.name, range ? " range" : "");
      roles_[slot(part)] = {keep(words), range, part.role == Role::storage ? kOwnStorage : nullptr};
    }
    for (auto a = declaration.parts.begin(); a != declaration.parts.end(); ++a) {
      for (auto b = a; b != declaration.parts.end(); ++b) {
        rules_[slot(*a) * role_count_ + slot(*b)] = rules_[slot(*b) * role_count_ + slot(*a)] = rule_for(*a, *b);
      }
    }
    algorithm_ = {
        {name_.c_str(), role_count_, roles_.data(), rules_.data(), is_cub_}, declaration.terms, written_roles};
  }
  BuiltAlgorithm(const BuiltAlgorithm&) = delete;
  BuiltAlgorithm& operator=(const BuiltAlgorithm&) = delete;

  [[nodiscard]] const Algorithm& algorithm() const { return algorithm_; }

 private:
  static std::size_t slot(const Part& part) { return static_cast<std::size_t>(part.role); }
  [[nodiscard]] const char* name_of(const Part& part) const { return roles_[slot(part)].name; }
  const char* keep(std::string text) { return texts_.emplace_back(std::move(text)).c_str(); }

  ContractRule rule_for(const Part& a, const Part& b) {
    if ((a.role == Role::storage) != (b.role == Role::storage))
      return rule_for_storage(a.role == Role::storage ? b : a);
    for (const Part* part : {&a, &b}) {
      if (belongs_to_no_position(part->role)) return rule_for_unplaced(*part, a.role == b.role);
    }
    if (a.use == Use::called || b.use == Use::called) return rule_for_functor(a.role == b.role);
    for (const Limit& limit : declaration_.limits) {
      const bool forwards = holds(limit.first, a.role) && holds(limit.second, b.role);
      const bool backwards = holds(limit.first, b.role) && holds(limit.second, a.role);
      const bool is_about_itself = limit.sharing == Sharing::indices;
      if ((forwards || backwards) && is_about_itself == (a.role == b.role)) return rule_for_limit(limit, a, b);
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

  ContractRule rule_for_storage(const Part& other) {
    return {
        Overlap::never,
        keep(fmt::format("{} may overwrite its temporary storage at any time, so that must not overlap what {} uses.",
                         name_, name_of(other))),
        "allocate d_temp_storage by itself, with the size that the call gives when d_temp_storage is null."};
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

  ContractRule rule_for_limit(const Limit& limit, const Part& a, const Part& b) {
    if (limit.sharing == Sharing::indices) {
      return {Overlap::same_position, keep(fmt::format("{} requires that {}.", name_, limit.requirement)),
              keep(std::string(limit.hint))};
    }
    const char* hint = keep(std::string(declaration_.alternative));
    if (limit.sharing == Sharing::none) {
      return {Overlap::never,
              keep(fmt::format("{} requires that {} and {} do not overlap.", name_, name_of(a), name_of(b))), hint};
    }
    return {Overlap::same_position,
            keep(fmt::format("{} allows {} and {} to be the same range, but not to overlap in any other way.", name_,
                             name_of(a), name_of(b))),
            hint};
  }

  const Declaration& declaration_;
  bool is_cub_;
  std::string name_;
  unsigned role_count_;
  std::deque<std::string> texts_;
  std::array<ContractRole, kRoleCount> roles_{};
  std::array<ContractRule, kRoleCount * kRoleCount> rules_{};
  Algorithm algorithm_{};
};

const Algorithm& find_algorithm(Library library, std::string_view name, Form form) {
  // Never destroyed, because the report at the end of the run points into the contracts.
  static auto& built = *new std::map<std::pair<std::string_view, Form>, BuiltAlgorithm>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (const auto known = built.find({name, form}); known != built.end()) return known->second.algorithm();
  for (const Declaration& declaration : library == Library::cub ? cub_declarations() : declarations()) {
    const auto declared = std::ranges::find(declaration.algorithms, name);
    if (declared == declaration.algorithms.end() || declaration.form != form) continue;
    return built.try_emplace({*declared, form}, library, *declared, declaration).first->second.algorithm();
  }
  throw std::logic_error(fmt::format("warpsan has no contract for {}", name));
}

}  // namespace

const Algorithm& algorithm_named(const char* name) { return find_algorithm(Library::thrust, name, Form::plain); }

const Algorithm& cub_algorithm_named(const char* name, Form form) { return find_algorithm(Library::cub, name, form); }

void refuse_capture(const Algorithm& algorithm) {
  emu::hooks::on_unsupported(fmt::format("capturing {} into a graph", algorithm.contract.algorithm),
                             emu::current_call_site());
}

}  // namespace warpsan::thrust_shim
