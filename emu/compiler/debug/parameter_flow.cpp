#include "emu/compiler/debug/parameter_flow.h"

#include <llvm/Analysis/ValueTracking.h>

#include "emu/compiler/ir/helpers.h"

namespace warpsan::compiler {
namespace {

constexpr unsigned kLongestChain = 12;

// A store or copy, and the bytes of the local that it covers.
struct Write {
  const llvm::Instruction* by;
  std::int64_t begin, end;
};

// This does not see a write at an index that is not a constant. A local that is changed only in that way is wrongly
// taken for a copy.
void find_writes(const llvm::Value* pointer, std::int64_t offset, std::vector<Write>& writes) {
  for (const llvm::User* user : pointer->users()) {
    const auto* instruction = llvm::cast<llvm::Instruction>(user);
    if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user)) {
      llvm::APInt more(64, 0);
      if (step->accumulateConstantOffset(step->getDataLayout(), more))
        find_writes(step, offset + more.getSExtValue(), writes);
    } else if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
               store != nullptr && store->getPointerOperand() == pointer) {
      const auto size =
          static_cast<std::int64_t>(stored_size(*store->getModule(), store->getValueOperand()->getType()));
      writes.push_back({instruction, offset, offset + size});
    } else if (const auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(user);
               bytes != nullptr && bytes->getRawDest() == pointer) {
      const auto* length = llvm::dyn_cast<llvm::ConstantInt>(bytes->getLength());
      writes.push_back({instruction, offset, length != nullptr ? offset + length->getSExtValue() : INT64_MAX});
    }
  }
}

}  // namespace

bool ParameterFlow::is_copy_in(const llvm::Value* address, std::uint64_t bytes) const {
  return is_kernel() && is_copy_in(address, 0, static_cast<std::int64_t>(bytes), 0);
}

bool ParameterFlow::is_copy_in(const llvm::Value* address, std::int64_t offset, std::int64_t bytes,
                               unsigned depth) const {
  const llvm::DataLayout& layout = llvm::cast<llvm::Argument>(parameters_)->getParent()->getDataLayout();
  std::int64_t start = 0;
  const llvm::Value* base = llvm::GetPointerBaseWithConstantOffset(address, start, layout);
  if (base == parameters_) return true;
  if (depth > kLongestChain || !llvm::isa<llvm::AllocaInst>(base)) return false;

  const std::int64_t begin = start + offset;
  const std::int64_t end = begin + bytes;
  std::vector<Write> writes;
  find_writes(base, 0, writes);
  std::erase_if(writes, [&](const Write& write) { return write.end <= begin || write.begin >= end; });
  return !writes.empty() && llvm::all_of(writes, [&](const Write& write) {
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(write.by))
      return is_copy(store->getValueOperand(), depth + 1);
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(write.by);
    const std::int64_t first = std::max(begin, write.begin);
    return copy != nullptr &&
           is_copy_in(copy->getRawSource(), first - write.begin, std::min(end, write.end) - first, depth + 1);
  });
}

// SROA takes copies apart with shifts, masks and casts.
bool ParameterFlow::is_copy(const llvm::Value* value, unsigned depth) const {
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value)) {
    const auto size = static_cast<std::int64_t>(stored_size(*load->getModule(), load->getType()));
    return is_copy_in(load->getPointerOperand(), 0, size, depth);
  }
  const auto* step = llvm::dyn_cast<llvm::Instruction>(value);
  if (step == nullptr) return llvm::isa<llvm::UndefValue>(value);
  const bool rearranges = step->isCast() || step->isShift() || step->isBitwiseLogicOp() ||
                          llvm::isa<llvm::ExtractValueInst, llvm::InsertValueInst, llvm::ExtractElementInst>(step);
  return rearranges && depth <= kLongestChain && llvm::all_of(step->operands(), [&](const llvm::Value* operand) {
           return llvm::isa<llvm::Constant>(operand) || is_copy(operand, depth + 1);
         });
}

}  // namespace warpsan::compiler
