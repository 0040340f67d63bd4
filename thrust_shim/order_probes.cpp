// Finds witnesses that keys are not sorted, or that their comparator is no strict weak ordering.
//
// A strict weak ordering is irreflexive and transitive, and so is its equivalence (neither key before the other). Every
// key is compared with itself, its neighbour and two keys of which one is before the other: a NaN is equivalent to
// both. All pairs and triples are tried among 16 keys spread over the range, and among 16 that are close in order,
// where a comparator with a tolerance fails. A flaw that shows only among other keys can be missed.
#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "thrust_shim/fields.h"
#include "thrust_shim/numbers.h"
#include "thrust_shim/precondition.h"

namespace warpsan::thrust_shim {
namespace {

// One of the laws of a strict weak ordering.
struct Law {
  const char* breach;
  const char* statement;
  const char* hint;
};

constexpr const char* kOneValueHint =
    "compare one value computed from each key, or a tuple of such values, and without a tolerance.";
constexpr Law kIrreflexive{"it is true for a key and itself", "no key is before itself",
                           "compare with < or >, never <= or >=: equivalent keys must give false both ways."};
constexpr Law kAsymmetric{"it is true both ways", "no two keys are each before the other", kOneValueHint};
constexpr Law kTransitive{"it is not transitive", "a key before another is also before all that follow that one",
                          kOneValueHint};
constexpr Law kTransitiveEquivalence{
    "its ties are not transitive", "keys that are equivalent to the same key are equivalent to each other",
    "remove NaNs first or rank them last in the comparator, and compare exactly, without a tolerance."};

constexpr const char* kSortRule = "that this range is sorted by the call's comparator, which by default is <";
constexpr const char* kSortHint = "sort it first, with the comparator that this call uses.";

// How one key compares with its partners.
struct Answer {
  static constexpr unsigned kItself = 0;
  static constexpr unsigned kNext = 1;

  std::uint64_t bits;

  [[nodiscard]] bool given() const { return (bits & Comparisons::kAnswered) != 0; }
  [[nodiscard]] bool before(unsigned partner) const { return ((bits >> (2 * partner)) & 1U) != 0; }
  [[nodiscard]] bool after(unsigned partner) const { return ((bits >> (2 * partner + 1)) & 1U) != 0; }
  [[nodiscard]] bool equivalent(unsigned partner) const { return !before(partner) && !after(partner); }
};

class OrderProbe {
 public:
  OrderProbe(const Algorithm& algorithm, const Keys& keys, Callback<const Comparisons&> compare)
      : algorithm_(algorithm), keys_(keys), compare_(compare) {}

  // Stops at the first witness.
  void run() {
    std::array<Index, kSampleSize> ranks{};
    const auto sample = std::span(ranks).first(sample_positions(keys_.count, ranks.data()));
    if (!sample_is_lawful(sample)) return;
    if (keys_.count > kSampleSize) {
      fill_identity(ranks.data(), kSampleSize);
      for (Index& rank : ranks) rank += (keys_.count - kSampleSize) / 2;
      if (!sample_is_lawful(sample)) return;
    }
    const bool had_pivots = pivots_.has_value();
    if (all_are_lawful() && !had_pivots && pivots_) all_are_lawful();
  }

 private:
  // A key's rank is its place in the order that a sort found, or else its position.
  [[nodiscard]] Index at(Index rank) const { return keys_.sorted != nullptr ? keys_.sorted[rank] : rank; }

  [[nodiscard]] Role role_of(Index position) const { return position < keys_.split ? Role::input : Role::second_input; }

  [[nodiscard]] std::string shown(Index position, bool with_range = true) const {
    std::string place = fmt::format("position {}", position < keys_.split ? position : position - keys_.split);
    if (with_range && keys_.split < keys_.count) place += fmt::format(" of {}", name_of(algorithm_, role_of(position)));
    return with_value(place, keys_.values, position);
  }

  bool broken(const std::string& witness, const Law& law) const {
    report_precondition(algorithm_, Role::comparator,
                        fmt::format("is not a strict weak ordering of the keys: {}", law.breach),
                        fmt::format("a strict weak ordering, in which {}", law.statement), witness, law.hint);
    return false;
  }

  bool reflexive(Index key) const {
    return broken(fmt::format("the key at {} is before itself.", shown(key)), kIrreflexive);
  }

  bool symmetric(Index a, Index b) const {
    return broken(fmt::format("the keys at {} and {} are each before the other.", shown(a), shown(b)), kAsymmetric);
  }

