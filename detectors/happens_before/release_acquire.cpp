#include "detectors/happens_before/release_acquire.h"

#include <algorithm>

namespace warpsan::detect {
namespace {

constexpr std::array kScopes = {Scope::block, Scope::cluster, Scope::device, Scope::system};

// 0 if the thread is in no group of that scope.
std::uint64_t group_of(const Membership& member, Scope scope) {
  if (scope == Scope::system) return ~std::uint64_t{0};
  return scope == Scope::block ? member.block : scope == Scope::cluster ? member.cluster : member.device;
}

}  // namespace

// The scopes mostly have one and the same clock, and one join then serves them all.
template <class ClockOf>
void ScopedClocks::join_each(Scope widest, ClockOf clock_of) {
  for (unsigned first = 0, end = 0; first < static_cast<unsigned>(widest); first = end) {
    for (end = first + 1; end < static_cast<unsigned>(widest) && clocks_[end].is_copy_of(clocks_[first]) &&
                          clock_of(end).is_copy_of(clock_of(first));)
      ++end;
    if (clock_of(first).empty()) continue;
    clocks_[first].join(clock_of(first));
    std::fill(clocks_.begin() + first + 1, clocks_.begin() + end, clocks_[first]);
  }
}

void ScopedClocks::join(const ScopedClocks& other, Scope widest) {
  join_each(widest, [&](unsigned index) -> const VectorClock& { return other.clocks_[index]; });
}

void ScopedClocks::join(const VectorClock& clock, Scope widest) {
  join_each(widest, [same = &clock](unsigned /*index*/) -> const VectorClock& { return *same; });
}

void ScopedClocks::add_to(VectorClock& clock, Scope widest) const {
  for (const Scope scope : kScopes) {
    if (scope <= widest) clock.join((*this)[scope]);
  }
}

void Observations::add(std::uint64_t lineage, const ScopedClocks& found) {
  if (std::exchange(lineage_, lineage) != lineage) earlier_.join(std::exchange(latest_, {}));
  for (const Scope scope : kScopes) {
    if (!found[scope].empty()) latest_[scope] = found[scope];
  }
}

void Observations::join(const Observations& other) {
  earlier_.join(other.earlier_);
  earlier_.join(other.latest_);
}

void Observations::add_to(VectorClock& clock, Scope widest) const {
  earlier_.add_to(clock, widest);
  latest_.add_to(clock, widest);
}

void ThreadSync::join(const ThreadSync& other) {
  acquired.join(other.acquired);
  performed.join(other.performed);
  join_fence_patterns(other);
}

void ThreadSync::join_fence_patterns(const ThreadSync& other) {
  released.join(other.released);
  observed.join(other.observed);
  if (!other.out_of_scope.empty()) out_of_scope = other.out_of_scope;
}

void ReleaseSequence::write(const Membership& writer, const ScopedClocks& released, Scope scope,
                            bool continues_sequence) {
  // A snapshot that includes all the earlier releases makes them redundant, which keeps a reused location's state
  // small.
  const bool superseded = only_source() != nullptr && only_source() != writer.activity && scope >= Scope::device &&
                          happens_before(*only_source(), released[Scope::device]) &&
                          (!by_group_.contains(group_of(writer, Scope::system)) || scope == Scope::system);
  if (superseded || !continues_sequence) {
    const bool gains = std::ranges::all_of(
        kScopes, [&](Scope each) { return released[each].empty() || released[each].includes(everything_); });
    const std::uint64_t kept = gains && !released.empty() ? lineage_ : 0;
    *this = {};
    lineage_ = kept;
  }
  if (released.empty()) return;
  if (std::exchange(last_source_, writer.activity->first_time) != writer.activity->first_time)
    forget_what_has_ended(writer);

  static std::atomic<std::uint64_t> lineages = 0;
  if (lineage_ == 0) lineage_ = ++lineages;
  if (only_source() != writer.activity) only_source_ = ActivityPin<>(empty() ? writer.activity : nullptr);
  for (const Scope each : {Scope::system, Scope::device, Scope::cluster, Scope::block}) {
    const std::uint64_t group = group_of(writer, each);
    if (each > scope || group == 0 || released[each].empty()) continue;
    // The widest group mostly has everything, and one join then serves both.
    VectorClock& clock = by_group_[group];
    const bool has_everything = clock.is_copy_of(everything_);
    clock.join(released[each]);
    if (has_everything) everything_ = clock;
  }
  released.add_to(everything_, Scope::system);
}

// A sequence that launch after launch continues, such as a lock's, would otherwise grow with each.
void ReleaseSequence::forget_what_has_ended(const Membership& writer) {
  // Only a block itself can acquire what was released to it, and the blocks of earlier activities have lower keys.
  if (writer.runs_alone)
    by_group_.erase(by_group_.begin(), by_group_.lower_bound(clock_key::first_of(writer.activity->first_time)));
  for (auto& [group, clock] : by_group_) drop_redundant_entries(clock);
  drop_redundant_entries(everything_);
}

ScopedClocks ReleaseSequence::read(const Membership& reader, Scope scope) const {
  ScopedClocks result;
  for (const Scope each : kScopes) {
    const auto found = each <= scope ? by_group_.find(group_of(reader, each)) : by_group_.end();
    if (found != by_group_.end()) result[each] = found->second;
  }
  return result;
}

}  // namespace warpsan::detect
