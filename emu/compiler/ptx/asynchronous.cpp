#include "emu/compiler/ptx/asynchronous.h"

#include "emu/compiler/ptx/memory.h"

namespace warpsan::ptx {
namespace {

// Its word is laid out in <warpsan/operations.h>, and changed by relaxed atomics. A builtin says what each step orders.
class Mbarrier {
 public:
  Mbarrier(Emitter& e, std::size_t operand)
      : e_(e),
        order_(take_order(e)),
        scope_(take_scope(e, Scope::block)),
        address_(take_unchecked_address(e, operand)) {
    e.take_one({"b64"});
    require(e, address_, 1, Window::shared);
  }

  void initialise(Value* count) { e_.b.CreateAlignedStore(e_.concatenate({count, count}), address_, llvm::Align(8)); }

  // Returns the old word, from which a wait can tell the phase.
  Value* arrive(Value* count, bool orders = true) {
    Builder& b = e_.b;
    Value* step = b.CreateNeg(e_.field(count, 0, 64));
    Value* old = atomic(e_, address_, AtomicOp::add, step, Order::relaxed, scope_);
    if (orders) announce(e_.code(SplitOp::arrive), old, order_.value_or(Order::release));
    Value* expected = e_.field(e_.field(old, kExpectedArrivalsShift, kParityShift - kExpectedArrivalsShift), 0, 64);
    Value* next_phase = b.CreateOr(expected, std::uint64_t{1} << kParityShift);
    Value* is_last = b.CreateICmpEQ(e_.field(old, 0, kExpectedArrivalsShift), count);
    atomic(e_, address_, AtomicOp::add, b.CreateSelect(is_last, next_phase, b.getInt64(0)), Order::relaxed, scope_);
    return old;
  }

  Value* has_passed(Value* parity) {
    Value* word = load();
    Value* passed = e_.b.CreateXor(e_.b.CreateIsNeg(word), parity);
    announce(e_.b.CreateSelect(passed, e_.code(SplitOp::pass), e_.code(SplitOp::miss)), word,
             order_.value_or(Order::acquire));
    return passed;
  }

  void add_copies() { announce(e_.code(SplitOp::add_copies), load(), Order::relaxed); }

 private:
  Value* load() { return atomic(e_, address_, AtomicOp::load, e_.b.getInt64(0), Order::relaxed, scope_); }

  void announce(Value* op, Value* word, Order order) {
    e_.call(Builtin::split_barrier, {op, address_, e_.b.CreateIsNeg(word), e_.code(order)});
  }

  Emitter& e_;
  std::optional<Order> order_;
  Scope scope_;
  Value* address_;
};

constexpr std::uint64_t kLongestCopy = 16;

Value* zeros(Emitter& e) {
  llvm::Type* type = llvm::ArrayType::get(e.b.getInt8Ty(), kLongestCopy);
  auto* literal =
      new llvm::GlobalVariable(*e.b.GetInsertBlock()->getModule(), type, true, llvm::GlobalValue::PrivateLinkage,
                               llvm::Constant::getNullValue(type), "zeros");
  literal->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  return literal;
}

void start_copy(Emitter& e) {
  e.take_one({"ca", "cg"});
  const std::size_t plain_operands = e.take("L2::cache_hint") ? 4 : 3;
  e.take_prefixed("L2::");
  Value* destination = take_unchecked_address(e, 0);
  Value* source = take_unchecked_address(e, 1);
  const std::uint64_t size = e.immediate(2);
  if (size != 4 && size != 8 && size != kLongestCopy) throw Unsupported("a copy has 4, 8 or 16 bytes");
  require(e, destination, size, Window::shared);
  Value* bytes = e.b.getInt64(size);
  if (e.operand_count() > plain_operands) {
    // The fourth operand is how much to read, or a predicate that says to read nothing. The rest becomes zero.
    const bool ignores =
        e.operand(3).kind == Operand::Kind::name && e.read_register(e.operand(3))->getType()->isIntegerTy(1);
    Value* read =
        ignores ? e.b.CreateSelect(e.read(3, kPredicate), e.b.getInt64(0), bytes) : e.field(e.read(3, kU32), 0, 64);
    e.call(Builtin::async_copy, {e.b.CreatePtrAdd(destination, read), zeros(e), e.b.CreateSub(bytes, read)});
    bytes = read;
  }
  require(e, source, size, Window::global, e.b.CreateIsNotNull(bytes));
  e.call(Builtin::async_copy, {destination, source, bytes});
}

// The bytes have moved already, so the copies arrive at once. Without .noinc they add to the count what they take off
// it.
void arrive_after_copies(Emitter& e) {
  e.take_one({"arrive"});
  Mbarrier barrier(e, 0);
  barrier.add_copies();
  if (e.take("noinc")) barrier.arrive(e.b.getInt32(1), /*orders=*/false);
}

void wait_for_copies(Emitter& e, std::uint64_t pending) { e.call(Builtin::async_wait, e.b.getInt32(pending)); }

}  // namespace

void use_mbarrier(Emitter& e) {
  enum Op : std::uint8_t { kInit, kInvalidate, kArrive };
  const std::size_t op = e.take_one({"init", "inval", "arrive", "test_wait", "try_wait"});
  Mbarrier barrier(e, op <= kInvalidate ? 0 : 1);
  if (op <= kInvalidate) {
    barrier.initialise(op == kInit ? e.read(1, kU32) : e.b.getInt32(0));
  } else if (op == kArrive) {
    e.take("noComplete");
    e.write(0, barrier.arrive(e.operand_count() > 2 ? e.read(2, kU32) : e.b.getInt32(1)));
  } else {
    e.write(0,
            barrier.has_passed(e.take("parity") ? e.field(e.read(2, kU32), 0, 1) : e.b.CreateIsNeg(e.read(2, kU64))));
  }
}

void copy_asynchronously(Emitter& e) {
  e.take_one({"async"});
  if (e.take("mbarrier")) return arrive_after_copies(e);
  if (e.take("wait_group")) return wait_for_copies(e, e.immediate(0));
  const auto op = e.take_any({"commit_group", "wait_all"});
  if (!op) return start_copy(e);
  e.call(Builtin::async_commit);
  if (*op == 1) wait_for_copies(e, 0);
}

}  // namespace warpsan::ptx
