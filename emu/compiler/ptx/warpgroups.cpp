#include "emu/compiler/ptx/warpgroups.h"

#include <llvm/ADT/StringRef.h>

#include <array>
#include <cstring>

#include "emu/compiler/ptx/memory.h"

namespace warpsan::ptx {
namespace {

// These instructions wait for the whole warp. That orders no memory.
void meet_whole_warp(Emitter& e) {
  e.call(Builtin::warp,
         {e.code(WarpOp::ballot), e.b.getInt32(~0U), e.b.getInt64(1), e.b.getInt32(0), e.b.getInt32(32)});
}

// Emits what one lane does for its warp, once all have come and before any goes on.
void once_for_warp(Emitter& e, llvm::function_ref<void()> emit) {
  meet_whole_warp(e);
  Value* is_first = e.b.CreateIsNull(e.lane());
  llvm::BasicBlock* alone = e.new_block();
  llvm::BasicBlock* together = e.new_block();
  e.b.CreateCondBr(is_first, alone, together);
  e.b.SetInsertPoint(alone);
  emit();
  e.continue_in(together);
  meet_whole_warp(e);
}

ElementType take_element_type(Emitter& e) {
  using enum ElementType;
  static constexpr std::array kTypes = {f32, s32, f16, bf16, tf32, e4m3, e5m2, s8, u8, b1};
  return kTypes[e.take_one({"f32", "s32", "f16", "bf16", "tf32", "e4m3", "e5m2", "s8", "u8", "b1"})];
}

bool is_integer(ElementType type) { return type == ElementType::s8 || type == ElementType::u8; }

// The K of a product of these types, or 0 if there is none.
unsigned depth_of(MatrixProduct product) {
  using enum ElementType;
  const auto is_8_bit_float = [](ElementType type) { return type == e4m3 || type == e5m2; };
  const bool sums_floats = product.d == f32 || product.d == f16;
  if (is_integer(product.a) && is_integer(product.b)) return product.d == s32 ? 32 : 0;
  if (is_8_bit_float(product.a) && is_8_bit_float(product.b)) return sums_floats ? 32 : 0;
  if (product.a != product.b) return 0;
  if (product.a == b1) return product.d == s32 ? 256 : 0;
  if (product.a == f16) return sums_floats ? 16 : 0;
  return product.d != f32 ? 0 : product.a == bf16 ? 16 : product.a == tf32 ? 8 : 0;
}

MatrixProduct take_form(Emitter& e) {
  constexpr unsigned kWidest = 256;
  if (e.take("sp")) throw Unsupported("sparse products are not known");
  MatrixProduct product{};
  product.d = take_element_type(e);
  product.a = take_element_type(e);
  product.b = take_element_type(e);
  if (product.a == ElementType::b1) {
    for (const char* modifier : {"and", "popc"}) e.take_one({modifier});
  }
  product.saturates = e.take("satfinite");
  for (unsigned columns = 8; columns <= kWidest; columns += 8) {
    if (e.take("m64n" + std::to_string(columns) + "k" + std::to_string(depth_of(product))))
      product.columns_by_8 = columns / 8;
  }
  if (product.columns_by_8 == 0) throw Unsupported("the shape does not fit the types");

  // After the operands and scale-d come those of the others that the types have.
  std::size_t next = 4;
  const auto next_is = [&](std::int32_t value) { return static_cast<std::int32_t>(e.immediate(next++)) == value; };
  product.a_in_registers = e.operand(1).kind == Operand::Kind::vector;
  if (product.d != ElementType::s32) {
    product.negates_a = next_is(-1);
    product.negates_b = next_is(-1);
  }
  if (depth_of(product) == 16) {
    product.transposes_a = !product.a_in_registers && next_is(1);
    product.transposes_b = next_is(1);
  }
  if (next != e.operand_count()) throw Unsupported("there are too many operands");
  return product;
}

void multiply_in_warpgroup(Emitter& e) {
  const MatrixProduct product = take_form(e);
  const llvm::ArrayRef<Operand> accumulators = e.elements(0);
  if (accumulators.size() != product.columns_by_8 * (product.d == ElementType::f16 ? 2U : 4U) ||
      (product.a_in_registers && e.elements(1).size() != kFirstAccumulator))
    throw Unsupported("the operands do not fit the shape");

  const auto set_registers = [&](unsigned first, llvm::ArrayRef<Operand> registers) {
    for (const auto& [i, source] : llvm::enumerate(registers))
      e.call(Builtin::set_matrix_register, {e.b.getInt32(first + i), e.read(source, kU32)});
  };
  if (product.a_in_registers) set_registers(0, e.elements(1));
  set_registers(kFirstAccumulator, accumulators);
  std::uint64_t form = 0;
  std::memcpy(&form, &product, sizeof product);
  const std::array<Value*, 4> arguments = {e.b.getInt64(form),
                                           product.a_in_registers ? e.b.getInt64(0) : e.read(1, kU64), e.read(2, kU64),
                                           e.read(3, kPredicate)};
  once_for_warp(e, [&] { e.call(Builtin::matrix_product, arguments); });
  block_until(e, {.op = SyncOp::product_start});
  for (const auto& [i, destination] : llvm::enumerate(accumulators)) {
    e.write(destination, e.call(Builtin::matrix_register, e.b.getInt32(kFirstAccumulator + i)));
    e.note_accumulator(destination);
  }
}

}  // namespace

void use_warpgroup(Emitter& e) {
  enum Op : std::uint8_t { kMultiply, kFence, kCommit, kWait };
  const std::size_t op = e.take_one({"mma_async", "fence", "commit_group", "wait_group"});
  e.take_one({"sync"});
  e.take_one({"aligned"});
  if (op == kMultiply) return multiply_in_warpgroup(e);
  if (op == kWait)
    return once_for_warp(e, [&] { take_step(e, {.op = SyncOp::product_wait, .count = e.read(0, kU32)}); });
  once_for_warp(e, [&] { take_step(e, {.op = op == kFence ? SyncOp::product_fence : SyncOp::product_commit}); });
}

// Registers are not counted.
void set_register_limit(Emitter& e) {
  e.take_one({"inc", "dec"});
  for (const char* modifier : {"sync", "aligned", "u32"}) e.take_one({modifier});
}

}  // namespace warpsan::ptx
