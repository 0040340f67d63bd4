#include "emu/compiler/vectorise/whole_accesses.h"

#include <llvm/ADT/BitVector.h>

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/vectorise/bit_string.h"
#include "emu/compiler/vectorise/interleaving.h"
#include "emu/compiler/vectorise/warp_markers.h"

namespace warpsan::compiler {

using llvm::CallInst;
using llvm::Instruction;
using llvm::Value;

namespace {

constexpr unsigned kWordBits = 8 * emu::kWordBytes;

// The arguments of Entry::read, Entry::read_part and Entry::write.
enum CheckArgument : std::uint8_t { kLane, kSite, kObject, kAddress, kSize, kStoredBits, kStoredOrigin };

bool is_read_check(const Value* value) { return is_call_to(value, Entry::read) || is_call_to(value, Entry::read_part); }

// 0 unless it is a constant that one call for the warp can take.
unsigned short_length(const Value* length) {
  const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(length);
  return bytes != nullptr && bytes->getValue().ule(emu::kLongestWarpAccess) ? bytes->getZExtValue() : 0;
}

void expand_short(llvm::MemIntrinsic& bytes, unsigned length) {
  Builder builder(&bytes);
  auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&bytes);
  // Only a local cares how it is cut up.
  const auto step_for = [](Value* pointer) { return alignment_in_local(pointer).value_or(emu::kWordBytes); };
  const unsigned step = std::min(step_for(bytes.getRawDest()), copy != nullptr ? step_for(copy->getRawSource()) : 4);
  llvm::SmallVector<std::pair<unsigned, Value*>> pieces;
  for (unsigned offset = 0, size = step; offset < length; offset += size) {
    while (size > length - offset) size /= 2;
    llvm::Type* type = builder.getIntNTy(8 * size);
    Value* piece = nullptr;
    if (copy != nullptr) {
      Value* source = builder.CreatePtrAdd(copy->getRawSource(), builder.getInt64(offset));
      piece = builder.CreateAlignedLoad(type, source, llvm::Align(1));
    } else {
      piece = builder.CreateMul(builder.CreateZExt(llvm::cast<llvm::MemSetInst>(bytes).getValue(), type),
                                builder.getInt(llvm::APInt::getSplat(8 * size, llvm::APInt(8, 1))));
    }
    pieces.emplace_back(offset, piece);
  }
  for (const auto& [offset, piece] : pieces)
    builder.CreateAlignedStore(piece, builder.CreatePtrAdd(bytes.getRawDest(), builder.getInt64(offset)),
                               llvm::Align(1));
  bytes.eraseFromParent();
}

// All that uses the address which one check returns.
class CheckedAccess {
 public:
  explicit CheckedAccess(CallInst& check)
      : check_(check), size_(short_length(check.getArgOperand(kSize))), stored_(size_) {}

  bool join() {
    const bool reads = is_read_check(&check_);
    if (size_ == 0 || !add_users(check_, 0) || !(reads ? stored_.none() : stored_.all() && loads_.empty()))
      return false;
    reads ? join_read() : join_write();
    return true;
  }

 private:
  template <class Kind>
  struct AtOffset {
    Kind* instruction;
    unsigned offset;
  };

  static bool follows_origins(const Value* call) {
    return is_call_to(call, Entry::piece_origin) || is_call_to(call, Entry::set_piece_origin) ||
           is_call_to(call, Entry::copy_origins);
  }

  bool add_users(Value& pointer, unsigned offset) {
    return llvm::all_of(pointer.uses(), [&](llvm::Use& use) { return add_user(use, offset); });
  }

