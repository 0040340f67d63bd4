// What the translation of one instruction works with: its modifiers, its operands and the IR builder.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/NoFolder.h>
#include <warpsan/operations.h>

#include <functional>
#include <map>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ptx/parser.h"

namespace warpsan::ptx {

using compiler::Builtin;
using compiler::MathCall;
using llvm::Value;

// Folding would turn a division by zero into poison before gpu-semantics has given it a GPU's meaning.
using Builder = llvm::IRBuilder<llvm::NoFolder>;

struct Type {
  enum class Kind : std::uint8_t { bits, unsigned_integer, signed_integer, ieee_float, bfloat, tf32, predicate };

  Kind kind = Kind::bits;
  unsigned bits = 32;  // of one element
  unsigned lanes = 1;  // 2 for the packed pairs, such as f16x2

  static std::optional<Type> named(std::string_view name);

  [[nodiscard]] bool is_signed() const { return kind == Kind::signed_integer; }
  [[nodiscard]] bool is_float() const { return kind >= Kind::ieee_float && kind <= Kind::tf32; }
  [[nodiscard]] unsigned total_bits() const { return bits * lanes; }
};
constexpr Type kU32 = {Type::Kind::unsigned_integer, 32};
constexpr Type kU64 = {Type::Kind::unsigned_integer, 64};
constexpr Type kPredicate = {Type::Kind::predicate, 1};

// The names in force. A scope or register may be opened by one asm statement and used by a later one.
struct Registers {
  explicit Registers(llvm::Function& function) : function(&function) {}

  llvm::AllocaInst* new_slot(llvm::Type* type) const;

  llvm::Function* function;
  // A name stands for a slot, or for an input of the asm statement that nothing assigns to.
  struct Binding {
    Value* value = nullptr;
    bool is_slot = true;
  };
  std::vector<std::map<std::string, Binding>> scopes{1};
  llvm::AllocaInst* carry = nullptr;
  // Makes an empty block within the asm statement that is being translated.
  std::function<llvm::BasicBlock*()> new_block;
  std::vector<std::string> accumulators;  // the names that its wgmma instructions write
};

// Whatever does not fit the instruction throws Unsupported. Values are read as integers that hold their bits.
class Emitter {
 public:
  Emitter(Builder& builder, Registers& registers, const Statement& statement)
      : b(builder), registers_(registers), statement_(statement), modifiers_(statement.modifiers) {}

  [[nodiscard]] const std::string& opcode() const { return statement_.name; }

  // Each modifier must be taken, so that none is ever silently ignored.
  bool take(std::string_view modifier);
  std::optional<std::size_t> take_any(std::initializer_list<std::string_view> choices);
  std::size_t take_one(std::initializer_list<std::string_view> choices);
  void take_prefixed(std::string_view prefix);
  Type take_type();
  [[nodiscard]] Type peek_type() const;
  void finish() const;

  [[nodiscard]] std::size_t operand_count() const { return statement_.operands.size(); }
  [[nodiscard]] const Operand& operand(std::size_t index) const;
  // A vector's elements, or the operand alone.
  [[nodiscard]] llvm::ArrayRef<Operand> elements(std::size_t index) const;
  [[nodiscard]] std::uint64_t immediate(std::size_t index) const;

  Value* read(const Operand& source, Type type);
  Value* read(std::size_t index, Type type) { return read(operand(index), type); }
  // In its own type, which for an operand of the asm statement may be a pointer.
  Value* read_register(const Operand& source);
  // A register that is wider than the value gets it extended. Of a pair, only the first is written.
  void write(const Operand& destination, Value* value, bool is_signed = false);
  void write(std::size_t index, Value* value, bool is_signed = false) { write(operand(index), value, is_signed); }
  // Writes p if the first operand is a pair d|p.
  void write_paired(Value* predicate);

  void note_accumulator(const Operand& destination) { registers_.accumulators.push_back(destination.name); }

  Value* carry();
  void set_carry(Value* carry);

  // Makes later writes conditional, without a branch: that would count as a use of an unwritten value.
  void guard_writes(Value* guard) { guard_ = guard; }

  // For an instruction with control flow of its own. Code goes on at the end of the block that it leaves `b` in.
  [[nodiscard]] llvm::BasicBlock* new_block() const { return registers_.new_block(); }
  void continue_in(llvm::BasicBlock* block) {
    b.CreateBr(block);
    b.SetInsertPoint(block);
  }

  Value* as_integer(Value* value);
  Value* call(Builtin builtin, llvm::ArrayRef<Value*> arguments = {});
  Value* call(MathCall function, llvm::ArrayRef<Value*> arguments);
  // An NVVM intrinsic or a function of the C library, declared from its arguments.
  Value* call_foreign(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<Value*> arguments = {});
  Value* code(auto enumerator) { return b.getInt8(static_cast<std::uint8_t>(enumerator)); }
  Value* special(Register which) { return call(Builtin::special_register, code(which)); }
  Value* lane() { return b.CreateTrunc(special(Register::lane), b.getInt32Ty()); }
  // Bits [first, first + count) of the value.
  Value* field(Value* value, unsigned first, unsigned count);
  Value* concatenate(llvm::ArrayRef<Value*> low_to_high);
  Value* clamp(Value* wide_signed, Type to);

  Builder& b;

 private:
  [[nodiscard]] const Registers::Binding* find(const std::string& name) const;
  // Null unless the operand is an element of a vector register, such as v.x.
  [[nodiscard]] const Registers::Binding* find_element(const Operand& operand) const {
    return operand.selector.empty() ? nullptr : find(operand.name + '.' + operand.selector);
  }
  Value* read_special(const Operand& source);
  Value* read_index(llvm::StringRef name, llvm::StringRef axis);
  Value* literal(const Operand& source, Type type);
  void store(Value* value, Value* slot);

  Registers& registers_;
  const Statement& statement_;
  std::vector<std::string> modifiers_;
  Value* guard_ = nullptr;
};

using Handler = void (*)(Emitter&);
using Handlers = llvm::StringMap<Handler>;

// These only compute, so a predicate need only guard their writes. Several opcodes are in both of the first two.
const Handlers& integer_handlers();
const Handlers& float_handlers();
// These have effects.
const Handlers& memory_handlers();
const Handlers& collective_handlers();

// The value, as a float or double, of the bits of one element of a floating-point type.
Value* to_real(Emitter& e, Value* bits, Type type, bool flush_subnormals = false);

// The reverse, rounding to nearest.
Value* from_real(Emitter& e, Value* real, Type type);

// Takes a comparison such as .lt, and compares the bits `x` and `y` by it.
Value* compare_floats(Emitter& e, Value* x, Value* y, Type type);

}  // namespace warpsan::ptx
