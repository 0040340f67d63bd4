// What compare.cu needs from a family of programs. interpreter.cu is one, and each file of generated kernels is
// another.
#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

#include "tests/reference/program.h"

namespace reference {

struct Family {
  unsigned global_bytes;
  // What its programs must cover, by the names of coverage.cpp.
  std::vector<std::string_view> features, features_on_one_worker;
  // With `one_worker`, a program may rely on the interpreter's log being in the order of the run.
  Program (*generate)(std::uint64_t seed, bool one_worker);
  // Leaves the launch's trace in `step`. Kernels wait for nothing outside themselves, so each has ended by then.
  void (*launch)(Step& step, char* global, cudaStream_t stream);
};

const Family& family();

inline void launch_kernel(const void* kernel, const Step& step, void** arguments, std::size_t shared_bytes,
                          cudaStream_t stream) {
  const dim3 grid(step.grid.columns, step.grid.rows), block(step.block.columns, step.block.rows);
  if (step.cooperative) {
    cudaLaunchCooperativeKernel(kernel, grid, block, arguments, shared_bytes, stream);
  } else {
    cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
  }
}

}  // namespace reference
