// The names of functions and files, as reports show them.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include <string>

namespace warpsan::compiler {

std::string without_template_arguments(llvm::StringRef name);

// A symbol's qualified name, without its parameters or template arguments.
std::string plain_name(llvm::StringRef symbol);

// Whether the symbol is that of the host function which clang makes to launch a kernel.
inline bool is_launch_stub(llvm::StringRef symbol) { return symbol.contains("__device_stub__"); }

// Absolute, if the debug information has a directory. Empty for null.
std::string path_of(const llvm::DIFile* file);

}  // namespace warpsan::compiler
