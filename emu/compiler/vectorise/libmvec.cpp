#include "emu/compiler/vectorise/libmvec.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>

#include "emu/abi/lane.h"
#include "emu/abi/processor.h"

namespace warpsan::compiler {

llvm::Value* call_libmvec(Builder& builder, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::Function& caller = *builder.GetInsertBlock()->getParent();
  // By x86-64's vector function ABI, a symbol has the instruction set, the lanes, and a `v` for each argument.
  const std::string_view processor = caller.getFnAttribute("target-cpu").getValueAsString();
  const auto [instruction_set, lanes] = processor == abi::kWidestProcessor   ? std::pair('e', 8U)
                                        : processor == abi::kModernProcessor ? std::pair('d', 4U)
                                                                             : std::pair('b', 2U);
  const std::string symbol = ("_ZGV" + llvm::Twine(instruction_set) + "N" + llvm::Twine(lanes) +
                              std::string(arguments.size(), 'v') + "_" + name)
                                 .str();
  llvm::Type* part = llvm::FixedVectorType::get(builder.getDoubleTy(), lanes);
  const llvm::FunctionCallee callee = caller.getParent()->getOrInsertFunction(
      symbol, llvm::FunctionType::get(part, llvm::SmallVector<llvm::Type*>(arguments.size(), part), false));

  llvm::SmallVector<llvm::Value*> results;
  for (unsigned first = 0; first < emu::kWarpSize; first += lanes) {
    const llvm::SmallVector<int> mask = llvm::createSequentialMask(first, lanes, 0);
    llvm::CallInst* call = builder.CreateCall(callee, llvm::map_to_vector(arguments, [&](llvm::Value* all) {
                                                return builder.CreateShuffleVector(all, mask);
                                              }));
    call->setDoesNotAccessMemory();
    call->setDoesNotThrow();
    results.push_back(call);
  }
  return llvm::concatenateVectors(builder, results);
}

}  // namespace warpsan::compiler
