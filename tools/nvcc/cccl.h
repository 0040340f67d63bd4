// Finds Thrust, CUB and libcu++, which NVIDIA publishes together as CCCL.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "tools/common/files.h"
#include "tools/common/words.h"

namespace warpsan::nvcc {

struct Cccl {
  fs::path folder;     // holds thrust/ and cub/
  unsigned version{};  // as THRUST_VERSION has it: 300200 is 3.2.0

  [[nodiscard]] unsigned major() const { return version / 100000; }
  [[nodiscard]] std::string name() const;
};

// The newest that has this major version, or with 0 the newest of all, in the first kind of place that has one:
// warpsan's own installation, a conda environment, a Python environment, a toolkit, the system.
std::optional<Cccl> find_cccl(unsigned major = 0);

// The folder that a value of --cccl stands for: a major version, or a folder. Empty for the system's own.
std::string cccl_folder(const std::string& given);

// What to run in order to get that major version.
std::string how_to_install_cccl(unsigned major);

// The flags that turn on CCCL's own assertions, such as of an index into a span. Failed ones are findings.
Words cccl_macros(const Words& folders);

// A program that reaches one of CUB's device headers by a relative path passes by the header that stands in for it, and
// so by the checks of its contracts. For each such file among those that a compilation has read, in order, this gives
// a text to compile in its place: that of the stand-in, around the file's own.
std::map<std::string, std::string> wrap_bypassed_cub_headers(const Words& files_read, const Words& search_path);

// CCCL takes __NVCC__ as a promise of nvcc's own built-in functions and pragmas. From version 2.8 it reads that macro
// in few places, from which warpsan's headers hide it. With an older copy the macro must stay undefined.
bool tolerates_nvcc_macro(const std::string& folder);

}  // namespace warpsan::nvcc
