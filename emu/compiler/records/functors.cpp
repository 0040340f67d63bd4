#include "emu/compiler/records/functors.h"

#include <llvm/Support/Path.h>

#include <algorithm>

#include "emu/compiler/ir/names.h"

namespace warpsan::compiler {
namespace {

// Clang spells a closure type as "(lambda at main.cu:12:30)".
bool is_among_arguments(const llvm::DICompositeType& type, llvm::StringRef kernel_name) {
  if (!type.getName().empty()) return kernel_name.contains(type.getName());
  const llvm::StringRef file = llvm::sys::path::filename(type.getFilename());
  return kernel_name.contains((file + ":" + llvm::Twine(type.getLine()) + ":").str());
}

std::ptrdiff_t common_folders(llvm::StringRef one, llvm::StringRef other) {
  return std::count(one.begin(), std::ranges::mismatch(one, other).in1, '/');
}

}  // namespace

// A library wraps the user's functor in its own, and its views and tuples can be called too. Those lie near the kernel
// in the source tree, so the callable whose file is farthest from the kernel's is taken, and of those the outermost.
Declaration find_functor(llvm::Function& kernel, Reach& reach) {
  const llvm::DISubprogram* source = kernel.getSubprogram();
  if (source == nullptr || !source->getName().contains('<')) return {};
  const std::string home = path_of(source->getFile());
  const std::string main_file = path_of(source->getUnit()->getFile());
  Declaration best;
  std::ptrdiff_t least_in_common = 0;
  for (const llvm::Function* function : reach.functions_of(kernel)) {
    const llvm::DISubprogram* method = function->getSubprogram();
    if (method == nullptr || !method->getName().starts_with("operator()")) continue;
    const auto* type = llvm::dyn_cast_or_null<llvm::DICompositeType>(method->getScope());
    const std::string path = path_of(method->getFile());
    if (type == nullptr || path == home || !is_among_arguments(*type, source->getName())) continue;
    const std::ptrdiff_t in_common = path == main_file ? 0 : common_folders(path, home);
    if (best.file != nullptr && in_common >= least_in_common) continue;
    best = {without_template_arguments(type->getName()), method->getFile(), method->getLine()};
    least_in_common = in_common;
  }
  return best;
}

}  // namespace warpsan::compiler
