#include "emu/compiler/schedule/fibers.h"

#include "emu/compiler/ir/callees.h"
#include "emu/compiler/ir/helpers.h"
#include "emu/support/assertion.h"

namespace warpsan::compiler {

void switch_fibers(llvm::Function& function) {
  // A fiber runs only the lane that called the function.
  for (llvm::CallInst* call : calls_to(function, Marker::begin_lane)) replace(*call, call->getArgOperand(0));

  for (const auto& [marker, on_fiber] :
       {std::pair{Entry::pass_to, Entry::pass_to_on_fiber}, {Entry::pause, Entry::pause_on_fiber}}) {
    for (llvm::CallInst* call : calls_to(function, marker)) {
      llvm::Function& replacement = declare(*function.getParent(), on_fiber);
      WARPSAN_CHECK(replacement.getFunctionType() == call->getFunctionType());
      call->setCalledFunction(&replacement);
      inline_call(*call);
    }
  }
}

}  // namespace warpsan::compiler
