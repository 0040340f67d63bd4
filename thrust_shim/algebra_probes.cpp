// Finds witnesses that an operator is not associative, or not commutative.
//
// The operator sees only operands that the algorithm could give it: for a reduction any of the call's values and
// partial results, each at most once; for a scan, neighbours within a segment. Results are compared field by field, so
// padding does not count and floating-point fields may differ by rounding. Long ranges are sampled, so a flaw can be
// missed.
#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>
#include <numeric>
#include <vector>

#include "thrust_shim/fields.h"
#include "thrust_shim/precondition.h"

namespace warpsan::thrust_shim {
namespace {

class AlgebraProbe {
 public:
  using Naming = std::function<std::string(Index operand)>;

  AlgebraProbe(const Algorithm& algorithm, Values operands, Naming naming)
      : algorithm_(algorithm), operands_(operands), results_(operands), naming_(std::move(naming)) {}

  void add(Trial trial) { trials_.push_back(trial); }

  void add_all_among(const std::vector<Index>& operands) {
    for (const Index a : operands) {
      for (const Index b : operands) {
        if (a < b && (algorithm_.terms & kCommutative) != 0) add({a, b, Trial::kNoOperand, true, false});
        for (const Index c : operands) {
          if (a != b && b != c && a != c) add({a, b, c, false, false});
        }
      }
    }
  }

  // Reports the first witness.
  void run(Callback<const Trials&> combine) {
    if (trials_.empty()) return;
    auto* trials = static_cast<Trial*>(__warpsan_call_scratch(trials_.size() * sizeof(Trial)));
    void* results = __warpsan_call_scratch(trials_.size() * Trial::result_count * operands_.stride);
    if (trials == nullptr || results == nullptr) return;
    std::ranges::copy(trials_, trials);
    combine({trials, trials_.size(), results});
    results_.data = results;

    // An operator that does not associate seldom commutes, and the cure for the first fault is the one that helps.
    for (Index t = 0; t < trials_.size(); ++t) {
      if (trials[t].answered && !trials[t].swap && !associates(t)) return;
    }
    for (Index t = 0; t < trials_.size(); ++t) {
      if (trials[t].answered && trials[t].swap && !commutes(t)) return;
    }
  }

 private:
  [[nodiscard]] Fields result(Index t, Trial::Result which) const {
    return {results_, t * Trial::result_count + which};
  }

  [[nodiscard]] bool agree(Index t, Trial::Result one, Trial::Result other) const {
    const auto* bytes = static_cast<const std::byte*>(results_.data) + t * Trial::result_count * results_.stride;
    if (std::memcmp(bytes + one * results_.stride, bytes + other * results_.stride, results_.stride) == 0) return true;
    // Cancellation can leave a result far smaller than the rounding of what went into it.
    double scale = 0;
    for (const Index operand : {trials_[t].a, trials_[t].b, trials_[t].c}) {
      if (operand != Trial::kNoOperand) scale = std::max(scale, Fields(operands_, operand).magnitude());
    }
    for (const auto which : {Trial::ab, Trial::bc, one, other}) {
      const bool computed = !trials_[t].swap || which != Trial::bc;
      if (computed) scale = std::max(scale, result(t, which).magnitude());
    }
    return result(t, one).agrees_with(result(t, other), scale);
  }

  [[nodiscard]] std::string shown(Index operand) const { return with_value(naming_(operand), operands_, operand); }

  [[nodiscard]] bool commutes(Index t) const {
    if (agree(t, Trial::ab, Trial::ba)) return true;
    report_precondition(
        algorithm_, Role::combiner, "is not commutative", "a commutative operator, since it may reorder the operands",
        fmt::format("where a is {} and b is {}, op(a, b) is {} but op(b, a) is {}.", shown(trials_[t].a),
                    shown(trials_[t].b), result(t, Trial::ab).text(), result(t, Trial::ba).text()),
        "break ties by position inside the operator, or take the last result of thrust::inclusive_scan, which keeps "
        "the order.");
    return false;
  }

  [[nodiscard]] bool associates(Index t) const {
    if (agree(t, Trial::ab_c, Trial::a_bc)) return true;
    report_precondition(
        algorithm_, Role::combiner, "is not associative", "an associative operator, since it may regroup the operands",
        fmt::format("where a is {}, b is {} and c is {}, op(op(a, b), c) is {} but op(a, op(b, c)) is {}.",
                    shown(trials_[t].a), shown(trials_[t].b), shown(trials_[t].c), result(t, Trial::ab_c).text(),
                    result(t, Trial::a_bc).text()),
        "either operand may be a partial result: move the work on single elements into a transform_iterator, and let "
        "the operator only combine.");
    return false;
  }

  const Algorithm& algorithm_;
  Values operands_;
  Values results_;
  Naming naming_;
  std::vector<Trial> trials_;
};

std::string element_at(Index position) { return fmt::format("the operand at position {}", position); }

}  // namespace

void check_reduction(const Algorithm& algorithm, const ReductionOperands& operands, Callback<const Trials&> combine) {
  if ((algorithm.terms & kAssociative) == 0) return;
  const Index first_sample = 1 + operands.partial_count;
  AlgebraProbe probe(algorithm, operands.values, [&](Index operand) -> std::string {
    if (operand >= first_sample) return element_at(operands.sampled[operand - first_sample]);
    return operand == 0 ? "the initial value" : "a partial result";
  });

  std::vector<Index> elements(operands.sample_count + 1);  // the last stays 0, the initial value
  std::iota(elements.begin(), elements.end() - 1, first_sample);
  probe.add_all_among(elements);

  // Where few elements differ from the rest, a sample misses them but a partial result does not.
  constexpr std::size_t kMostPartials = 8;
  std::vector<Index> partials;
  for (Index p = std::bit_floor(operands.partial_count); p > 0 && partials.size() < kMostPartials; p /= 2) {
    if (p < operands.partial_count) partials.push_back(1 + p);
  }
  probe.add_all_among(partials);
  probe.run(combine);
}

void check_scan(const Algorithm& algorithm, const ScanOperands& operands, Callback<const Trials&> combine) {
  if ((algorithm.terms & kAssociative) == 0) return;
  __warpsan_call_settle();
  const auto is_head = [&](Index i) { return i == 0 || (operands.heads != nullptr && operands.heads[i]); };
  AlgebraProbe probe(algorithm, operands.values, [&](Index operand) -> std::string {
    if (!operands.seeded) return element_at(operand);
    return is_head(operand) ? "the initial value" : element_at(operand - 1);
  });

  // A stride that is odd meets every phase of data whose period is a power of two.
  constexpr Index kMostTrials = 4096;
  const Index stride = (operands.count / kMostTrials) | 1U;
  for (Index i = 0; i + 2 < operands.count;) {
    const bool joined = !is_head(i + 1) && !is_head(i + 2);
    if (joined) probe.add({i, i + 1, i + 2, false, false});
    i += joined ? stride : 1;
  }
  probe.run(combine);
}

}  // namespace warpsan::thrust_shim