  bool equivalent_to_both(Index key, Index low, Index high) const {
    return broken(fmt::format("the key at {} is equivalent to those at {} and {}, yet the first of these is before the "
                              "second.",
                              shown(key), shown(low), shown(high)),
                  kTransitiveEquivalence);
  }

  // Returns nothing if there is no room, or if the comparator failed, which the call itself reports.
  std::span<const std::uint64_t> ask(const Index* order, Index count, std::span<const Index> pivots) const {
    auto* answers = static_cast<std::uint64_t*>(__warpsan_call_scratch((count + pivots.size()) * sizeof(Index)));
    if (answers == nullptr) return {};
    auto* shared_pivots = reinterpret_cast<Index*>(answers + count);
    std::ranges::copy(pivots, shared_pivots);
    const Comparisons asked{order == pivots.data() ? shared_pivots : order, count, shared_pivots,
                            static_cast<unsigned>(pivots.size()), answers};
    if (keys_.numbers.type.kind == Scalar::Kind::none) {
      compare_(asked);
    } else {
      compare_numbers(asked);
    }
    if (!std::all_of(answers, answers + count, [](std::uint64_t bits) { return Answer{bits}.given(); })) return {};
    return {answers, count};
  }

  void compare_numbers(const Comparisons& asked) const {
    const auto key_at = [&](Index k) { return asked.order != nullptr ? asked.order[k] : k; };
    for (Index k = 0; k < asked.count; ++k) {
      asked.answers[k] = Comparisons::kAnswered;
      for (unsigned p = Answer::kNext; p < Comparisons::kFirstPivot + asked.pivot_count; ++p) {
        const Index partner =
            p == Answer::kNext ? key_at(std::min(k + 1, asked.count - 1)) : asked.pivots[p - Comparisons::kFirstPivot];
        const std::uint64_t before = number_precedes(keys_.values.data, keys_.numbers, key_at(k), partner) ? 1 : 0;
        const std::uint64_t after = number_precedes(keys_.values.data, keys_.numbers, partner, key_at(k)) ? 2 : 0;
        asked.answers[k] |= (before | after) << (2 * p);
      }
    }
  }

  bool sample_is_lawful(std::span<const Index> ranks) {
    std::vector<Index> sample(ranks.size());
    std::ranges::transform(ranks, sample.begin(), [&](Index rank) { return at(rank); });
    const auto answers = ask(sample.data(), sample.size(), sample);
    const auto before = [&](Index a, Index b) { return Answer{answers[a]}.before(Comparisons::kFirstPivot + b); };
    for (Index a = 0; a < answers.size(); ++a) {
      if (before(a, a)) return reflexive(sample[a]);
    }
    for (Index a = 0; a < answers.size(); ++a) {
      for (Index b = 0; b < answers.size(); ++b) {
        if (!before(a, b)) continue;
        if (before(b, a)) return symmetric(sample[a], sample[b]);
        if (!pivots_) pivots_ = {ranks[a], ranks[b]};
        for (Index c = 0; c < answers.size(); ++c) {
          if (before(b, c) && !before(a, c)) {
            return broken(
                fmt::format("the key at {} is before that at {}, which is before that at {}, yet the first is "
                            "not before the last.",
                            shown(sample[a]), shown(sample[b]), shown(sample[c])),
                kTransitive);
          }
          if (!before(a, c) && !before(c, a) && !before(b, c) && !before(c, b)) {
            return equivalent_to_both(sample[c], sample[a], sample[b]);
          }
        }
      }
    }
    return true;
  }

  bool all_are_lawful() {
    const auto pivots = pivots_;
    std::vector<Index> pivot_keys;
    if (pivots) pivot_keys = {at((*pivots)[0]), at((*pivots)[1])};
    const auto answers = ask(keys_.sorted, keys_.count, pivot_keys);
    for (Index rank = 0; rank < answers.size(); ++rank) {
      const Answer answer{answers[rank]};
      if (answer.before(Answer::kItself)) return reflexive(at(rank));
      if (answer.before(Answer::kNext) && answer.after(Answer::kNext)) return symmetric(at(rank), at(rank + 1));
      if (pivots && answer.equivalent(Comparisons::kFirstPivot) && answer.equivalent(Comparisons::kFirstPivot + 1)) {
        return equivalent_to_both(at(rank), pivot_keys[0], pivot_keys[1]);
      }
      if (!pivots_ && answer.before(Answer::kNext)) pivots_ = {rank, rank + 1};
      if (!pivots_ && answer.after(Answer::kNext)) pivots_ = {rank + 1, rank};
    }
    if ((algorithm_.terms & kSorted) != 0 && !neighbours_are_sorted(answers)) return false;
    const bool in_order = (algorithm_.terms & kSorted) != 0 || keys_.sorted != nullptr;
    return !in_order || !pivots || agrees_with_pivots(answers, *pivots);
  }

