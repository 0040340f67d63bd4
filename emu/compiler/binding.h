// What ties a translation unit's two sides together. They are lowered apart, and linked last.
#pragma once

#include <llvm/IR/Module.h>

#include <map>
#include <memory>
#include <set>
#include <string>

#include "emu/abi/records.h"

namespace warpsan::compiler {

// Every device symbol ends with this, or the linker would merge a __host__ __device__ function with its twin.
constexpr llvm::StringLiteral kDeviceSuffix = ".device";

// The device symbols that the host side can name.
struct HostView {
  std::set<std::string> kernels, variables, managed;
};

// Reads and removes clang's registration code. Each stub and each variable's host symbol is exported under its device
// name, and host code's uses of a managed variable become uses of the device's.
HostView take_registrations(llvm::Module& host);

enum class Side : std::uint8_t { host, device };
void export_symbol(llvm::Module& module, Side from, llvm::StringRef name, llvm::Constant* value);
llvm::Constant* import_symbol(llvm::Module& module, Side from, llvm::StringRef name);

// Moves the device side into `host`, and replaces each import with its export.
void link_sides(llvm::Module& host, std::unique_ptr<llvm::Module> device);

}  // namespace warpsan::compiler
