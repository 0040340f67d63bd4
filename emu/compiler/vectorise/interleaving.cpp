#include "emu/compiler/vectorise/interleaving.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/vectorise/bit_string.h"
#include "emu/compiler/vectorise/warp_markers.h"

namespace warpsan::compiler {

using llvm::AllocaInst;
using llvm::CallInst;
using llvm::Instruction;
using llvm::Value;

namespace {

// The arguments of Entry::check_bounds.
enum BoundsArgument : std::uint8_t { kCheckedAddress = 2, kCheckedSize, kCheckedAlignment, kLocalBase, kLocalLimit };

std::uint64_t constant_operand(const CallInst& call, unsigned index) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

// The operands whose object the instruction's result points into.
llvm::SmallVector<Value*, 2> pointers_passed_on_by(Instruction& instruction) {
  if (!instruction.getType()->isPointerTy()) return {};
  if (llvm::isa<llvm::PHINode>(instruction)) return llvm::to_vector_of<Value*, 2>(instruction.operands());
  if (llvm::isa<llvm::SelectInst>(instruction)) return {instruction.getOperand(1), instruction.getOperand(2)};
  if (is_call_to(&instruction, Entry::check_bounds)) return {instruction.getOperand(kCheckedAddress)};
  const bool offsets = llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::FreezeInst>(instruction) ||
                       callee_name(&instruction).starts_with("llvm.ptrmask");
  return offsets ? llvm::SmallVector<Value*, 2>{instruction.getOperand(0)} : llvm::SmallVector<Value*, 2>{};
}

// The roots, and all the pointers that are made from them.
llvm::SetVector<Value*> derived_from(llvm::ArrayRef<AllocaInst*> roots) {
  llvm::SetVector<Value*> derived(roots.begin(), roots.end());
  for (std::size_t i = 0; i < derived.size(); ++i) {
    Value* pointer = derived[i];
    for (llvm::User* user : pointer->users()) {
      if (llvm::is_contained(pointers_passed_on_by(*llvm::cast<Instruction>(user)), pointer)) derived.insert(user);
    }
  }
  return derived;
}

// Whether the user can do with a pointer that is no real address.
bool accepts_interleaved(const llvm::Use& use) {
  auto* user = llvm::cast<Instruction>(use.getUser());
  if (llvm::is_contained(pointers_passed_on_by(*user), use.get()) || user->isLifetimeStartOrEnd()) return true;
  if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  if (llvm::isa<llvm::LoadInst, llvm::MemSetInst, llvm::MemCpyInst, llvm::ICmpInst>(user)) return true;
  constexpr std::array kEntries = {Entry::check_bounds,     Entry::check_subscript,  Entry::local_origin,
                                   Entry::set_local_origin, Entry::any_local_origin, Entry::fill_local_origins,
                                   Entry::copy_origins};
  return llvm::any_of(kEntries, [&](Entry entry) { return is_call_to(user, entry); });
}

// Locals whose pointers meet in a phi or a select are interleaved together or not at all.
llvm::SetVector<AllocaInst*> choose_locals(llvm::Function& function) {
  const std::vector<AllocaInst*> locals = instructions_of<AllocaInst>(function);
  const llvm::SetVector<Value*> derived = derived_from(locals);
  llvm::EquivalenceClasses<Value*> families;
  Value* const escaped = &function;
  families.insert(escaped);
  for (Value* pointer : derived) {
    families.insert(pointer);
    for (Value* source : pointers_passed_on_by(*llvm::cast<Instruction>(pointer)))
      families.unionSets(pointer, derived.contains(source) ? source : escaped);
    if (!llvm::all_of(pointer->uses(), accepts_interleaved)) families.unionSets(pointer, escaped);
  }
  llvm::SetVector<AllocaInst*> chosen;
  for (AllocaInst* local : locals) {
    if (!families.isEquivalent(local, escaped)) chosen.insert(local);
  }
  return chosen;
}

// As a loop over words if all is aligned, and otherwise over bytes.
void expand_as_loop(llvm::MemIntrinsic& bytes) {
  auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&bytes);
  const auto suits_words = [](Value* pointer, llvm::MaybeAlign own) {
    return alignment_in_local(pointer).value_or(own.valueOrOne().value()) >= emu::kWordBytes;
  };
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(bytes.getLength());
  const bool by_words = constant != nullptr && constant->getZExtValue() % emu::kWordBytes == 0 &&
                        suits_words(bytes.getRawDest(), bytes.getDestAlign()) &&
                        (copy == nullptr || suits_words(copy->getRawSource(), copy->getSourceAlign()));
  const llvm::Align step(by_words ? emu::kWordBytes : 1);

