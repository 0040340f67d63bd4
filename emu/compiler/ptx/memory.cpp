// Loads, stores, atomics, fences and address conversions.
#include "emu/compiler/ptx/memory.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include <array>

#include "emu/compiler/ir/marks.h"
#include "emu/compiler/ptx/asynchronous.h"
#include "emu/compiler/ptx/bulk_copies.h"
#include "emu/compiler/ptx/clusters.h"

namespace warpsan::ptx {
namespace {

// Only shared memory has addresses of its own. The other spaces use generic ones.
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

Value* wide_atomic(Emitter& e, Value* address, AtomicOp op, Value* value, Order order, Scope scope, Value* expected) {
  if (op > AtomicOp::compare_exchange) throw Unsupported("128 bits can only be exchanged");
  Value* comparand = expected != nullptr ? expected : value;
  Value* low =
      e.call(Builtin::wide_atomic, {address, e.field(value, 0, 64), e.field(value, 64, 64), e.field(comparand, 0, 64),
                                    e.field(comparand, 64, 64), e.code(op), e.code(order), e.code(scope)});
  return e.concatenate({low, e.call(Builtin::high_half)});
}

void fence(Emitter& e, Order order, Scope scope) { e.call(Builtin::fence, {e.code(order), e.code(scope)}); }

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
    is_non_coherent = e.take("nc");
    while (e.take_any({"weak", "mmio", "ca", "cs", "lu", "cv", "wb", "wt"})) {
    }
    e.take_prefixed("L1::");
    e.take_prefixed("L2::");
    llvm::Type* scalar = e.b.getIntNTy(element.total_bits());
    type = count == 1 ? scalar : llvm::FixedVectorType::get(scalar, count);
  }

  [[nodiscard]] unsigned bits() const { return element.total_bits() * count; }
  [[nodiscard]] llvm::Align alignment() const { return llvm::Align(bits() / 8); }
  // A wider vector becomes a volatile access, which is also relaxed, beside a fence.
  [[nodiscard]] bool is_one_atomic() const { return order && (bits() <= 64 || count == 1); }

  llvm::ArrayRef<Operand> registers(Emitter& e, std::size_t index) const {
    if (count == 1 && e.elements(index).size() != 1) return e.operand(index);
    if (e.elements(index).size() != count) throw Unsupported("the vector has the wrong number of registers");
    return e.elements(index);
  }

  Type element;
  std::optional<Order> order;
  Scope scope;
  unsigned count = 1;
  bool is_volatile = false, is_non_coherent = false;
  llvm::Type* type = nullptr;
};

void load(Emitter& e) {
  const Access access(e);
  Value* address = take_address(e, 1);
  if (access.is_non_coherent) address = e.call(Builtin::non_coherent, address);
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
  if (e.take("async")) return store_asynchronously(e);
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
  if (e.opcode() == "red" && e.take("async")) return store_asynchronously(e);
  const std::size_t first = e.opcode() == "atom" ? 1 : 0;
  const Access access(e);
  const AtomicOp op = take_atomic_op(e, access.element);
  const bool compares = op == AtomicOp::compare_exchange;
  Value* expected = compares ? e.read(first + 1, access.element) : nullptr;
  Value* address = take_address(e, first);
  if (access.count != 1) require(e, address, access.bits() / 8, Window::global);
  const auto form = first == 0 ? emu::SiteForm::reduction : emu::SiteForm::ordinary;
  llvm::SmallVector<Value*> old;
  for (const auto& [i, source] : llvm::enumerate(access.registers(e, first + (compares ? 2 : 1)))) {
    Value* place = to_generic(e, address, Window::generic, i * access.element.total_bits() / 8);
    old.push_back(atomic(e, place, op, e.read(source, access.element), access.order.value_or(Order::relaxed),
                         access.scope, expected, form));
  }
  if (first == 1) e.write(0, e.concatenate(old));
}

void memory_barrier(Emitter& e) {
  if (e.take("proxy")) return fence_proxies(e);
  const Order order = e.opcode() == "membar" ? Order::seq_cst : take_order(e).value_or(Order::acq_rel);
  const Scope scope = take_scope(e);
  if (e.take("mbarrier_init")) {
    take_step(e, {.op = SyncOp::init_fence});
    return;
  }
  // This says that the fence need only order shared memory. It is taken to order all.
  e.take_prefixed("sync_restrict::");
  fence(e, order, scope);
}

void convert_address(Emitter& e) {
  e.take_type();
  const bool to_window = e.take("to");
  const Window window = e.take("param") ? Window::generic : take_window(e);
  Value* address = e.read_register(e.operand(1));
  if (window != Window::shared) return e.write(0, address);
  if (!to_window) return e.write(0, to_generic(e, address, window));
  e.write(0, e.b.CreateSub(e.read(1, kU64), shared_window(e)));
}

