// What ties a translation unit's two sides together: the passes take-registrations and link-sides.
//
// A kernel's record must point to its host stub, and host code must reach a managed variable's device storage. But the
// two sides are separate modules until the end. So each side exports and imports symbols through placeholder globals,
// and linking replaces each import with its export.
#pragma once

#include <llvm/IR/Module.h>

#include <map>
#include <memory>
#include <set>
#include <string>

#include "emu/abi/records.h"

namespace warpsan::compiler {

// The device symbols that the host side can name.
struct HostView {
  std::set<std::string> kernels, variables, managed;
};

// Reads and removes clang's registration code. Each stub and each variable's host symbol is exported under its device
// name, and host code's uses of a managed variable become uses of the device's.
HostView take_registrations(llvm::Module& host);

// Without -rdc, nvcc takes `extern __device__ int n;` for a definition that is private to the file. So does this. As on
// a GPU, the host cannot name such a variable: cudaMemcpyToSymbol fails with cudaErrorInvalidSymbol.
void define_extern_variables(llvm::Module& device, llvm::Module& host);

enum class Side : std::uint8_t { host, device };
void export_symbol(llvm::Module& module, Side from, llvm::StringRef name, llvm::Constant* value);
llvm::Constant* import_symbol(llvm::Module& module, Side from, llvm::StringRef name);

// Moves the device side into `host`, and replaces each import with its export.
void link_sides(llvm::Module& host, std::unique_ptr<llvm::Module> device);

}  // namespace warpsan::compiler
