// Turns the markers of address patterns (emu::AddressPattern) into code, once the optimiser has moved them out of
// loops.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

void lower_patterns(llvm::Function& wide);

}  // namespace warpsan::compiler
