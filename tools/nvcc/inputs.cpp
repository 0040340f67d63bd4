#include "tools/nvcc/inputs.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "tools/common/process.h"
#include "tools/nvcc/cccl.h"
#include "tools/nvcc/toolkit.h"

namespace warpsan::nvcc {
namespace {

std::optional<Language> language_of(const fs::path& file, std::optional<Language> forced) {
  const std::string ending = file.extension();
  if (is_one_of(ending, {".o", ".obj", ".a", ".so", ".lo"}) || contains(file.filename().string(), ".so.")) {
    return Language::none;
  }
  if (forced) return forced;
  if (ending == ".cu") return Language::cuda;
  if (ending == ".c") return Language::c;
  if (is_one_of(ending, {".cpp", ".cc", ".cxx", ".c++", ".C"})) return Language::cxx;
  return std::nullopt;
}

// Empty if there is nothing wrong with it.
std::string fault_of_input(const std::string& file, std::optional<Language> language) {
  if (access(file.c_str(), R_OK) != 0) return fmt::format("cannot read '{}': {}", file, std::strerror(errno));
  if (fs::is_directory(file)) return fmt::format("'{}' is a folder; name the files in it", file);
  return language ? "" : fmt::format("cannot tell what kind of file '{}' is; if it is CUDA source, pass -x cu", file);
}

}  // namespace

void classify_inputs(Request& request, std::optional<Language> forced) {
  bool any = false;
  for (Input& input : request.inputs) {
    if (input.language == Language::none) continue;
    const std::optional<Language> language = language_of(input.word, forced);
    if (const std::string fault = fault_of_input(input.word, language); !fault.empty()) {
      if (any && !language) throw StrayWord(exit_status::kUsage, fault);
      refuse(fault);
    }
    input.language = *language;
    any = true;
  }
  if (!any) refuse("no input file; see 'warpsan --help'");
}

void arrange_header_folders(Request& request) {
  if (request.cccl_folders.empty()) request.cccl_folders = split_at_any(variable("WARPSAN_CCCL"), ":");
  for (std::string& folder : request.cccl_folders) folder = cccl_folder(folder);
  request.chooses_cccl = !request.cccl_folders.empty();
  std::erase(request.cccl_folders, "");
  append(request.include_folders, split_at_any(variable("CPATH"), ":"));
  append(request.system_folders, split_at_any(variable("CPLUS_INCLUDE_PATH"), ":"));
  append(request.system_folders, split_at_any(variable("C_INCLUDE_PATH"), ":"));
  const auto leaves_list = [&request](const fs::path& folder) {
    if (is_same_file(folder, "/usr/include") || is_toolkit_header_folder(folder)) return true;
    const bool is_cccl = is_present(folder / "thrust" / "version.h") || is_present(folder / "cub" / "version.cuh") ||
                         is_present(folder / "cuda" / "std" / "version");
    if (is_cccl) request.cccl_folders.push_back(fs::canonical(folder));
    return is_cccl;
  };
  std::erase_if(request.include_folders, leaves_list);
  std::erase_if(request.system_folders, leaves_list);
}

}  // namespace warpsan::nvcc
