// The options of warpsan-lower that change what a pass does.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpsan::compiler {

// When kernels are compiled: as their file is built, at their first launch, or whichever suits the file's size.
enum class KernelTiming : std::uint8_t { build, launch, automatic };

struct Options {
  std::string runtime_bitcode;               // the file that defines the runtime's inlined entry points
  std::string runtime_library;               // libwarpsan.so
  std::vector<std::string> library_folders;  // code in these is not the user's
  unsigned host_optimisation = 0;            // 2 for -O2
  unsigned architecture = 90;                // 90 for sm_90
  bool relocatable = false;                  // -rdc: other files may use this one's device symbols
  bool debug = false;                        // -G
  std::string processor;                     // of emu/abi/processor.h
  std::string warp_processor;                // the same for kernels' warp forms; if empty, they get none
  bool prefers_warps = false;                // a kernel that gets a warp form needs no thread form
  KernelTiming kernel_timing = KernelTiming::build;
  unsigned batch = 0;  // if not 0, the input is a module's deferred bitcode, and this batch of it is being compiled
};

}  // namespace warpsan::compiler
