#include "emu/compiler/ptx/asynchronous.h"

#include "emu/compiler/ir/mbarrier_init.h"
#include "emu/compiler/ptx/bulk_copies.h"
#include "emu/compiler/ptx/memory.h"

namespace warpsan::ptx {
namespace {

// libcu++ leaves the state space out of some instructions, and still gives them a shared address. Its 32 bits show
// that.
Value* take_mbarrier_address(Emitter& e, std::size_t index) {
  const Window window = take_window(e);
  const Operand& operand = e.operand(index);
  const bool is_narrow = !operand.name.empty() && e.read_register(operand)->getType()->isIntegerTy(32);
  return address_in(e, index, is_narrow ? Window::shared : window);
}

// The step for the mbarrier in this operand, with the instruction's order and scope.
Step step_at_mbarrier(Emitter& e, SyncOp op, std::size_t operand, Order otherwise) {
  const Step step{.op = op,
                  .barrier = take_mbarrier_address(e, operand),
                  .order = take_order(e).value_or(otherwise),
                  .scope = take_scope(e, Scope::block)};
  e.take_one({"b64"});
  require(e, step.barrier, 1, Window::shared);
  return step;
}

// Its word is laid out in <warpsan/operations.h>.
void initialise_mbarrier(Emitter& e, Value* count) {
  Value* barrier = step_at_mbarrier(e, SyncOp::arrive, 0, Order::relaxed).barrier;
  compiler::set_initialises_mbarrier(*e.b.CreateAlignedStore(e.concatenate({count, count}), barrier, llvm::Align(8)));
}

void arrive_at_mbarrier(Emitter& e, SyncOp op) {
  // An arrival at another block's barrier may leave out the sink for its result.
  const std::size_t address = e.operand(0).kind == Operand::Kind::address ? 0 : 1;
  Step step = step_at_mbarrier(e, op, address, Order::release);
  e.take("noComplete");
  step.count = e.b.getInt32(1);
  if (e.take("expect_tx")) {
    step.bytes = e.read(address + 1, kU32);
  } else if (e.operand_count() > address + 1) {
    step.count = e.read(address + 1, kU32);
  }
  Value* state = take_step(e, step);
  if (address != 0) e.write(0, state);
}

// The time for which try_wait may block is left to the scheduler.
void test_mbarrier(Emitter& e) {
  Step step = step_at_mbarrier(e, SyncOp::wait_for_phase, 1, Order::acquire);
  step.count = e.take("parity") ? e.read(2, kU32) : e.field(e.read(2, kU64), kParityShift, 32);
  e.write(0, e.b.CreateIsNotNull(take_step(e, step)));
}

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

// Without .noinc the copies add to the count what they take off it.
void arrive_after_copies(Emitter& e) {
  e.take_one({"arrive"});
  Step step = step_at_mbarrier(e, SyncOp::arrive_after_copies, 0, Order::relaxed);
  step.count = e.b.getInt32(e.take("noinc") ? 1 : 0);
  take_step(e, step);
}

void wait_for_copies(Emitter& e, std::uint64_t pending) { e.call(Builtin::async_wait, e.b.getInt32(pending)); }

}  // namespace

void use_mbarrier(Emitter& e) {
  if (e.take("init")) return initialise_mbarrier(e, e.read(1, kU32));
  if (e.take("inval")) return initialise_mbarrier(e, e.b.getInt32(0));
  if (e.take("arrive")) return arrive_at_mbarrier(e, SyncOp::arrive);
  if (e.take("arrive_drop")) return arrive_at_mbarrier(e, SyncOp::arrive_and_drop);
  if (e.take_any({"test_wait", "try_wait"})) return test_mbarrier(e);
  if (e.take("pending_count")) {
    e.take_one({"b64"});
    return e.write(0, e.field(e.read(1, kU64), 0, kMbarrierCountBits));
  }
  const bool expects = e.take_one({"expect_tx", "complete_tx"}) == 0;
  Step step = step_at_mbarrier(e, SyncOp::expect_bytes, 0, Order::relaxed);
  step.bytes = expects ? e.read(1, kU32) : e.b.CreateNeg(e.read(1, kU32));
  take_step(e, step);
}

void copy_asynchronously(Emitter& e) {
  const bool reduces = e.take("reduce");
  e.take_one({"async"});
  if (e.take("bulk")) return copy_in_bulk(e, reduces);
  if (reduces) throw Unsupported("only a bulk copy can reduce");
  if (e.take("mbarrier")) return arrive_after_copies(e);
  if (e.take("wait_group")) return wait_for_copies(e, e.immediate(0));
  const auto op = e.take_any({"commit_group", "wait_all"});
  if (!op) return start_copy(e);
  e.call(Builtin::async_commit);
  if (*op == 1) wait_for_copies(e, 0);
}

}  // namespace warpsan::ptx
