#include "emu/compiler/ir/names.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdlib>

namespace warpsan::compiler {

std::string without_template_arguments(llvm::StringRef name) {
  std::string result;
  int depth = 0;
  for (const char character : name) {
    const bool in_operator = depth == 0 && llvm::StringRef(result).rtrim("<>=-").ends_with("operator");
    if (character == '<' && !in_operator) {
      ++depth;
    } else if (character == '>' && depth > 0) {
      --depth;
    } else if (depth == 0) {
      result += character;
    }
  }
  return result;
}

std::string plain_name(llvm::StringRef symbol) {
  std::string mangled = symbol.split('.').first.str();
  llvm::ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(mangled.c_str())) return mangled;
  std::size_t size = 0;
  char* name =
      demangler.isFunction() ? demangler.getFunctionName(nullptr, &size) : demangler.finishDemangle(nullptr, &size);
  if (name == nullptr) return mangled;
  std::string result = without_template_arguments(name);
  std::free(name);
  constexpr llvm::StringLiteral kAnonymous = "(anonymous namespace)::";
  for (auto at = result.find(kAnonymous); at != std::string::npos; at = result.find(kAnonymous)) {
    result.erase(at, kAnonymous.size());
  }
  return result;
}

std::string path_of(const llvm::DIFile* file) {
  if (file == nullptr) return {};
  llvm::SmallString<256> path(file->getFilename());
  if (!file->getDirectory().empty()) llvm::sys::fs::make_absolute(file->getDirectory(), path);
  llvm::sys::path::remove_dots(path);
  return path.str().str();
}

}  // namespace warpsan::compiler
