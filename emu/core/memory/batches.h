// Compiles and loads a batch of deferred kernels (see emu/compiler/defer/deferral.h).
//
// The compiler runs as a child process, because a program may bring an LLVM of its own. That child is the warpsan
// command, which keeps the result in its cache.
#pragma once

#include <cstdint>

#include "emu/abi/records.h"

namespace warpsan::emu {

// The batch stays loaded for good. If it cannot be compiled, the run ends. `forms` is as in
// emu/abi/batch_protocol.h.
const Module& load_batch_of(const Kernel& kernel, const char* forms);

struct CompileTime {
  std::uint64_t batches = 0;
  double seconds = 0;
};
CompileTime time_spent_compiling();

}  // namespace warpsan::emu
