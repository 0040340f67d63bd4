// The conventions of a device module once it has been retargeted to the CPU.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <optional>
#include <vector>

namespace warpsan::compiler {

// NVPTX's numbers, which pointers keep.
constexpr unsigned kGlobalAddressSpace = 1;
constexpr unsigned kSharedAddressSpace = 3;
constexpr unsigned kConstantAddressSpace = 4;

// Every device symbol ends with this, or the linker would merge a __host__ __device__ function with its twin.
constexpr llvm::StringLiteral kDeviceSuffix = ".device";
// All device functions go here, so that a call through a pointer can be checked.
constexpr llvm::StringLiteral kDeviceSection = "warpsan_device_code";

// A kernel with this gets no warp form. The headers ask for it with an annotation of the same name.
constexpr llvm::StringLiteral kThreadsOnlyAttribute = "warpsan.threads_only";

// The program's own functions, kernels included, as opposed to the runtime's and those that passes add.
std::vector<llvm::Function*> device_functions(llvm::Module& module);

// Whether the call is to one of the program's functions, in this file or another, or through a pointer.
bool calls_device_function(const llvm::CallInst& call);

// A declaration that the runtime or the C library defines, and that neither reads nor writes the program's memory.
bool is_pure_library_function(llvm::StringRef name);

// A constant that the compiler made, or that nothing can change.
bool is_literal(const llvm::Value* value);

// If the value is a part of threadIdx, blockDim, blockIdx or gridDim, which of their twelve numbers it is.
std::optional<unsigned> index_read_by(const llvm::Value* value);
// The first three are threadIdx. Those from here on are the same for a whole block.
constexpr unsigned kFirstIndexOfBlock = 3;

// Drops the debug records of all locals but aggregates. Reports need only the names of locals that may stay in memory,
// and the other records would be copied at every level of inlining.
void drop_value_records(llvm::Function& function);

}  // namespace warpsan::compiler
