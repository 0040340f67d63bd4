// The family of programs that launch the kernels of one file from print_kernels.
#include "tests/reference/compiled.cuh"
#include "tests/reference/family.h"
#include "tests/reference/kernel.h"

using namespace reference;

namespace {

// The file holds only the kernels' code, so their syntax trees are generated again from the seeds.
Program generate(std::uint64_t seed, bool /*one_worker*/) {
  static const std::vector<Kernel> kernels = [] {
    std::vector<Kernel> all;
    for (const auto& [kernel_seed, entry] : compiled_kernels()) all.push_back(generate_kernel(kernel_seed));
    return all;
  }();
  return generate_launches(seed, kernels);
}

void launch(Step& step, char* global, cudaStream_t stream) {
  static const auto entries = compiled_kernels();
  std::vector<void*> arguments = {&global};
  for (int& argument : step.arguments) arguments.push_back(&argument);
  launch_kernel(entries.at(step.kernel->seed), step, arguments.data(), step.kernel->dynamic_shared ? kSharedBytes : 0,
                stream);
}

}  // namespace

const Family& reference::family() {
  static const Family compiled{.global_bytes = kGlobalBytes,
                               .features = {"ordinary launch",
                                            "cooperative launch",
                                            "Thrust call",
                                            "idle blocks",
                                            "two dimensions",
                                            "block barrier",
                                            "warp barrier",
                                            "counted barrier",
                                            "fence",
                                            "asynchronous copy",
                                            "volatile shared memory",
                                            "shared atomic",
                                            "global atomic",
                                            "part of a word",
                                            "several words",
                                            "loop of global reads",
                                            "loop of non-coherent reads",
                                            "loop of shared reads",
                                            "loop of reads, in a call",
                                            "loop of reads, with fences",
                                            "loop of reads, with warp barriers",
                                            "read of what the launch cannot write",
                                            "gather",
                                            "copy of what the launch cannot write",
                                            "update of global memory"},
                               .generate = generate,
                               .launch = launch};
  return compiled;
}
