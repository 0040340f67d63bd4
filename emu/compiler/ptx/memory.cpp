// Loads, stores, atomics, fences, address conversions, asynchronous copies and mbarriers.
#include <llvm/IR/DebugInfoMetadata.h>

#include <array>

#include "emu/compiler/ptx/emitter.h"

namespace warpsan::ptx {
namespace {

enum class Window : std::uint8_t { generic, shared };

// Only shared memory has addresses of its own. The other spaces use generic ones.
Window take_window(Emitter& e) {
  const auto space = e.take_any({"shared", "shared::cta", "shared::cluster", "global", "local", "const"});
  return space && *space < 3 ? Window::shared : Window::generic;
}

// As an integer: a pointer derived from the window would belong to the variable at its start.
Value* shared_window(Emitter& e) { return e.as_integer(e.call(Builtin::shared_window)); }

Value* to_generic(Emitter& e, Value* address, Window window, std::uint64_t offset = 0) {
  if (!address->getType()->isPointerTy()) {
    address = e.as_integer(address);
    if (window == Window::shared) {
      Value* sum = e.b.CreateAdd(e.field(address, 0, 32), e.b.getInt32(offset));
      address = e.b.CreateAdd(shared_window(e), e.b.CreateSExt(sum, e.b.getInt64Ty()));
      offset = 0;
    }
    address = e.b.CreateIntToPtr(address, e.b.getPtrTy());
  }
  address = e.b.CreateAddrSpaceCast(address, e.b.getPtrTy());
  return offset == 0 ? address : e.b.CreatePtrAdd(address, e.b.getInt64(offset));
}

Value* read_base(Emitter& e, const Operand& operand) {
  return operand.name.empty() ? e.b.getInt64(0) : e.read_register(operand);
}

std::optional<Order> take_order(Emitter& e) {
  static constexpr std::array kOrders = {Order::relaxed, Order::acquire, Order::release, Order::acq_rel,
                                         Order::seq_cst};
  const auto index = e.take_any({"relaxed", "acquire", "release", "acq_rel", "sc"});
  return index ? std::optional(kOrders[*index]) : std::nullopt;
}

// Every cluster has one block.
Scope take_scope(Emitter& e, Scope otherwise = Scope::device) {
  static constexpr std::array kScopes = {Scope::block, Scope::block, Scope::device, Scope::device, Scope::system};
  const auto index = e.take_any({"cta", "cluster", "gpu", "gl", "sys"});
  return index ? kScopes[*index] : otherwise;
}

void fence(Emitter& e, Order order, Scope scope) { e.call(Builtin::fence, {e.code(order), e.code(scope)}); }

Value* atomic(Emitter& e, Value* address, AtomicOp op, Value* value, Order order, Scope scope,
              Value* expected = nullptr) {
  const unsigned bits = value->getType()->getIntegerBitWidth();
  if (bits < 8 || bits > 64) throw Unsupported("atomics of this size are not known");
  Value* comparand = expected != nullptr ? e.field(expected, 0, 64) : e.b.getInt64(0);
  return e.field(e.call(Builtin::atomic, {address, e.field(value, 0, 64), comparand, e.code(op), e.b.getInt32(bits / 8),
                                          e.code(order), e.code(scope)}),
                 0, bits);
}

// CUB's look-back scans poll with ld.cg and st.cg, which were all that PTX offered when they were written.
bool is_inside_cub(Emitter& e) {
  const llvm::DebugLoc location = e.b.getCurrentDebugLocation();
  return location && location->getFilename().contains("cub/") &&
         e.b.GetInsertBlock()->getParent()->getName().contains("3cub");
}

// What the modifiers of a load or store say.
struct Access {
  explicit Access(Emitter& e) : element(e.take_type()), order(take_order(e)), scope(take_scope(e)) {
    if (const auto vector = e.take_any({"v2", "v4", "v8"})) count = 2 << *vector;
    if (element.bits < 8) throw Unsupported("a predicate cannot be in memory");
    is_volatile = e.take("volatile") || (e.take("cg") && is_inside_cub(e));
    while (e.take_any({"weak", "mmio", "nc", "ca", "cs", "lu", "cv", "wb", "wt"})) {
    }
    e.take_prefixed("L1::");
    e.take_prefixed("L2::");
    llvm::Type* scalar = e.b.getIntNTy(element.total_bits());
    type = count == 1 ? scalar : llvm::FixedVectorType::get(scalar, count);
  }

  [[nodiscard]] unsigned bits() const { return element.total_bits() * count; }
  [[nodiscard]] llvm::Align alignment() const { return llvm::Align(bits() / 8); }
  // Anything wider becomes a volatile access, which is also relaxed, beside a fence.
  [[nodiscard]] bool is_one_atomic() const { return order && bits() <= 64; }

  llvm::ArrayRef<Operand> registers(Emitter& e, std::size_t index) const {
    if (count == 1 && e.elements(index).size() != 1) return e.operand(index);
    if (e.elements(index).size() != count) throw Unsupported("the vector has the wrong number of registers");
    return e.elements(index);
  }