  bool add_user(llvm::Use& use, unsigned offset) {
    auto* user = llvm::cast<Instruction>(use.getUser());
    const auto is_inside = [&](llvm::Type* type) { return offset + stored_size(*check_.getModule(), type) <= size_; };
    if (user->getParent() != check_.getParent()) return false;
    if (llvm::isa<llvm::ExtractValueInst>(user)) return !user->getType()->isPointerTy() || add_users(*user, offset);
    if (llvm::isa<llvm::AddrSpaceCastInst>(user)) return add_users(*user, offset);
    if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
      llvm::APInt added(64, 0);
      return element->accumulateConstantOffset(check_.getDataLayout(), added) && added.ule(size_) &&
             add_users(*user, offset + added.getZExtValue());
    }
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) {
      loads_.push_back({load, offset});
      return is_inside(load->getType());
    }
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
      llvm::Type* type = store->getValueOperand()->getType();
      if (use.getOperandNo() != llvm::StoreInst::getPointerOperandIndex() || !is_inside(type)) return false;
      stores_.push_back({store, offset});
      stored_.set(offset, offset + stored_size(*check_.getModule(), type));
      return true;
    }
    origin_uses_.push_back({&use, offset});
    return follows_origins(user);
  }

  [[nodiscard]] unsigned word_count() const { return llvm::divideCeil(size_, emu::kWordBytes); }

  [[nodiscard]] llvm::SmallVector<Value*> place() const {
    return {check_.getArgOperand(kSite), check_.getArgOperand(kObject), check_.getArgOperand(kAddress)};
  }

  // The calls that follow origins only look at the address if the read has found an undefined byte there, so the
  // address that was checked will do for them.
  void join_read() {
    Builder builder(&check_);
    const llvm::SmallVector<llvm::Type*> fields(1 + word_count(), builder.getInt32Ty());
    const bool is_volatile = llvm::any_of(loads_, [](const auto& load) { return load.instruction->isVolatile(); });
    llvm::SmallVector<Value*> arguments = place();
    arguments.push_back(builder.getInt64(size_));
    Value* read = emit_marker(builder, is_volatile ? WarpMarker::volatile_read : WarpMarker::read,
                              llvm::StructType::get(builder.getContext(), fields), arguments);
    BitString bits(builder);
    for (const unsigned word : llvm::seq(word_count()))
      bits.add(builder.CreateExtractValue(read, 1 + word), word * kWordBits);
    for (const auto& [load, offset] : loads_) replace(*load, bits.extract_value(load->getType(), 8 * offset));
    replace(check_, join_leaves(builder, check_.getType(),
                                {check_.getArgOperand(kAddress), builder.CreateExtractValue(read, 0)}));
  }

  // The write takes the place of the last store, and what marks its bytes as undefined must come after that.
  void join_write() {
    llvm::sort(stores_,
               [](const auto& one, const auto& other) { return one.instruction->comesBefore(other.instruction); });
    Instruction* last = stores_.back().instruction;
    Builder builder(last);
    BitString bits(builder);
    for (const auto& [store, offset] : stores_) bits.add_value(store->getValueOperand(), 8 * offset);
    llvm::SmallVector<Value*> arguments = place();
    arguments.append({builder.getInt64(size_), check_.getArgOperand(kStoredOrigin)});
    for (const unsigned word : llvm::seq(word_count()))
      arguments.push_back(bits.extract(builder.getInt32Ty(), word * kWordBits));
    Value* made = emit_marker(builder, WarpMarker::write, builder.getInt1Ty(), arguments);

    Value* address = check_.getArgOperand(kAddress);
    Value* written = builder.CreateSelect(made, address, llvm::Constant::getNullValue(address->getType()));
    llvm::sort(origin_uses_,
               [](const auto& one, const auto& other) { return user_of(one)->comesBefore(user_of(other)); });
    for (const AtOffset<llvm::Use>& use : origin_uses_) {
      use.instruction->set(builder.CreatePtrAdd(written, builder.getInt64(use.offset)));
      if (user_of(use)->comesBefore(last)) user_of(use)->moveBefore(last);
    }
    for (const auto& [store, offset] : stores_) store->eraseFromParent();
    replace(check_, address);
  }

  static Instruction* user_of(const AtOffset<llvm::Use>& use) {
    return llvm::cast<Instruction>(use.instruction->getUser());
  }

  CallInst& check_;
  const unsigned size_;
  llvm::BitVector stored_;  // by byte
  llvm::SmallVector<AtOffset<llvm::LoadInst>> loads_;
  llvm::SmallVector<AtOffset<llvm::StoreInst>> stores_;
  llvm::SmallVector<AtOffset<llvm::Use>> origin_uses_;
};

}  // namespace

void expand_short_copies(llvm::Function& function) {
  for (llvm::MemIntrinsic* bytes : instructions_of<llvm::MemIntrinsic>(function)) {
    if (const unsigned length = short_length(bytes->getLength()); length != 0) expand_short(*bytes, length);
  }
  for (Instruction& instruction : llvm::instructions(function)) {
    Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
    const std::optional<unsigned> alignment = pointer != nullptr ? alignment_in_local(pointer) : std::nullopt;
    if (!alignment) continue;
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      load->setAlignment(llvm::Align(*alignment));
    } else {
      llvm::cast<llvm::StoreInst>(instruction).setAlignment(llvm::Align(*alignment));
    }
  }
}

void join_checks_with_accesses(llvm::Function& function) {
  std::vector<CallInst*> checks = instructions_of<CallInst>(function);
  llvm::erase_if(checks, [](const CallInst* call) { return !is_read_check(call) && !is_call_to(call, Entry::write); });
  for (CallInst* check : checks) {
    const Entry by_lane = is_read_check(check) ? Entry::read_in_warp : Entry::write_in_warp;
    if (!CheckedAccess(*check).join()) check->setCalledFunction(&declare(*function.getParent(), by_lane));
  }
}

}  // namespace warpsan::compiler
