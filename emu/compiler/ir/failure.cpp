#include "emu/compiler/ir/failure.h"

#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

namespace warpsan::compiler {

void fail(int status, const std::string& message) {
  llvm::errs() << "warpsan: " << (status == exit_status::kInternal ? "internal error: " : "error: ") << message << '\n';
  std::_Exit(status);
}

}  // namespace warpsan::compiler