  Builder builder(&bytes);
  Value* count = builder.CreateLShr(builder.CreateZExt(bytes.getLength(), builder.getInt64Ty()), llvm::Log2(step));
  const auto [body, index] = llvm::SplitBlockAndInsertSimpleForLoop(
      count, llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(count), &bytes, false));
  builder.SetInsertPoint(body);
  llvm::Type* type = builder.getIntNTy(8 * step.value());
  Value* value = nullptr;
  if (copy != nullptr) {
    value = builder.CreateAlignedLoad(type, builder.CreateGEP(type, copy->getRawSource(), index), step);
  } else {
    value = builder.CreateMul(builder.CreateZExt(llvm::cast<llvm::MemSetInst>(bytes).getValue(), type),
                              llvm::ConstantInt::get(type, by_words ? 0x01010101 : 1));
  }
  builder.CreateAlignedStore(value, builder.CreateGEP(type, bytes.getRawDest(), index), step);
  bytes.eraseFromParent();
}

void expand_copies_of(const llvm::SetVector<Value*>& pointers, llvm::Function& function) {
  for (llvm::MemIntrinsic* bytes : instructions_of<llvm::MemIntrinsic>(function)) {
    if (llvm::any_of(bytes->args(), [&](Value* each) { return pointers.contains(each); })) expand_as_loop(*bytes);
  }
}

// Where a check always fails, the optimiser has left only the spare local's constant address. This makes all such
// addresses derive from one new local, which is returned.
AllocaInst* gather_spare_addresses(llvm::Function& function, std::uint64_t spare_bytes) {
  Builder builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  AllocaInst* spare = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), spare_bytes));
  for (Instruction* instruction : instructions_of(function)) {
    for (llvm::Use& operand : instruction->operands()) {
      if (!llvm::isa<llvm::ConstantExpr>(operand) || !operand->getType()->isPointerTy()) continue;
      const auto* address = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldCastOperand(
          Instruction::PtrToInt, llvm::cast<llvm::Constant>(operand), builder.getInt64Ty(), function.getDataLayout()));
      if (address == nullptr || address->getZExtValue() - emu::kSpareInterleavedLocal >= spare_bytes) continue;
      operand = builder.CreatePtrAdd(spare, builder.getInt64(address->getZExtValue() - emu::kSpareInterleavedLocal));
    }
  }
  return spare;
}

// One load or store, cut into aligned pieces that each lie within a word.
class LocalAccess {
 public:
  explicit LocalAccess(Instruction& access)
      : builder_(&access),
        access_(access),
        size_(stored_size(*access.getModule(), llvm::getLoadStoreType(&access))),
        alignment_(std::min<unsigned>(llvm::getLoadStoreAlignment(&access).value(), emu::kWordBytes)),
        offset_(builder_.CreatePtrToInt(llvm::getLoadStorePointerOperand(&access), builder_.getInt32Ty())) {}

  void replace_by_markers() {
    BitString bits(builder_);
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&access_);
    if (store != nullptr) bits.add_value(store->getValueOperand(), 0);
    for (unsigned done = 0, size = alignment_; done < size_; done += size) {
      while (size > size_ - done) size /= 2;
      llvm::Type* type = builder_.getIntNTy(8 * size);
      Value* offset = builder_.CreateAdd(offset_, builder_.getInt32(done));
      if (store != nullptr) {
        store_piece(offset, bits.extract(type, 8 * done));
      } else {
        bits.add(load_piece(offset, type), 8 * done);
      }
    }
    replace(access_, store == nullptr ? bits.extract_value(access_.getType(), 0) : nullptr);
  }

 private:
  Value* word_around(Value* offset) { return builder_.CreateAnd(offset, ~std::uint32_t{emu::kWordBytes - 1}); }
  Value* shift_for(Value* offset) { return builder_.CreateShl(builder_.CreateAnd(offset, emu::kWordBytes - 1), 3); }
  Value* load_word(Value* offset) {
    return emit_marker(builder_, WarpMarker::load_local, builder_.getInt32Ty(), offset);
  }

  Value* load_piece(Value* offset, llvm::Type* type) {
    if (type->isIntegerTy(32)) return load_word(offset);
    return builder_.CreateTrunc(builder_.CreateLShr(load_word(word_around(offset)), shift_for(offset)), type);
  }

  void store_piece(Value* offset, Value* piece) {
    if (!piece->getType()->isIntegerTy(32)) {
      Value* shift = shift_for(offset);
      const auto in_place = [&](Value* bits) {
        return builder_.CreateShl(builder_.CreateZExt(bits, builder_.getInt32Ty()), shift);
      };
      offset = word_around(offset);
      Value* others = builder_.CreateNot(in_place(llvm::Constant::getAllOnesValue(piece->getType())));
      piece = builder_.CreateOr(builder_.CreateAnd(load_word(offset), others), in_place(builder_.CreateFreeze(piece)));
    }
    emit_marker(builder_, WarpMarker::store_local, builder_.getVoidTy(), {offset, piece});
  }

  Builder builder_;
  Instruction& access_;
  const unsigned size_, alignment_;
  Value* const offset_;
};

}  // namespace