void test_space(Emitter& e) {
  static constexpr std::array kWindows = {Space::shared, Space::local, Space::constant};
  Value* space = e.call(Builtin::space_of, to_generic(e, e.read_register(e.operand(1)), Window::generic));
  if (e.take_any({"shared", "shared::cta"})) {
    Value* rank = e.b.CreateLShr(e.b.CreateSub(e.read(1, kU64), shared_window(e)), kBlockRankShift);
    return e.write(0, e.b.CreateAnd(e.b.CreateICmpEQ(space, e.code(Space::shared)),
                                    e.b.CreateICmpEQ(rank, e.special(Register::cluster_rank))));
  }
  const std::size_t wanted = e.take_one({"shared::cluster", "local", "const", "global"});
  if (wanted < kWindows.size()) return e.write(0, e.b.CreateICmpEQ(space, e.code(kWindows[wanted])));
  // Whatever lies outside the windows is global.
  Value* outside = e.b.getTrue();
  for (const Space window : kWindows) outside = e.b.CreateAnd(outside, e.b.CreateICmpNE(space, e.code(window)));
  e.write(0, outside);
}

// A prefetch cannot fault, and a cache policy is only ever passed on as a hint.
void cache_hint(Emitter& e) {
  take_window(e);
  e.take("param");
  e.take("tensormap");
  e.take_prefixed("L1");
  e.take_prefixed("L2");
  if (e.opcode() != "createpolicy") return;
  e.take_any({"fractional", "range", "cvt"});
  e.take_type();
  e.write(0, e.b.getInt64(0));
}

}  // namespace

Window take_window(Emitter& e) {
  static constexpr std::array kWindows = {Window::shared, Window::shared, Window::shared,
                                          Window::global, Window::local,  Window::constant};
  const auto space = e.take_any({"shared", "shared::cta", "shared::cluster", "global", "local", "const"});
  return space ? kWindows[*space] : Window::generic;
}

// As an integer: a pointer derived from the window would belong to the variable at its start.
Value* shared_window(Emitter& e) { return e.as_integer(e.call(Builtin::shared_window)); }

Value* address_in(Emitter& e, std::size_t index, Window window) {
  const Operand& operand = e.operand(index);
  if (operand.kind != Operand::Kind::address) throw Unsupported("an operand is not an address");
  return to_generic(e, operand.name.empty() ? e.b.getInt64(0) : e.read_register(operand), window, operand.value);
}

std::optional<Order> take_order(Emitter& e) {
  static constexpr std::array kOrders = {Order::relaxed, Order::acquire, Order::release, Order::acq_rel,
                                         Order::seq_cst};
  const auto index = e.take_any({"relaxed", "acquire", "release", "acq_rel", "sc"});
  return index ? std::optional(kOrders[*index]) : std::nullopt;
}

Scope take_scope(Emitter& e, Scope otherwise) {
  static constexpr std::array kScopes = {Scope::block, Scope::cluster, Scope::device, Scope::device, Scope::system};
  const auto index = e.take_any({"cta", "cluster", "gpu", "gl", "sys"});
  return index ? kScopes[*index] : otherwise;
}

Value* atomic(Emitter& e, Value* address, AtomicOp op, Value* value, Order order, Scope scope, Value* expected,
              emu::SiteForm form) {
  const unsigned bits = value->getType()->getIntegerBitWidth();
  if (bits == 128) return wide_atomic(e, address, op, value, order, scope, expected);
  if (bits < 8 || bits > 64) throw Unsupported("atomics of this size are not known");
  Value* comparand = expected != nullptr ? e.field(expected, 0, 64) : e.b.getInt64(0);
  Value* old = e.call(Builtin::atomic, {address, e.field(value, 0, 64), comparand, e.code(op), e.b.getInt32(bits / 8),
                                        e.code(order), e.code(scope)});
  compiler::set_form(*llvm::cast<llvm::Instruction>(old), form);
  return e.field(old, 0, bits);
}

Value* take_unchecked_address(Emitter& e, std::size_t index) { return address_in(e, index, take_window(e)); }

Value* take_address(Emitter& e, std::size_t index) {
  const Window window = take_window(e);
  Value* address = address_in(e, index, window);
  if (window != Window::generic) require(e, address, 1, window);
  return address;
}

void require(Emitter& e, Value* address, unsigned alignment, Window window, Value* only_if) {
  Value* multiple = e.b.getInt32(alignment);
  Value* space = e.code(window);
  if (only_if != nullptr) {
    multiple = e.b.CreateSelect(only_if, multiple, e.b.getInt32(1));
    space = e.b.CreateSelect(only_if, space, e.code(Window::generic));
  }
  e.call(Builtin::require, {address, multiple, space});
}

Value* take_step(Emitter& e, const Step& step) {
  const auto or_zero = [&](Value* number) { return number != nullptr ? number : e.b.getInt32(0); };
  Value* barrier = step.barrier != nullptr ? step.barrier : llvm::ConstantPointerNull::get(e.b.getPtrTy());
  return e.call(Builtin::sync_step, {e.code(step.op), barrier, or_zero(step.count), or_zero(step.bytes),
                                     e.code(step.order), e.code(step.scope)});
}

void block_until(Emitter& e, const Step& wait) {
  llvm::BasicBlock* again = e.new_block();
  e.continue_in(again);
  Value* has_passed = e.b.CreateIsNotNull(take_step(e, wait));
  llvm::BasicBlock* after = e.new_block();
  e.b.CreateCondBr(has_passed, after, again);
  e.b.SetInsertPoint(after);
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
                                     {"mbarrier", use_mbarrier},
                                     {"mapa", map_to_block},
                                     {"getctarank", get_block_rank},
                                     {"tensormap", change_tensor_map},
                                     {"cp", copy_asynchronously}};
  return kHandlers;
}

}  // namespace warpsan::ptx
