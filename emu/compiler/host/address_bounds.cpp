#include "emu/compiler/host/address_bounds.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include <algorithm>

namespace warpsan::compiler {
namespace {

// The result of an operation on intervals stays within this, so it cannot overflow an i64.
constexpr unsigned kMostIntervalBits = 62;
// A number that is known to fit in this many bits is small: a byte that indexes a table, for example.
constexpr unsigned kSmallNumberBits = 16;

unsigned magnitude_bits(const llvm::ConstantRange& range) { return std::max(range.getMinSignedBits(), 1U) - 1; }

}  // namespace

const BackedgeCounts::Count& BackedgeCounts::of(const llvm::Loop& loop) {
  Count& count = counts_[&loop];
  if (count.most == nullptr)
    count.most = evolution_.getPredicatedSymbolicMaxBackedgeTakenCount(&loop, count.predicates);
  return count;
}

AddressBounds::AddressBounds(llvm::ScalarEvolution& evolution, BackedgeCounts& counts, const llvm::Loop& nest)
    : evolution_(evolution),
      counts_(counts),
      nest_(nest),
      builder_(nest.getLoopPreheader()->getTerminator()),
      expander_(evolution, evolution.getDataLayout(), "bound"),
      valid_(builder_.getTrue()) {}

bool AddressBounds::is_invariant(const llvm::SCEV* value) {
  return evolution_.isLoopInvariant(value, &nest_) && expander_.isSafeToExpandAt(value, &*builder_.GetInsertPoint());
}

AddressBounds::Steps AddressBounds::steps_of(const llvm::Loop& loop) {
  if (!nest_.contains(&loop)) return {};
  const auto& [most, predicates] = counts_.of(loop);
  if (llvm::isa<llvm::SCEVCouldNotCompute>(most) || !is_invariant(most)) return {};
  if (evolution_.getTypeSizeInBits(most->getType()) > 64) return {};

  Steps steps{evolution_.getNoopOrZeroExtend(most, builder_.getInt64Ty())};
  for (const llvm::SCEVPredicate* predicate : predicates) {
    const auto* proviso = llvm::dyn_cast<llvm::SCEVWrapPredicate>(predicate);
    const llvm::SCEVAddRecExpr* counter = proviso != nullptr ? proviso->getExpr() : nullptr;
    if (counter == nullptr || counter->getLoop() != &loop || !counter->isAffine() || !are_operands_bounded(counter) ||
        evolution_.getTypeSizeInBits(counter->getType()) > 32) {
      return {};
    }
    steps.provisos.push_back(proviso);
  }
  return steps;
}

bool AddressBounds::are_operands_bounded(const llvm::SCEV* number) {
  return llvm::all_of(number->operands(),
                      [&](const llvm::SCEV* each) { return precision_of(each) != Precision::unbounded; });
}

bool AddressBounds::is_derivable(const llvm::SCEV* number) {
  const auto* recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(number);
  const bool is_known = recurrence != nullptr
                            ? recurrence->isAffine() && steps_of(*recurrence->getLoop()).most != nullptr
                            : llvm::isa<llvm::SCEVAddExpr, llvm::SCEVMulExpr, llvm::SCEVIntegralCastExpr>(number);
  return is_known && are_operands_bounded(number);
}

Precision AddressBounds::precision_of(const llvm::SCEV* number) {
  if (const auto known = precisions_.find(number); known != precisions_.end()) return known->second;
  const auto find = [&] {
    if (!number->getType()->isIntegerTy() || number->getType()->getIntegerBitWidth() > 64) return Precision::unbounded;
    if (is_invariant(number)) return Precision::tight;
    const unsigned bits = magnitude_bits(evolution_.getSignedRange(number));
    if (bits <= kSmallNumberBits) return Precision::tight;
    if (!is_derivable(number)) return bits <= 32 ? Precision::wide : Precision::unbounded;
    Precision worst = Precision::tight;
    for (const llvm::SCEV* operand : number->operands()) worst = std::min(worst, precision_of(operand));
    return worst;
  };
  const Precision precision = find();
  return precisions_[number] = precision;
}

Precision AddressBounds::precision_of_pointer(const llvm::SCEV* pointer) {
  if (!is_invariant(evolution_.getPointerBase(pointer))) return Precision::unbounded;
  return precision_of(evolution_.removePointerBase(pointer));
}

llvm::Value* AddressBounds::base_of(const llvm::SCEV* pointer) { return expand(evolution_.getPointerBase(pointer)); }

AddressBounds::Interval AddressBounds::offsets_of(const llvm::SCEV* pointer, const llvm::SCEV* size) {
  const Interval bytes = of(size);
  require(builder_.CreateIsNotNeg(bytes.low));
  return add(of(evolution_.removePointerBase(pointer)), {builder_.getInt64(0), bytes.high, bytes.bits});
}

AddressBounds::Interval AddressBounds::hull(Interval one, Interval other) {
  return {least(one.low, other.low), greatest(one.high, other.high), std::max(one.bits, other.bits)};
}

AddressBounds::Interval AddressBounds::of(const llvm::SCEV* number) {
  if (const auto known = intervals_.find(number); known != intervals_.end()) return known->second;
  const Interval interval = derive(number);
  return intervals_[number] = interval;
}

AddressBounds::Interval AddressBounds::derive(const llvm::SCEV* number) {
  const llvm::ConstantRange range = evolution_.getSignedRange(number);
  if (is_invariant(number)) {
    llvm::Value* value = builder_.CreateSExt(expand(number), builder_.getInt64Ty());
    return {value, value, magnitude_bits(range)};
  }
  if (!is_derivable(number)) return constant(range);

  if (const auto* recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(number)) {
    const Steps steps = steps_of(*recurrence->getLoop());
    for (const llvm::SCEVWrapPredicate* proviso : steps.provisos) require_no_wrap(*proviso, steps.most);
    return derive_recurrence(*recurrence, steps.most);
  }
  Interval result = of(number->operands().front());
  if (llvm::isa<llvm::SCEVSignExtendExpr, llvm::SCEVZeroExtendExpr>(number)) {
    const unsigned width = number->operands().front()->getType()->getIntegerBitWidth();
    return extend(result, width, llvm::isa<llvm::SCEVSignExtendExpr>(number));
  }
  // A truncation has no more operands, and leaves the interval as it is.
  for (const llvm::SCEV* operand : number->operands().drop_front())
    result = llvm::isa<llvm::SCEVAddExpr>(number) ? add(result, of(operand)) : multiply(result, of(operand));
  return result;
}

AddressBounds::Interval AddressBounds::derive_recurrence(const llvm::SCEVAddRecExpr& recurrence,
                                                         const llvm::SCEV* most_steps) {
  const Interval start = of(recurrence.getStart()), step = of(recurrence.getOperand(1)), steps = of(most_steps);
  require(builder_.CreateIsNotNeg(steps.low));
  return add(start, multiply(step, {builder_.getInt64(0), steps.high, steps.bits}));
}

void AddressBounds::require_no_wrap(const llvm::SCEVWrapPredicate& proviso, const llvm::SCEV* most_steps) {
  if (!required_provisos_.insert(&proviso).second) return;
  const Interval counter = derive_recurrence(*proviso.getExpr(), most_steps);
  const unsigned width = proviso.getExpr()->getType()->getIntegerBitWidth();
  // Both flags speak of the step as a signed number.
  require(lies_within(of(proviso.getExpr()->getOperand(1)), limits_of(width, true)));
  if ((proviso.getFlags() & llvm::SCEVWrapPredicate::IncrementNSSW) != 0)
    require(lies_within(counter, limits_of(width, true)));
  if ((proviso.getFlags() & llvm::SCEVWrapPredicate::IncrementNUSW) != 0)
    require(lies_within(counter, limits_of(width, false)));
}

// The nest might never have used the value, which may then be poison.
llvm::Value* AddressBounds::expand(const llvm::SCEV* invariant) {
  llvm::Value* value = expander_.expandCodeFor(invariant, invariant->getType(), builder_.GetInsertPoint());
  return llvm::isa<llvm::ConstantInt>(value) ? value : builder_.CreateFreeze(value);
}

AddressBounds::Interval AddressBounds::constant(const llvm::ConstantRange& range) {
  return {builder_.getInt64(range.getSignedMin().getSExtValue()),
          builder_.getInt64(range.getSignedMax().getSExtValue()), magnitude_bits(range)};
}

AddressBounds::Interval AddressBounds::limits_of(unsigned width, bool is_signed) {
  const llvm::ConstantRange all = llvm::ConstantRange::getFull(width);
  return constant(is_signed ? all.signExtend(64) : all.zeroExtend(64));
}

llvm::Value* AddressBounds::lies_within(Interval interval, Interval limits) {
  llvm::Value* above = builder_.CreateICmpSGE(interval.low, limits.low);
  return builder_.CreateAnd(above, builder_.CreateICmpSLE(interval.high, limits.high));
}

// A number whose interval passes its type's limits may wrap, and so may be anything of that type.
AddressBounds::Interval AddressBounds::extend(Interval number, unsigned width, bool is_signed) {
  const Interval limits = limits_of(width, is_signed);
  llvm::Value* fits = lies_within(number, limits);
  return {builder_.CreateSelect(fits, number.low, limits.low), builder_.CreateSelect(fits, number.high, limits.high),
          limits.bits};
}

AddressBounds::Interval AddressBounds::add(Interval one, Interval other) {
  one = narrow(one, kMostIntervalBits - 1);
  other = narrow(other, kMostIntervalBits - 1);
  return {builder_.CreateAdd(one.low, other.low), builder_.CreateAdd(one.high, other.high),
          std::max(one.bits, other.bits) + 1};
}

AddressBounds::Interval AddressBounds::multiply(Interval one, Interval other) {
  if (one.bits > other.bits) std::swap(one, other);
  one = narrow(one, kMostIntervalBits / 2);
  other = narrow(other, kMostIntervalBits - one.bits);
  const auto scale = [&](Interval interval, llvm::Value* factor) {
    llvm::Value* first = builder_.CreateMul(interval.low, factor);
    llvm::Value* second = interval.low == interval.high ? first : builder_.CreateMul(interval.high, factor);
    return Interval{least(first, second), greatest(first, second), one.bits + other.bits};
  };
  if (one.low == one.high) return scale(other, one.low);
  if (other.low == other.high) return scale(one, other.low);
  return hull(scale(one, other.low), scale(one, other.high));
}

AddressBounds::Interval AddressBounds::narrow(Interval interval, unsigned bits) {
  if (interval.bits <= bits) return interval;
  const std::int64_t limit = std::int64_t{1} << bits;
  require(lies_within(interval, {builder_.getInt64(-limit), builder_.getInt64(limit), bits}));
  return {interval.low, interval.high, bits};
}

void AddressBounds::require(llvm::Value* condition) {
  if (condition != builder_.getTrue()) valid_ = builder_.CreateAnd(condition, valid_);
}

llvm::Value* AddressBounds::least(llvm::Value* one, llvm::Value* other) {
  return one == other ? one : builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, one, other);
}

llvm::Value* AddressBounds::greatest(llvm::Value* one, llvm::Value* other) {
  return one == other ? one : builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, one, other);
}

}  // namespace warpsan::compiler
