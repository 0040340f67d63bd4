// The pass watch-host-functors. A Thrust call on the host is held to its contract by the accesses that its iterators
// and functors make (detectors/contracts/host_calls.h), and most of those are to memory that no other check follows.
//
// A function that calls __warpsan_watch_caller() is a *root*. It, and private copies of all that it calls, announce
// each access that is not to a local, and each step whose effect cannot be seen. The originals stay as they are, so no
// other code pays for this, and a file without a root is not changed.
#pragma once

#include <llvm/IR/Module.h>

#include "emu/compiler/ir/options.h"

namespace warpsan::compiler {

void watch_host_functors(llvm::Module& module, const Options& options);

}  // namespace warpsan::compiler
