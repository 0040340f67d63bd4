// The pass sink-origin-merges: takes the tracking of undefined values off the fast path.
//
// The origin of a computed value is the greatest of its operands' (see instrument/origins.h). Once a check has been
// inlined, the origin of what it loads is a phi that is 0 on the fast path. So max(earlier, phi(0, slow)) can become
// phi(earlier, max(earlier, slow)), which costs the fast path nothing.
#pragma once

#include <llvm/IR/Function.h>

namespace warpsan::compiler {

void sink_origin_merges(llvm::Function& function);

}  // namespace warpsan::compiler
