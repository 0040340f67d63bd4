// The pass stub-child-kernels: lets device code launch kernels.
//
// Given a fix-it, clang compiles a launch in device code as it does one on the host: a call that pushes the
// configuration, and then a call of the kernel. The host's call goes to a stub. This pass gives the device side stubs
// too. One has its kernel's signature, and asks the runtime to launch the kernel that has a given symbol. So the kernel
// may be another file's, and a function pointer may stand for it.
#pragma once

#include <llvm/IR/Module.h>

#include "emu/compiler/records/binding.h"

namespace warpsan::compiler {

// `view` gains the kernels that only device code names. The host's module gains what the linker and the runtime must
// know of them all.
void stub_child_kernels(llvm::Module& device, llvm::Module& host, HostView& view, bool relocatable);

}  // namespace warpsan::compiler
