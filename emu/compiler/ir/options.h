// The options of warpsan-lower that change what a pass does.
#pragma once

#include <string>
#include <vector>

namespace warpsan::compiler {

struct Options {
  std::string runtime_bitcode;               // the file that defines the runtime's inlined entry points
  std::string runtime_library;               // libwarpsan.so
  std::vector<std::string> library_folders;  // code in these is not the user's
  unsigned host_optimisation = 0;            // 2 for -O2
  unsigned architecture = 90;                // 90 for sm_90
  bool relocatable = false;                  // -rdc: other files may use this one's device symbols
  bool debug = false;                        // -G
};

}  // namespace warpsan::compiler
