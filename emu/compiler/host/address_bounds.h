// Bounds on the addresses that a loop nest can access, computed before it runs.
//
// This is interval arithmetic on ScalarEvolution's expressions, in generated code. Host code is compiled with -fwrapv,
// so an index such as `i * n + j` is affine only as long as it does not wrap, and that is known only at run time.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <map>

#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {

// How well a value can be bounded over a whole nest. The best comes last.
enum class Precision : std::uint8_t {
  unbounded,
  wide,   // it depends on a number of which little but the width is known, such as an index that the nest loads
  tight,  // it depends only on counters, invariants and small numbers
};

// The most times that each loop of a function repeats. ScalarEvolution gives the predicates on which a count depends
// only the first time that it is asked, so its answers are kept here.
class BackedgeCounts {
 public:
  struct Count {
    const llvm::SCEV* most = nullptr;
    llvm::SmallVector<const llvm::SCEVPredicate*, 4> predicates;
  };

  explicit BackedgeCounts(llvm::ScalarEvolution& evolution) : evolution_(evolution) {}
  const Count& of(const llvm::Loop& loop);

 private:
  llvm::ScalarEvolution& evolution_;
  std::map<const llvm::Loop*, Count> counts_;
};

class AddressBounds {
 public:
  // Two i64 values, which lie in [-2^bits, 2^bits].
  struct Interval {
    llvm::Value *low, *high;
    unsigned bits;
  };

  // `nest` must have a preheader, at the end of which all code is emitted.
  AddressBounds(llvm::ScalarEvolution& evolution, BackedgeCounts& counts, const llvm::Loop& nest);

  // These two emit nothing. A pointer is bounded if its base is invariant and its offset is bounded.
  Precision precision_of_pointer(const llvm::SCEV* pointer);
  Precision precision_of(const llvm::SCEV* number);

  // These are for bounded values only.
  llvm::Value* base_of(const llvm::SCEV* pointer);
  // The offsets from that base, from the first byte of any access to just past the last.
  Interval offsets_of(const llvm::SCEV* pointer, const llvm::SCEV* size);
  Interval hull(Interval one, Interval other);

  // Whether all the intervals so far are right. They are not if computing one would have overflowed.
  [[nodiscard]] llvm::Value* are_valid() const { return valid_; }
  Builder& builder() { return builder_; }

 private:
  // The most times that a loop repeats, provided that some counters do not wrap: the int in `i < v.size()`, say.
  struct Steps {
    const llvm::SCEV* most = nullptr;  // an i64; null unless it is known before the nest
    llvm::SmallVector<const llvm::SCEVWrapPredicate*, 2> provisos;
  };

  bool is_invariant(const llvm::SCEV* value);
  Steps steps_of(const llvm::Loop& loop);
  bool are_operands_bounded(const llvm::SCEV* number);
  // Whether the number is an operation that derive() follows into its operands.
  bool is_derivable(const llvm::SCEV* number);

  // The interval holds an integer that is congruent to `number`, modulo two to the power of its width. So it may pass
  // the limits of the number's type, which matter only where the number is extended.
  Interval of(const llvm::SCEV* number);
  Interval derive(const llvm::SCEV* number);
  Interval derive_recurrence(const llvm::SCEVAddRecExpr& recurrence, const llvm::SCEV* most_steps);
  void require_no_wrap(const llvm::SCEVWrapPredicate& proviso, const llvm::SCEV* most_steps);
  llvm::Value* expand(const llvm::SCEV* invariant);
  Interval constant(const llvm::ConstantRange& range);
  Interval limits_of(unsigned width, bool is_signed);
  llvm::Value* lies_within(Interval interval, Interval limits);
  Interval extend(Interval number, unsigned width, bool is_signed);
  Interval add(Interval one, Interval other);
  Interval multiply(Interval one, Interval other);
  // Makes it a condition of are_valid() that the interval needs no more than `bits`.
  Interval narrow(Interval interval, unsigned bits);
  void require(llvm::Value* condition);
  llvm::Value* least(llvm::Value* one, llvm::Value* other);
  llvm::Value* greatest(llvm::Value* one, llvm::Value* other);

  llvm::ScalarEvolution& evolution_;
  BackedgeCounts& counts_;
  const llvm::Loop& nest_;
  Builder builder_;
  llvm::SCEVExpander expander_;
  llvm::Value* valid_;
  llvm::DenseMap<const llvm::SCEV*, Precision> precisions_;
  llvm::DenseMap<const llvm::SCEV*, Interval> intervals_;
  llvm::SmallPtrSet<const llvm::SCEVWrapPredicate*, 4> required_provisos_;
};

}  // namespace warpsan::compiler
