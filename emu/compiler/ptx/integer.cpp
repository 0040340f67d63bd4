// Integer arithmetic, logic, bit fields, comparisons, moves and the video instructions.
#include <array>

#include "emu/compiler/ptx/emitter.h"

namespace warpsan::ptx {
namespace {

namespace intrinsic = llvm::Intrinsic;
using llvm::CmpInst;

Value* constant(Value* like, std::uint64_t value) { return llvm::ConstantInt::get(like->getType(), value); }
unsigned width_of(Value* value) { return value->getType()->getIntegerBitWidth(); }
Value* resize(Emitter& e, Value* value, unsigned bits, bool is_signed = false) {
  return e.b.CreateIntCast(value, e.b.getIntNTy(bits), is_signed);
}
Value* read_as(Emitter& e, std::size_t index, Type type, unsigned bits) {
  return resize(e, e.read(index, type), bits, type.is_signed());
}
Value* at_most(Emitter& e, Value* value, std::uint64_t limit) {
  return e.b.CreateBinaryIntrinsic(intrinsic::umin, value, constant(value, limit));
}

// Shifts by an unsigned 32-bit count. A count of the width or more shifts everything out.
Value* shift(Emitter& e, llvm::Instruction::BinaryOps direction, Value* value, Value* count) {
  const unsigned bits = width_of(value);
  Value* shifted = e.b.CreateBinOp(direction, value, resize(e, at_most(e, count, bits - 1), bits));
  if (direction == llvm::Instruction::AShr) return shifted;
  return e.b.CreateSelect(e.b.CreateICmpULT(count, constant(count, bits)), shifted, constant(value, 0));
}

Value* low_bits_mask(Emitter& e, unsigned bits, Value* count) {
  return e.b.CreateNot(shift(e, llvm::Instruction::Shl, e.b.getInt(llvm::APInt::getAllOnes(bits)), count));
}

// The last step of add, sub and mad, and of their forms that take or give a carry.
void accumulate(Emitter& e, Type type, Value* x, Value* y) {
  const auto op = e.opcode().starts_with("sub") ? llvm::Instruction::Sub : llvm::Instruction::Add;
  const bool takes_carry = e.opcode().ends_with('c');
  const bool gives_carry = e.take("cc");
  const bool saturates = e.take("sat");
  const unsigned bits = takes_carry || gives_carry || saturates ? 2 * type.bits : type.bits;
  Value* result = e.b.CreateBinOp(op, resize(e, x, bits, saturates), resize(e, y, bits, saturates));
  if (takes_carry) result = e.b.CreateBinOp(op, result, resize(e, e.carry(), bits));
  if (gives_carry) e.set_carry(e.field(result, type.bits, 1));
  e.write(0, resize(e, saturates ? e.clamp(result, type) : result, type.bits));
}

void add_or_subtract(Emitter& e) {
  const Type type = e.take_type();
  accumulate(e, type, e.read(1, type), e.read(2, type));
}

void multiply(Emitter& e) {
  enum Part : std::uint8_t { low, high, wide };
  Type type = e.take_type();
  const std::size_t part = e.take_one({"lo", "hi", "wide"});
  const bool narrow = e.opcode().ends_with("24");
  const Type factor = {type.kind, narrow ? 24 : type.bits};
  const unsigned bits = part == low ? type.bits : 2 * type.bits;
  Value* product = e.b.CreateMul(read_as(e, 1, factor, bits), read_as(e, 2, factor, bits));
  if (part == high) product = e.field(product, narrow ? 16 : type.bits, type.bits);
  if (e.opcode().starts_with("mul")) return e.write(0, product);
  type.bits = width_of(product);
  accumulate(e, type, product, e.read(3, type));
}

Value* extreme(Emitter& e, bool greater, bool is_signed, Value* x, Value* y) {
  const auto signed_id = greater ? intrinsic::smax : intrinsic::smin;
  const auto unsigned_id = greater ? intrinsic::umax : intrinsic::umin;
  return e.b.CreateBinaryIntrinsic(is_signed ? signed_id : unsigned_id, x, y);
}

Value* distance(Emitter& e, bool is_signed, Value* x, Value* y) {
  return e.b.CreateSub(extreme(e, true, is_signed, x, y), extreme(e, false, is_signed, x, y));
}

void binary(Emitter& e) {
  const Type type = e.take_type();
  const bool is_signed = type.is_signed();
  const std::string& op = e.opcode();
  Value* x = e.read(1, type);
  Value* y = e.read(2, type);
  if (op == "and") return e.write(0, e.b.CreateAnd(x, y));
  if (op == "or") return e.write(0, e.b.CreateOr(x, y));
  if (op == "xor") return e.write(0, e.b.CreateXor(x, y));
  if (op == "div") return e.write(0, is_signed ? e.b.CreateSDiv(x, y) : e.b.CreateUDiv(x, y));
  if (op == "rem") return e.write(0, is_signed ? e.b.CreateSRem(x, y) : e.b.CreateURem(x, y));
  if (op == "sad") return e.write(0, e.b.CreateAdd(distance(e, is_signed, x, y), e.read(3, type)));
  Value* result = extreme(e, op == "max", is_signed, x, y);
  e.write(0, e.take("relu") ? extreme(e, true, true, result, constant(x, 0)) : result);
}

void unary(Emitter& e) {
  const Type type = e.take_type();
  const std::string& op = e.opcode();
  Value* x = e.read(1, type);
  if (op == "not") return e.write(0, e.b.CreateNot(x));
  if (op == "cnot") return e.write(0, e.b.CreateIsNull(x));
  if (op == "neg") return e.write(0, e.b.CreateNeg(x));
  if (op == "abs") return e.write(0, e.b.CreateBinaryIntrinsic(intrinsic::abs, x, e.b.getFalse()));
  if (op == "popc") return e.write(0, e.b.CreateUnaryIntrinsic(intrinsic::ctpop, x));
  if (op == "brev") return e.write(0, e.b.CreateUnaryIntrinsic(intrinsic::bitreverse, x));
  if (type.is_signed()) x = e.b.CreateXor(x, e.b.CreateAShr(x, type.bits - 1));
  Value* zeros = resize(e, e.b.CreateBinaryIntrinsic(intrinsic::ctlz, x, e.b.getFalse()), 32);
  if (op == "clz") return e.write(0, zeros);
  Value* found = e.take("shiftamt") ? zeros : e.b.CreateSub(e.b.getInt32(type.bits - 1), zeros);
  e.write(0, e.b.CreateSelect(e.b.CreateIsNull(x), e.b.getInt32(~0U), found));
}

void plain_shift(Emitter& e) {
  const Type type = e.take_type();
  const auto right = type.is_signed() ? llvm::Instruction::AShr : llvm::Instruction::LShr;
  e.write(0, shift(e, e.opcode() == "shl" ? llvm::Instruction::Shl : right, e.read(1, type), e.read(2, kU32)));
}

// A 32-bit count, limited as .clamp or .wrap says.
Value* limit_count(Emitter& e, bool wraps, Value* count) {
  return wraps ? e.b.CreateAnd(count, 31) : at_most(e, count, 32);
}
bool take_wrap(Emitter& e) { return e.take_one({"clamp", "wrap"}) == 1; }

void funnel_shift(Emitter& e) {
  e.take_one({"b32"});
  Value* count = resize(e, limit_count(e, take_wrap(e), e.read(3, kU32)), 64);
  Value* both = e.concatenate({e.read(1, kU32), e.read(2, kU32)});
  const bool left = e.take_one({"l", "r"}) == 0;
  e.write(0, left ? e.field(e.b.CreateShl(both, count), 32, 32) : e.field(e.b.CreateLShr(both, count), 0, 32));
}

// The low `length` bits, extended.
Value* keep_low_bits(Emitter& e, Value* value, Value* length, bool is_signed) {
  const unsigned bits = width_of(value);
  Value* spare = e.b.CreateSub(e.b.getInt32(bits), at_most(e, length, bits));
  return shift(e, is_signed ? llvm::Instruction::AShr : llvm::Instruction::LShr,
               shift(e, llvm::Instruction::Shl, value, spare), spare);
}

void extract_bits(Emitter& e) {
  const Type type = e.take_type();
  const auto right = type.is_signed() ? llvm::Instruction::AShr : llvm::Instruction::LShr;
  Value* moved = shift(e, right, e.read(1, type), e.b.CreateAnd(e.read(2, kU32), 0xff));
  e.write(0, keep_low_bits(e, moved, e.b.CreateAnd(e.read(3, kU32), 0xff), type.is_signed()));
}

void insert_bits(Emitter& e) {
  const Type type = e.take_type();
  Value* position = e.b.CreateAnd(e.read(3, kU32), 0xff);
  Value* mask =
      shift(e, llvm::Instruction::Shl, low_bits_mask(e, type.bits, e.b.CreateAnd(e.read(4, kU32), 0xff)), position);
  Value* inserted = e.b.CreateAnd(shift(e, llvm::Instruction::Shl, e.read(1, type), position), mask);
  e.write(0, e.b.CreateOr(inserted, e.b.CreateAnd(e.read(2, type), e.b.CreateNot(mask))));
}

void extend_bits(Emitter& e) {
  const Type type = e.take_type();
  e.write(0, keep_low_bits(e, e.read(1, type), limit_count(e, take_wrap(e), e.read(2, kU32)), type.is_signed()));
}

void make_mask(Emitter& e) {
  e.take_one({"b32"});
  const bool wraps = take_wrap(e);
  Value* mask = low_bits_mask(e, 32, limit_count(e, wraps, e.read(2, kU32)));
  e.write(0, shift(e, llvm::Instruction::Shl, mask, limit_count(e, wraps, e.read(1, kU32))));
}

void look_up_logic(Emitter& e) {
  e.take_one({"b32"});
  if (e.operand_count() != 5) throw Unsupported("the form with a predicate is not known");
  const std::array inputs = {e.read(3, kU32), e.read(2, kU32), e.read(1, kU32)};
  Value* result = e.b.getInt32(0);
  for (unsigned row = 0; row < 8; ++row) {
    if ((e.immediate(4) >> row & 1) == 0) continue;
    Value* term = e.b.getInt32(~0U);
    for (unsigned i = 0; i < 3; ++i)
      term = e.b.CreateAnd(term, (row >> i & 1) != 0 ? inputs[i] : e.b.CreateNot(inputs[i]));
    result = e.b.CreateOr(result, term);
  }
  e.write(0, result);
}

void permute_bytes(Emitter& e) {
  // For each named mode, the four selectors that it can stand for.
  static constexpr std::array<std::uint64_t, 6> kModes = {0x6543'5432'4321'3210, 0x0123'7012'6701'5670,
                                                          0x3333'2222'1111'0000, 0x3333'3222'3211'3210,
                                                          0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  e.take_one({"b32"});
  Value* source = e.concatenate({e.read(1, kU32), e.read(2, kU32)});
  Value* selectors = read_as(e, 3, kU32, 64);
  if (const auto mode = e.take_any({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
    selectors = e.b.CreateLShr(e.b.getInt64(kModes[*mode]), e.b.CreateShl(e.b.CreateAnd(selectors, 3), 4));
  }
  std::array<Value*, 4> bytes{};
  for (unsigned i = 0; i < 4; ++i) {
    Value* byte = resize(e, e.b.CreateLShr(source, e.b.CreateShl(resize(e, e.field(selectors, 4 * i, 3), 64), 3)), 8);
    bytes[i] = e.b.CreateSelect(e.field(selectors, (4 * i) + 3, 1), e.b.CreateAShr(byte, 7), byte);
  }
  e.write(0, e.concatenate(bytes));
}

Value* packed_element(Emitter& e, Value* packed, unsigned index, unsigned bits, Type type, unsigned to_bits = 32) {
  return resize(e, e.field(packed, index * bits, bits), to_bits, type.is_signed());
}

void dot_product(Emitter& e) {
  const unsigned count = e.opcode() == "dp4a" ? 4 : 2;
  const unsigned first = count == 2 ? 2 * e.take_one({"lo", "hi"}) : 0;
  const Type x_type = e.take_type();
  const Type y_type = e.take_type();
  Value* sum = e.read(3, kU32);
  for (unsigned i = 0; i < count; ++i) {
    Value* x = packed_element(e, e.read(1, kU32), i, 32 / count, x_type);
    sum = e.b.CreateAdd(sum, e.b.CreateMul(x, packed_element(e, e.read(2, kU32), first + i, 8, y_type)));
  }
  e.write(0, sum);
}

// The video instructions compute exactly, here in 64 bits, and only then saturate or truncate.
Value* video_operation(Emitter& e, Value* x, Value* y) {
  const std::string& op = e.opcode();
  if (op.starts_with("vadd")) return e.b.CreateAdd(x, y);
  if (op.starts_with("vsub")) return e.b.CreateSub(x, y);
  if (op.starts_with("vabsdiff")) return distance(e, true, x, y);
  if (!op.starts_with("vsh")) return extreme(e, op.starts_with("vmax"), true, x, y);
  Value* count = limit_count(e, take_wrap(e), y);
  return op == "vshl" ? e.b.CreateShl(x, count) : e.b.CreateAShr(x, count);
}

Value* read_selected(Emitter& e, std::size_t index, Type type) {
  Operand whole = e.operand(index);
  const std::string selector = std::exchange(whole.selector, {});
  if (selector.empty()) return read_as(e, index, type, 64);
  if (!llvm::is_contained({"b0", "b1", "b2", "b3", "h0", "h1"}, selector))
    throw Unsupported("." + selector + " selects nothing");
  return packed_element(e, e.read(whole, kU32), selector[1] - '0', selector[0] == 'b' ? 8 : 16, type, 64);
}

void scalar_video(Emitter& e) {
  const Type result_type = e.take_type();
  Value* x = read_selected(e, 1, e.take_type());
  Value* result = video_operation(e, x, read_selected(e, 2, e.take_type()));
  if (e.take("sat")) result = e.clamp(result, result_type);
  if (const auto secondary = e.take_any({"add", "min", "max"})) {
    Value* other = read_as(e, 3, result_type, 64);
    result = *secondary == 0 ? e.b.CreateAdd(result, other) : extreme(e, *secondary == 2, true, result, other);
  }
  e.write(0, resize(e, result, 32));
}

void packed_video(Emitter& e) {
  const unsigned count = e.opcode().back() - '0';
  const Type result_type = {e.take_type().kind, 32 / count};
  const Type x_type = e.take_type();
  const Type y_type = e.take_type();
  const bool saturates = e.take("sat");
  Value* sum = e.read(3, kU32);
  llvm::SmallVector<Value*> parts;
  for (unsigned i = 0; i < count; ++i) {
    Value* x = packed_element(e, e.read(1, kU32), i, result_type.bits, x_type);
    Value* part = video_operation(e, x, packed_element(e, e.read(2, kU32), i, result_type.bits, y_type));
    sum = e.b.CreateAdd(sum, part);
    parts.push_back(resize(e, saturates ? e.clamp(part, result_type) : part, result_type.bits));
  }
  e.write(0, e.take("add") ? sum : e.concatenate(parts));
}

Value* compare(Emitter& e, Type type) {
  Value* x = e.read(1, type);
  Value* y = e.read(2, type);
  if (type.is_float()) return compare_floats(e, x, y, type);
  static constexpr std::array kUnsigned = {CmpInst::ICMP_ULT, CmpInst::ICMP_ULE, CmpInst::ICMP_UGT, CmpInst::ICMP_UGE};
  if (const auto equality = e.take_any({"eq", "ne"}))
    return *equality == 0 ? e.b.CreateICmpEQ(x, y) : e.b.CreateICmpNE(x, y);
  const auto predicate = kUnsigned[e.take_one({"lt", "le", "gt", "ge", "lo", "ls", "hi", "hs"}) % 4];
  return e.b.CreateICmp(type.is_signed() ? CmpInst::getSignedPredicate(predicate) : predicate, x, y);
}

// A comparison and its opposite, each combined with the fourth operand if the instruction says how.
std::array<Value*, 2> combined_comparison(Emitter& e) {
  static constexpr std::array kOps = {llvm::Instruction::And, llvm::Instruction::Or, llvm::Instruction::Xor};
  Value* holds = compare(e, e.take_type());
  std::array results = {holds, e.b.CreateNot(holds)};
  if (const auto op = e.take_any({"and", "or", "xor"})) {
    for (Value*& result : results) result = e.b.CreateBinOp(kOps[*op], result, e.read(3, kPredicate));
  }
  return results;
}

void set_predicate(Emitter& e) {
  const auto [holds, fails] = combined_comparison(e);
  e.write(0, holds);
  e.write_paired(fails);
}

void set_value(Emitter& e) {
  constexpr std::uint32_t kOne = 0x3f800000;
  const bool is_float = e.peek_type().is_float();
  if (e.take_type().bits != 32) throw Unsupported("only 32-bit results are known");
  e.write(0, e.b.CreateSelect(combined_comparison(e)[0], e.b.getInt32(is_float ? kOne : ~0U), e.b.getInt32(0)));
}

void select(Emitter& e) {
  const Type type = e.take_type();
  Value* condition = nullptr;
  if (e.opcode() == "selp") {
    condition = e.read(3, kPredicate);
  } else if (const Type sign = e.take_type(); sign.is_float()) {
    Value* number = to_real(e, e.read(3, sign), sign, e.take("ftz"));
    condition = e.b.CreateFCmpOGE(number, llvm::Constant::getNullValue(number->getType()));
  } else {
    condition = e.b.CreateIsNotNeg(e.read(3, sign));
  }
  e.write(0, e.b.CreateSelect(condition, e.read(1, type), e.read(2, type)));
}

void move(Emitter& e) {
  const Type type = e.take_type();
  // A pointer that stays a pointer keeps its bounds.
  if (type.bits == 64 && e.operand(1).kind == Operand::Kind::name && !e.operand(1).negated) {
    return e.write(0, e.read_register(e.operand(1)));
  }
  e.write(0, e.read(1, type));
}

}  // namespace

const Handlers& integer_handlers() {
  static const Handlers kHandlers = [] {
    Handlers handlers = {{"shf", funnel_shift},   {"bfe", extract_bits},
                         {"bfi", insert_bits},    {"szext", extend_bits},
                         {"bmsk", make_mask},     {"lop3", look_up_logic},
                         {"prmt", permute_bytes}, {"setp", set_predicate},
                         {"set", set_value},      {"mov", move}};
    const auto add = [&](Handler handler, std::initializer_list<const char*> opcodes) {
      for (const char* opcode : opcodes) handlers[opcode] = handler;
    };
    add(add_or_subtract, {"add", "addc", "sub", "subc"});
    add(multiply, {"mul", "mad", "madc", "mul24", "mad24"});
    add(binary, {"and", "or", "xor", "div", "rem", "sad", "min", "max"});
    add(unary, {"not", "cnot", "neg", "abs", "popc", "brev", "clz", "bfind"});
    add(plain_shift, {"shl", "shr"});
    add(dot_product, {"dp4a", "dp2a"});
    add(select, {"selp", "slct"});
    add(scalar_video, {"vadd", "vsub", "vabsdiff", "vmin", "vmax", "vshl", "vshr"});
    add(packed_video,
        {"vadd2", "vsub2", "vabsdiff2", "vmin2", "vmax2", "vadd4", "vsub4", "vabsdiff4", "vmin4", "vmax4"});
    return handlers;
  }();
  return kHandlers;
}

}  // namespace warpsan::ptx