  Type element;
  std::optional<Order> order;
  Scope scope;
  unsigned count = 1;
  bool is_volatile = false;
  llvm::Type* type = nullptr;
};

void load(Emitter& e) {
  const Access access(e);
  Value* address = take_address(e, 1);
  Value* value = nullptr;
  if (access.is_one_atomic()) {
    value = e.b.CreateBitCast(
        atomic(e, address, AtomicOp::load, e.b.getIntN(access.bits(), 0), *access.order, access.scope), access.type);
  } else {
    value = e.b.CreateAlignedLoad(access.type, address, access.alignment(), access.is_volatile || access.order);
    if (access.order == Order::acquire) fence(e, Order::acquire, access.scope);
  }
  for (const auto& [i, destination] : llvm::enumerate(access.registers(e, 0))) {
    e.write(destination, access.count == 1 ? value : e.b.CreateExtractElement(value, i), access.element.is_signed());
  }
}

void store(Emitter& e) {
  const Access access(e);
  Value* address = take_address(e, 0);
  Value* value = llvm::Constant::getNullValue(access.type);
  for (const auto& [i, source] : llvm::enumerate(access.registers(e, 1))) {
    Value* part = e.read(source, access.element);
    value = access.count == 1 ? part : e.b.CreateInsertElement(value, part, i);
  }
  if (access.is_one_atomic()) {
    atomic(e, address, AtomicOp::store, e.as_integer(value), *access.order, access.scope);
    return;
  }
  if (access.order == Order::release) fence(e, Order::release, access.scope);
  e.b.CreateAlignedStore(value, address, access.alignment(), access.is_volatile || access.order);
}

AtomicOp take_atomic_op(Emitter& e, Type type) {
  if (type.is_float()) {
    e.take_one({"add"});
    e.take("noftz");
    if (type.kind == Type::Kind::bfloat) return AtomicOp::add_bfloat16;
    return type.lanes == 2 ? AtomicOp::add_half2 : AtomicOp::add_float;
  }
  const bool is_signed = type.is_signed();
  const std::array ops = {AtomicOp::exchange,
                          AtomicOp::compare_exchange,
                          AtomicOp::add,
                          AtomicOp::bit_and,
                          AtomicOp::bit_or,
                          AtomicOp::bit_xor,
                          AtomicOp::increment,
                          AtomicOp::decrement,
                          is_signed ? AtomicOp::min_signed : AtomicOp::min_unsigned,
                          is_signed ? AtomicOp::max_signed : AtomicOp::max_unsigned};
  return ops[e.take_one({"exch", "cas", "add", "and", "or", "xor", "inc", "dec", "min", "max"})];
}

// atom, and red, which is atom without a result. A vector is atomic element by element.
void read_modify_write(Emitter& e) {
  const std::size_t first = e.opcode() == "atom" ? 1 : 0;
  const Access access(e);
  const AtomicOp op = take_atomic_op(e, access.element);
  const bool compares = op == AtomicOp::compare_exchange;
  Value* expected = compares ? e.read(first + 1, access.element) : nullptr;
  Value* address = take_address(e, first);
  llvm::SmallVector<Value*> old;
  for (const auto& [i, source] : llvm::enumerate(access.registers(e, first + (compares ? 2 : 1)))) {
    Value* place = to_generic(e, address, Window::generic, i * access.element.total_bits() / 8);
    old.push_back(atomic(e, place, op, e.read(source, access.element), access.order.value_or(Order::relaxed),
                         access.scope, expected));
  }
  if (first == 1) e.write(0, e.concatenate(old));
}

void memory_barrier(Emitter& e) {
  const Order order = e.opcode() == "membar" ? Order::seq_cst : take_order(e).value_or(Order::acq_rel);
  fence(e, order, take_scope(e));
}

void convert_address(Emitter& e) {
  e.take_type();
  const bool to_window = e.take("to");
  const Window window = take_window(e);
  Value* address = e.read_register(e.operand(1));
  if (window == Window::generic) return e.write(0, address);
  if (!to_window) return e.write(0, to_generic(e, address, window));
  e.write(0, e.b.CreateSub(e.read(1, kU64), shared_window(e)));
}

void test_space(Emitter& e) {
  static constexpr std::array kWindows = {Space::shared, Space::local, Space::constant};
  const std::size_t wanted = e.take_one({"shared", "local", "const", "shared::cta", "global"});
  Value* space = e.call(Builtin::space_of, to_generic(e, e.read_register(e.operand(1)), Window::generic));
  if (wanted != 4) return e.write(0, e.b.CreateICmpEQ(space, e.code(kWindows[wanted % 3])));
  // Whatever lies outside the windows is global.
  Value* outside = e.b.getTrue();
  for (const Space window : kWindows) outside = e.b.CreateAnd(outside, e.b.CreateICmpNE(space, e.code(window)));
  e.write(0, outside);
}

// A prefetch cannot fault, and a cache policy is only ever passed on as a hint.
void cache_hint(Emitter& e) {
  take_window(e);
  e.take_prefixed("L1");
  e.take_prefixed("L2");
  if (e.opcode() != "createpolicy") return;
  e.take_any({"fractional", "range", "cvt"});
  e.take_type();
  e.write(0, e.b.getInt64(0));
}

// An mbarrier's low half holds what starts a phase: 2^31 less the expected count. Its high half starts there and counts
// arrivals, so the last arrival carries into the top bit, which is the phase.
constexpr std::uint64_t kArrivalLimit = 1U << 31;

Value* arrive(Emitter& e, Value* barrier, Value* count, Order order, Scope scope) {
  Value* step = e.b.CreateShl(e.field(count, 0, 64), 32);
  Value* old = atomic(e, barrier, AtomicOp::add, step, order, scope);
  Value* completes = e.b.CreateIsNeg(e.b.CreateXor(old, e.b.CreateAdd(old, step)));
  atomic(e, barrier, AtomicOp::add, e.b.CreateSelect(completes, e.b.CreateShl(old, 32), e.b.getInt64(0)),
         Order::relaxed, scope);
  return old;
}

void mbarrier(Emitter& e) {
  enum Op : std::uint8_t { kInit, kInvalidate, kArrive };
  const std::size_t op = e.take_one({"init", "inval", "arrive", "test_wait", "try_wait"});
  e.take_one({"b64"});
  const std::optional<Order> order = take_order(e);
  const Scope scope = take_scope(e, Scope::block);
  Value* barrier = take_address(e, op <= kInvalidate ? 0 : 1);
  if (op <= kInvalidate) {
    Value* start = op == kInit ? e.b.CreateSub(e.b.getInt32(kArrivalLimit), e.read(1, kU32)) : e.b.getInt32(0);
    e.b.CreateAlignedStore(e.concatenate({start, start}), barrier, llvm::Align(8));
  } else if (op == kArrive) {
    e.take("noComplete");
    Value* count = e.operand_count() > 2 ? e.read(2, kU32) : e.b.getInt32(1);
    e.write(0, arrive(e, barrier, count, order.value_or(Order::release), scope));
  } else {
    Value* awaited = e.take("parity") ? e.field(e.read(2, kU32), 0, 1) : e.b.CreateIsNeg(e.read(2, kU64));
    Value* state = atomic(e, barrier, AtomicOp::load, e.b.getInt64(0), order.value_or(Order::acquire), scope);
    e.write(0, e.b.CreateXor(e.b.CreateIsNeg(state), awaited));
  }
}

void wait_for_copies(Emitter& e, std::uint64_t pending) { e.call(Builtin::async_wait, e.b.getInt32(pending)); }

void copy_asynchronously(Emitter& e) {
  e.take_one({"async"});
  if (e.take("wait_group")) return wait_for_copies(e, e.immediate(0));
  if (const auto op = e.take_any({"commit_group", "wait_all"})) {
    e.call(Builtin::async_commit);
    if (*op == 1) wait_for_copies(e, 0);
    return;
  }
  e.take_one({"ca", "cg"});
  const std::size_t plain_operands = e.take("L2::cache_hint") ? 4 : 3;
  e.take_prefixed("L2::");
  Value* destination = take_address(e, 0);
  Value* source = take_address(e, 1);
  Value* bytes = e.b.getInt64(e.immediate(2));
  if (e.operand_count() > plain_operands) {
    // The fourth operand is how much to read, or a predicate that says to read nothing. The rest becomes zero.
    const bool ignores =
        e.operand(3).kind == Operand::Kind::name && e.read_register(e.operand(3))->getType()->isIntegerTy(1);
    Value* read =
        ignores ? e.b.CreateSelect(e.read(3, kPredicate), e.b.getInt64(0), bytes) : e.field(e.read(3, kU32), 0, 64);
    e.b.CreateMemSet(e.b.CreatePtrAdd(destination, read), e.b.getInt8(0), e.b.CreateSub(bytes, read), llvm::Align(1));
    bytes = read;
  }
  e.call(Builtin::async_copy, {destination, source, bytes});
}

}  // namespace

Value* take_address(Emitter& e, std::size_t index) {
  const Operand& operand = e.operand(index);
  if (operand.kind != Operand::Kind::address) throw Unsupported("an operand is not an address");
  return to_generic(e, read_base(e, operand), take_window(e), operand.value);
}

const Handlers& memory_handlers() {
  static const Handlers kHandlers = {{"ld", load},
                                     {"ldu", load},
                                     {"st", store},
                                     {"atom", read_modify_write},
                                     {"red", read_modify_write},
                                     {"membar", memory_barrier},
                                     {"fence", memory_barrier},
                                     {"cvta", convert_address},
                                     {"isspacep", test_space},
                                     {"prefetch", cache_hint},
                                     {"prefetchu", cache_hint},
                                     {"createpolicy", cache_hint},
                                     {"mbarrier", mbarrier},
                                     {"cp", copy_asynchronously}};
  return kHandlers;
}

}  // namespace warpsan::ptx
