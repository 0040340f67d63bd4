// What threads do together (barriers, shuffles, votes and the warp's matrix instructions), and how one pauses or stops.
#include <array>

#include "emu/compiler/ptx/clusters.h"
#include "emu/compiler/ptx/memory.h"
#include "emu/compiler/ptx/warpgroups.h"

namespace warpsan::ptx {
namespace {

Value* warp(Emitter& e, WarpOp op, Value* mask, Value* value, Value* lane = nullptr) {
  Value* selector = lane != nullptr ? lane : e.b.getInt32(0);
  return e.call(Builtin::warp, {e.code(op), mask, e.field(value, 0, 64), selector, e.b.getInt32(32)});
}

Value* value_in_lane(Emitter& e, Value* mask, Value* value, Value* lane) {
  return e.field(warp(e, WarpOp::shuffle_index, mask, value, lane), 0, value->getType()->getIntegerBitWidth());
}

Value* active_mask(Emitter& e) { return e.call(Builtin::active_mask); }

// The forms from before Volta have no mask, and act on the lanes that arrive together.
Value* take_mask(Emitter& e, std::size_t index) { return e.take("sync") ? e.read(index, kU32) : active_mask(e); }

void shuffle(Emitter& e) {
  enum Mode : std::uint8_t { kUp, kDown, kButterfly, kIndex };
  e.take_one({"b32"});
  const std::size_t mode = e.take_one({"up", "down", "bfly", "idx"});
  Builder& b = e.b;
  Value* lane = e.lane();
  Value* selector = b.CreateAnd(e.read(2, kU32), 31);
  Value* segment_bits = b.CreateAnd(b.CreateLShr(e.read(3, kU32), 8), 31);
  Value* segment = b.CreateAnd(lane, segment_bits);
  const auto in_segment = [&](Value* offset) {
    return b.CreateOr(segment, b.CreateAnd(offset, b.CreateNot(segment_bits)));
  };
  Value* limit = in_segment(b.CreateAnd(e.read(3, kU32), 31));
  static constexpr std::array kSteps = {llvm::Instruction::Sub, llvm::Instruction::Add, llvm::Instruction::Xor};
  Value* source = mode == kIndex ? in_segment(selector) : b.CreateBinOp(kSteps[mode], lane, selector);
  Value* valid = mode == kUp ? b.CreateICmpSGE(source, limit) : b.CreateICmpSLE(source, limit);
  e.write(0, value_in_lane(e, take_mask(e, 4), e.read(1, kU32), b.CreateSelect(valid, source, lane)));
  e.write_paired(valid);
}

void vote(Emitter& e) {
  static constexpr std::array kOps = {WarpOp::ballot, WarpOp::all, WarpOp::any, WarpOp::match_all};
  const WarpOp op = kOps[e.take_one({"ballot", "all", "any", "uni"})];
  e.take_type();
  Value* result = warp(e, op, take_mask(e, 2), e.read(1, kPredicate));
  e.write(0, op == WarpOp::ballot ? result : e.b.CreateIsNotNull(result));
}

void match(Emitter& e) {
  const WarpOp op = e.take_one({"any", "all"}) == 0 ? WarpOp::match_any : WarpOp::match_all;
  Value* lanes = warp(e, op, take_mask(e, 2), e.read(1, e.take_type()));
  e.write(0, lanes);
  e.write_paired(e.b.CreateIsNotNull(lanes));
}

void reduce(Emitter& e) {
  const bool is_signed = e.take_one({"s32", "u32", "b32"}) == 0;
  const std::array ops = {WarpOp::reduce_add,
                          WarpOp::reduce_and,
                          WarpOp::reduce_or,
                          WarpOp::reduce_xor,
                          is_signed ? WarpOp::reduce_min_signed : WarpOp::reduce_min_unsigned,
                          is_signed ? WarpOp::reduce_max_signed : WarpOp::reduce_max_unsigned};
  const WarpOp op = ops[e.take_one({"add", "and", "or", "xor", "min", "max"})];
  e.write(0, warp(e, op, take_mask(e, 2), e.read(1, kU32)));
}

void elect(Emitter& e) {
  Value* lanes = e.field(warp(e, WarpOp::ballot, take_mask(e, 1), e.b.getTrue()), 0, 32);
  Value* leader = e.b.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, lanes, e.b.getFalse());
  e.write(0, leader);
  e.write_paired(e.b.CreateICmpEQ(leader, e.lane()));
}

void read_active_mask(Emitter& e) {
  e.take_type();
  e.write(0, active_mask(e));
}

void barrier(Emitter& e) {
  if (e.take("cluster")) return use_cluster_barrier(e);
  if (e.take("warp")) {
    warp(e, WarpOp::sync, take_mask(e, 0), e.b.getInt32(0));
    return;
  }
  e.take("cta");
  const bool aligned = e.take("aligned") || e.opcode() == "bar";
  const std::size_t form = e.take_one({"sync", "arrive", "red"});
  const bool reduces = form == 2;
  BarrierOp op = form == 0 ? BarrierOp::sync : BarrierOp::arrive;
  if (reduces) {
    op = std::array{BarrierOp::count, BarrierOp::all, BarrierOp::any}[e.take_one({"popc", "and", "or"})];
    e.take_type();
  }
  // The operands are id{, threads}, which a reduction puts between its result and its predicate.
  const std::size_t id = reduces ? 1 : 0;
  Value* threads = e.operand_count() > (reduces ? 3 : 1) ? e.read(id + 1, kU32) : e.b.getInt32(0);
  Value* predicate = reduces ? e.field(e.read(e.operand_count() - 1, kPredicate), 0, 32) : e.b.getInt32(0);
  Value* number = aligned ? e.read(id, kU32) : e.b.CreateOr(e.read(id, kU32), kUnalignedBarrier);
  Value* result = e.call(Builtin::barrier, {e.code(op), predicate, number, threads});
  if (reduces) e.write(0, op == BarrierOp::count ? result : e.b.CreateIsNotNull(result));
}

// In the matrix instructions, each four lanes (a quad) share a row, and a lane's place in its quad picks the columns.
struct Quads {
  explicit Quads(Emitter& e) : e(e), row(e.b.CreateLShr(e.lane(), 2)), place(e.b.CreateAnd(e.lane(), 3)) {
    e.take_one({"sync"});
    e.take_one({"aligned"});
  }

