// Makes a GPU module into one that means the same on the CPU.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "emu/compiler/binding.h"
#include "emu/compiler/passes.h"
#include "emu/compiler/tables.h"

namespace warpsan::compiler {

constexpr unsigned kSharedAddressSpace = 3;
constexpr unsigned kConstantAddressSpace = 4;
// All device functions go here, so that a call through a pointer can be checked.
constexpr llvm::StringLiteral kDeviceSection = "warpsan_device_code";

// Renames and internalises symbols, drops what does not apply or would let the optimiser assume a correct program, and
// turns each kernel into a function of its parameter buffer.
std::vector<KernelRecord> retarget_device_module(llvm::Module& module, const HostView& host, const Options& options,
                                                 const Passes& passes);

// Gives arithmetic that C++ leaves undefined the result that a GPU gives, and turns LLVM's atomic instructions and
// barrier intrinsics into our builtins.
void adopt_gpu_semantics(llvm::Function& function);

bool calls_device_function(const llvm::CallInst& call);

// A declaration that the runtime or the C library defines, and that neither reads nor writes the program's memory.
bool is_pure_library_function(llvm::StringRef name);

}  // namespace warpsan::compiler
