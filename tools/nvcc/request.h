// What an nvcc command line asks for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/common/files.h"
#include "tools/common/words.h"

namespace warpsan::nvcc {

// The compute capability of the device that warpsan emulates, without its dot.
inline constexpr unsigned kModelledArchitecture = 90;

enum class Goal : std::uint8_t {
  program,
  shared_library,
  static_library,
  objects,
  device_link,
  preprocessed,
  dependencies,
};

// `none` is for what goes straight to the linker.
enum class Language : std::uint8_t { none, cuda, cxx, c };

// Whose command line it is. g++ has no lists, and many more flags.
enum class Dialect : std::uint8_t { nvcc, gcc };

struct Input {
  std::string word;  // a file, or a linker flag whose position matters
  Language language = Language::none;
};

struct DependencyRule {
  bool wanted = false;
  bool system_headers = true;
  bool phony_targets = false;
  std::string file;
  std::string target;
};

struct Request {
  Dialect dialect = Dialect::nvcc;
  Goal goal = Goal::program;
  std::vector<Input> inputs;
  std::string output;
  fs::path output_folder;
  DependencyRule rule;

  Words include_folders;
  Words system_folders;
  Words cccl_folders;         // searched after warpsan's own, which replace Thrust's back end
  bool chooses_cccl = false;  // with --cccl or WARPSAN_CCCL
  Words forced_includes;
  Words macros;          // -D and -U flags, in order
  Words language_flags;  // for both sides
  Words host_flags;
  Words warning_flags;
  std::string standard;       // empty: the default
  std::string kernel_timing;  // build, launch or auto; empty: as the environment says
  Words host_queries;         // what the host compiler is asked about itself, such as -dumpversion

  unsigned architecture = kModelledArchitecture;
  unsigned host_optimization = 0;
  bool host_debug = false;
  bool device_debug = false;
  bool relocatable = false;
  bool specific_architecture = false;  // such as sm_90a
  bool fused_multiply_add = true;
  bool fast_math = false;
  std::optional<bool> flush_subnormals, precise_division;  // if empty, fast_math decides
  bool openmp = false;
  bool verbose = false;
  bool run_afterwards = false;
  Words run_arguments;
};

// The first source's name, without its ending.
std::string program_name(const Request& request);

void require_not_an_input(const Request& request, const fs::path& output);

}  // namespace warpsan::nvcc