  [[nodiscard]] bool neighbours_are_sorted(std::span<const std::uint64_t> answers) const {
    for (Index i = 0; i < answers.size(); ++i) {
      if (i + 1 == keys_.split || !Answer{answers[i]}.after(Answer::kNext)) continue;
      report_precondition(algorithm_, role_of(i), "is not sorted", kSortRule,
                          fmt::format("the key at {} belongs after that at {}.", shown(i, false), shown(i + 1, false)),
                          kSortHint);
      return false;
    }
    return true;
  }

  // Under a strict weak ordering, keys whose neighbours are in order are all in order.
  [[nodiscard]] bool agrees_with_pivots(std::span<const std::uint64_t> answers, std::array<Index, 2> pivots) const {
    for (Index rank = 0; rank < answers.size(); ++rank) {
      for (unsigned p = 0; p < pivots.size(); ++p) {
        const Answer answer{answers[rank]};
        const unsigned partner = Comparisons::kFirstPivot + p;
        if (role_of(rank) != role_of(pivots[p])) continue;
        if (rank < pivots[p] ? !answer.after(partner) : !answer.before(partner)) continue;
        return broken(fmt::format("the key at {} is before that at {}, yet a chain of other comparisons puts it after.",
                                  shown(at(std::max(rank, pivots[p]))), shown(at(std::min(rank, pivots[p])))),
                      kTransitive);
      }
    }
    return true;
  }

  const Algorithm& algorithm_;
  const Keys& keys_;
  Callback<const Comparisons&> compare_;
  std::optional<std::array<Index, 2>> pivots_;  // the ranks of two keys, the first before the second
};

bool are_plainly_lawful(const Algorithm& algorithm, const Keys& keys) {
  if (keys.numbers.type.kind == Scalar::Kind::none || holds_nan(keys.values.data, keys.numbers.type, keys.count)) {
    return false;
  }
  return (algorithm.terms & kSorted) == 0 ||
         (numbers_are_sorted(keys.values.data, keys.numbers, 0, keys.split) &&
          numbers_are_sorted(keys.values.data, keys.numbers, keys.split, keys.count));
}

}  // namespace

void check_ordering(const Algorithm& algorithm, const Keys& keys, Callback<const Comparisons&> compare) {
  if ((algorithm.terms & kStrictWeakOrder) == 0 || keys.count == 0 || are_plainly_lawful(algorithm, keys)) return;
  OrderProbe(algorithm, keys, compare).run();
}

void check_partitioned(const Algorithm& algorithm, const bool* flags, Index count) {
  const Index failing = find_flag(flags, count, false);
  const Index passing = failing + find_flag(flags + failing, count - failing, true);
  if ((algorithm.terms & kPartitioned) == 0 || passing == count) return;
  report_precondition(algorithm, Role::input, "is not partitioned",
                      "that all elements for which the predicate holds come first",
                      fmt::format("the predicate fails at position {} and holds at position {}.", failing, passing),
                      "call thrust::partition first, or use thrust::find_if_not.");
}

void check_searchable(const Algorithm& algorithm, Values elements, const std::uint32_t* before, Index count,
                      Values values, const Index* sought, Index sought_count) {
  for (Index i = 0; i + 1 < count && (algorithm.terms & kSorted) != 0; ++i) {
    for (Index j = 0; j < sought_count && (before[i] & kPlaced) != 0; ++j) {
      if ((((~before[i] & before[i + 1]) >> j) & 1U) == 0) continue;
      report_precondition(algorithm, Role::input, "is not sorted", kSortRule,
                          fmt::format("{} belongs before the key at {} but after that at {}.",
                                      with_value("the value sought", values, sought[j]),
                                      with_value(fmt::format("position {}", i), elements, i),
                                      with_value(fmt::format("position {}", i + 1), elements, i + 1)),
                          kSortHint);
      return;
    }
  }
}

}  // namespace warpsan::thrust_shim