std::optional<unsigned> alignment_in_local(Value* pointer) {
  const auto* instruction = llvm::dyn_cast<Instruction>(pointer);
  if (instruction == nullptr) return std::nullopt;
  llvm::APInt offset(64, 0);
  const Value* base = pointer->stripAndAccumulateConstantOffsets(instruction->getDataLayout(), offset, true);
  // Every local starts at a word, wherever it is put.
  const unsigned alignment = llvm::MinAlign(emu::kWordBytes, offset.getZExtValue());
  if (llvm::isa<AllocaInst>(base)) return alignment;
  const auto* check = is_call_to(base, Entry::check_bounds) ? llvm::cast<CallInst>(base) : nullptr;
  if (check == nullptr) return std::nullopt;
  return llvm::MinAlign(alignment, constant_operand(*check, kCheckedAlignment));
}

Interleaving::Interleaving(llvm::Function& function) : function_(function), locals_(choose_locals(function)) {
  const llvm::SetVector<Value*> derived = derived_from(locals_.getArrayRef());
  expand_copies_of(derived, function);

  std::vector<CallInst*> checks = calls_to(function, Entry::check_bounds);
  llvm::erase_if(checks, [&](CallInst* check) { return !derived.contains(check); });
  for (CallInst* check : checks) {
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(check->getArgOperand(kCheckedSize));
    const std::uint64_t reach = size != nullptr ? size->getLimitedValue(emu::kLongestRejectedAccess) : 0;
    spare_bytes_ = std::max(spare_bytes_, emu::distance_to_shadow(constant_operand(*check, kLocalLimit)) +
                                              emu::distance_to_shadow(reach) + emu::kWordBytes);
    check->setCalledFunction(&declare(*function.getParent(), Entry::check_interleaved_bounds));
  }

  enum FillArgument : std::uint8_t { kShadow = 1, kSize, kAlignment, kOrigin };
  for (CallInst* fill : calls_to(function, Entry::fill_local_origins)) {
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(fill->getArgOperand(kSize));
    if (!derived.contains(fill->getArgOperand(kShadow)) || size == nullptr ||
        llvm::MinAlign(size->getZExtValue(), constant_operand(*fill, kAlignment)) < emu::kWordBytes)
      continue;
    Builder builder(fill);
    replace(*fill, emit_call(builder, Entry::fill_interleaved_origins,
                             {fill->getArgOperand(kShadow), fill->getArgOperand(kSize), fill->getArgOperand(kOrigin)}));
  }
}

std::uint64_t Interleaving::finish() {
  std::vector<AllocaInst*> locals = {gather_spare_addresses(function_, spare_bytes_)};
  llvm::append_range(locals, locals_);
  expand_copies_of(derived_from(locals), function_);
  const llvm::SetVector<Value*> derived = derived_from(locals);
  for (Instruction* instruction : instructions_of(function_)) {
    if (derived.contains(llvm::getLoadStorePointerOperand(instruction))) {
      LocalAccess(*instruction).replace_by_markers();
    } else if (instruction->isLifetimeStartOrEnd()) {
      instruction->eraseFromParent();
    }
  }

  static_assert(emu::kSpareInterleavedLocal == emu::kInterleavedLocals, "the spare local is the first");
  std::uint64_t end = 0;
  for (AllocaInst* local : locals) {
    // A check's idea of alignment is relative to the local, and a report's to its address.
    const std::uint64_t offset = llvm::alignTo(end, 16);
    end = offset + *local->getAllocationSize(local->getDataLayout());
    Builder builder(local);
    replace(*local, builder.CreateIntToPtr(builder.getInt64(emu::kInterleavedLocals + offset), local->getType()));
  }
  return llvm::alignTo(end, emu::kWordBytes);
}

}  // namespace warpsan::compiler