  Value* plus(Value* value, unsigned scale, unsigned offset) const {
    return e.b.CreateAdd(e.b.CreateMul(value, e.b.getInt32(scale)), e.b.getInt32(offset));
  }
  Value* from_lane(Value* value, Value* lane) const { return value_in_lane(e, e.b.getInt32(~0U), value, lane); }

  Emitter& e;
  Value* row;
  Value* place;
};

// ldmatrix and stmatrix. Lane 8m + r holds the address of row r of matrix m.
void move_matrices(Emitter& e) {
  const Quads quads(e);
  const bool loads = e.opcode() == "ldmatrix";
  e.take_one({"m8n8"});
  e.take_one({"b16"});
  const bool transposes = e.take("trans");
  const llvm::ArrayRef<Operand> registers = e.elements(loads ? 0 : 1);
  if (registers.size() != 1U << e.take_one({"x1", "x2", "x4"}))
    throw Unsupported("the vector has the wrong number of registers");
  Value* row_address = take_unchecked_address(e, loads ? 1 : 0);
  require(e, row_address, 16, Window::shared, e.b.CreateICmpULT(e.lane(), e.b.getInt32(8 * registers.size())));
  Value* own_row = e.as_integer(row_address);
  for (const auto& [matrix, fragment] : llvm::enumerate(registers)) {
    const unsigned parts = transposes ? 2 : 1;
    const unsigned bits = 32 / parts;
    llvm::SmallVector<Value*> loaded;
    for (unsigned part = 0; part < parts; ++part) {
      Value* holder =
          transposes ? quads.plus(quads.place, 2, (8 * matrix) + part) : quads.plus(quads.row, 1, 8 * matrix);
      Value* column = quads.plus(transposes ? quads.row : quads.place, bits / 8, 0);
      Value* address = e.b.CreatePtrAdd(e.b.CreateIntToPtr(quads.from_lane(own_row, holder), e.b.getPtrTy()), column);
      if (loads) {
        loaded.push_back(e.b.CreateAlignedLoad(e.b.getIntNTy(bits), address, llvm::Align(bits / 8)));
      } else {
        e.b.CreateAlignedStore(e.field(e.read(fragment, kU32), part * bits, bits), address, llvm::Align(bits / 8));
      }
    }
    if (loads) e.write(fragment, e.concatenate(loaded));
  }
}

// movmatrix. A lane gets one element from each of two rows.
void transpose_matrix(Emitter& e) {
  const Quads quads(e);
  for (const char* modifier : {"m8n8", "trans", "b16"}) e.take_one({modifier});
  Value* shift = quads.plus(e.b.CreateAnd(quads.row, 1), 16, 0);
  llvm::SmallVector<Value*> halves;
  for (unsigned part = 0; part < 2; ++part) {
    Value* holder = e.b.CreateAdd(quads.plus(quads.place, 8, 4 * part), e.b.CreateLShr(quads.row, 1));
    halves.push_back(e.field(e.b.CreateLShr(quads.from_lane(e.read(1, kU32), holder), shift), 0, 16));
  }
  e.write(0, e.concatenate(halves));
}

// Unpacks a register into the type that sums are kept in: double, or a 32-bit integer.
void unpack(Emitter& e, Value* packed, Type type, llvm::SmallVectorImpl<Value*>& numbers) {
  constexpr std::uint32_t kTf32Bits = 0xffffe000;
  for (unsigned first = 0; first < packed->getType()->getIntegerBitWidth(); first += type.bits) {
    Value* bits = e.field(packed, first, type.bits);
    if (type.kind == Type::Kind::tf32) bits = e.b.CreateAnd(bits, kTf32Bits);
    numbers.push_back(type.is_float() ? e.b.CreateFPExt(to_real(e, bits, type), e.b.getDoubleTy())
                                      : e.b.CreateIntCast(bits, e.b.getInt32Ty(), type.is_signed()));
  }
}

Type register_for(Type type) { return {type.bits >= 32 ? type.kind : Type::Kind::bits, std::max(type.bits, 32U)}; }

// One row of A or column of B: every `stride`th register from `first`, in each lane of a quad.
llvm::SmallVector<Value*> gather(const Quads& quads, llvm::ArrayRef<Operand> registers, Type type, std::size_t first,
                                 std::size_t stride, Value* quad) {
  llvm::SmallVector<Value*> numbers;
  for (std::size_t i = first; i < registers.size(); i += stride) {
    Value* own = quads.e.read(registers[i], register_for(type));
    for (unsigned place = 0; place < 4; ++place)
      unpack(quads.e, quads.from_lane(own, quads.plus(quad, 4, place)), type, numbers);
  }
  return numbers;
}

// A lane's results are columns 2p and 2p + 1 of its row, and of the row 8 below in the shapes that have 16.
void multiply_matrices(Emitter& e) {
  const Quads quads(e);
  const std::size_t shape = e.take_one({"m8n8k4", "m8n8k16", "m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32"});
  const unsigned rows = shape < 2 ? 1 : 2;
  e.take_one({"row"});
  e.take_one({"col"});
  const std::array<Type, 4> types = {e.take_type(), e.take_type(), e.take_type(), e.take_type()};
  if (shape == 0 && types[1].bits != 64) throw Unsupported("m8n8k4 is known only for doubles");
  const bool mixed =
      llvm::any_of(types, [&](Type type) { return type.is_float() != types[0].is_float() || type.bits > 64; });

  llvm::SmallVector<Value*> sums;
  for (const Operand& source : e.elements(3)) unpack(e, e.read(source, register_for(types[3])), types[3], sums);
  const std::array columns = {gather(quads, e.elements(2), types[2], 0, 1, quads.plus(quads.place, 2, 0)),
                              gather(quads, e.elements(2), types[2], 0, 1, quads.plus(quads.place, 2, 1))};
  llvm::SmallVector<Value*> results;
  for (unsigned i = 0; i < rows; ++i) {
    const llvm::SmallVector<Value*> row = gather(quads, e.elements(1), types[1], i, rows, quads.row);
    if (mixed || sums.size() != 2 * rows || row.size() != columns[0].size())
      throw Unsupported("the operands do not fit the shape");
    for (unsigned j = 0; j < 2; ++j) {
      Value* sum = sums[(2 * i) + j];
      for (const auto& [x, y] : llvm::zip(row, columns[j])) {
        sum = types[0].is_float() ? e.b.CreateIntrinsic(llvm::Intrinsic::fma, sum->getType(), {x, y, sum})
                                  : e.b.CreateAdd(sum, e.b.CreateMul(x, y));
      }
      results.push_back(types[0].is_float() ? from_real(e, sum, types[0]) : sum);
    }
  }
  e.write(0, e.concatenate(results));
}

void sleep(Emitter& e) { e.call(Builtin::sleep, e.field(e.read(0, e.take_type()), 0, 32)); }

void stop(Emitter& e) { e.call(e.opcode() == "exit" ? Builtin::exit : Builtin::trap); }

// Letting the next kernel start orders nothing.
void grid_dependency(Emitter& e) {
  if (e.take_one({"wait", "launch_dependents"}) == 0) e.call(Builtin::grid_dependency_wait);
}

}  // namespace

const Handlers& collective_handlers() {
  static const Handlers kHandlers = {{"shfl", shuffle},
                                     {"vote", vote},
                                     {"match", match},
                                     {"redux", reduce},
                                     {"elect", elect},
                                     {"activemask", read_active_mask},
                                     {"bar", barrier},
                                     {"barrier", barrier},
                                     {"ldmatrix", move_matrices},
                                     {"stmatrix", move_matrices},
                                     {"movmatrix", transpose_matrix},
                                     {"mma", multiply_matrices},
                                     {"wgmma", use_warpgroup},
                                     {"setmaxnreg", set_register_limit},
                                     {"nanosleep", sleep},
                                     {"exit", stop},
                                     {"trap", stop},
                                     {"brkpt", stop},
                                     {"griddepcontrol", grid_dependency}};
  return kHandlers;
}

}  // namespace warpsan::ptx
