#include "tools/nvcc/cccl.h"

#include <fmt/core.h>
#include <glob.h>

#include <charconv>
#include <set>
#include <vector>

#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "tools/common/failure.h"
#include "tools/common/installation.h"
#include "tools/common/process.h"
#include "tools/nvcc/toolkit.h"

namespace warpsan::nvcc {
namespace {

constexpr unsigned kNewestMajor = 3;
constexpr const char* kSystemHeaders = "/usr/include";

std::optional<Cccl> cccl_in(const fs::path& folder) {
  // CCCL's packages have moved their headers one folder down, so either level is taken.
  for (const fs::path& candidate : {folder, folder / "cccl"}) {
    const std::string text = try_read_file(candidate / "thrust" / "version.h").value_or("");
    if (text.empty()) continue;
    const std::string_view number = trim(between(text, "#define THRUST_VERSION ", "\n"));
    Cccl found{fs::canonical(candidate)};
    std::from_chars(number.data(), number.data() + number.size(), found.version);
    return found;
  }
  return std::nullopt;
}

// `root` is taken literally, and each pattern is a path below it.
std::vector<fs::path> folders_below(const fs::path& root, const Words& patterns) {
  std::string literal;
  for (const char character : root.string()) literal += character == '/' ? "/" : std::string{'\\', character};
  std::vector<fs::path> folders;
  for (const std::string& pattern : root.empty() ? Words{} : patterns) {
    glob_t matches{};
    if (glob(fmt::format("{}/{}", literal, pattern).c_str(), GLOB_ONLYDIR, nullptr, &matches) == 0)
      folders.insert(folders.end(), matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    globfree(&matches);
  }
  return folders;
}

// Each element lists the folders of one place.
std::vector<std::vector<fs::path>> places_to_look() {
  const Words in_prefix = {"include", "targets/*/include"};
  Words in_python;
  for (const char* package : {"cuda/cccl/headers/include", "cuda/cccl/include", "nvidia/*/include"})
    in_python.push_back(fmt::format("lib/python*/*-packages/{}", package));
  const fs::path python = find_program("python3").value_or("").parent_path().parent_path();
  const fs::path home = variable("HOME");
  return {folders_below(installation::parts(), {"cccl/*/include"}),
          folders_below(variable("CONDA_PREFIX"), in_prefix),
          folders_below(variable("VIRTUAL_ENV"), in_python),
          folders_below(variable("CONDA_PREFIX"), in_python),
          folders_below(python, in_python),
          folders_below(home.empty() ? home : home / ".local", in_python),
          folders_below("/usr/local", in_python),
          folders_below(variable("CUDA_HOME"), in_prefix),
          folders_below(variable("CUDA_PATH"), in_prefix),
          folders_below("/usr/local", {"cuda*/include"}),
          folders_below("/opt", {"cuda*/include"}),
          {kSystemHeaders}};
}

// Up to CUDA 12 a toolkit keeps CCCL among its own headers, which must never be read. So a folder of links stands in.
fs::path without_toolkit_headers(const Cccl& cccl) {
  if (!is_toolkit_header_folder(cccl.folder)) return cccl.folder;
  const fs::path cache = installation::cache_folder();
  const fs::path view = cache / "cccl" / cccl.folder.relative_path();
  std::error_code error;
  if (!cache.empty()) fs::create_directories(view, error);
  for (const char* part : {"cub", "cuda", "nv", "thrust"}) {
    if (!cache.empty()) fs::create_directory_symlink(cccl.folder / part, view / part, error);
  }
  if (!cache.empty() && is_present(view / "thrust")) return view;
  refuse(
      fmt::format("the CCCL in '{}' is mixed with a toolkit's own headers, and the cache, where it would be set apart, "
                  "cannot be written; set WARPSAN_CACHE_DIR",
                  cccl.folder.string()));
}

}  // namespace

std::string Cccl::name() const { return fmt::format("{}.{}.{}", major(), version / 100 % 1000, version % 100); }

std::optional<Cccl> find_cccl(unsigned major) {
  if (major == 0) {
    std::optional<Cccl> newest;
    for (major = kNewestMajor; major != 0 && !newest; --major) newest = find_cccl(major);
    return newest;
  }
  for (const std::vector<fs::path>& place : places_to_look()) {
    std::optional<Cccl> best;
    for (const fs::path& folder : place) {
      const std::optional<Cccl> found = cccl_in(folder);
      if (found && found->major() == major && (!best || found->version > best->version)) best = found;
    }
    if (!best) continue;
    if (best->folder != kSystemHeaders) best->folder = without_toolkit_headers(*best);
    return best;
  }
  return std::nullopt;
}

bool tolerates_nvcc_macro(const std::string& folder) {
  constexpr unsigned kFirstVersion = 200800;
  const std::optional<Cccl> found = cccl_in(folder);
  return found && found->version >= kFirstVersion;
}

Words cccl_macros(const Words& folders) { return folders.empty() ? Words{} : Words{"-DCCCL_ENABLE_ASSERTIONS=1"}; }

std::map<std::string, std::string> wrap_bypassed_cub_headers(const Words& files_read, const Words& search_path) {
  const fs::path stand_ins = installation::header_folders().front() / "cub" / "device";
  std::map<std::string, std::string> wrapped;
  std::set<fs::path> reached;  // the names of the stand-ins so far
  for (const std::string& file : files_read) {
    if (!contains(file, "device/device_")) continue;
    const fs::path name = fs::path(file).filename();
    if (is_same_file(file, stand_ins / name)) reached.insert(name);
    if (reached.contains(name) || !is_present(stand_ins / name)) continue;
    // The stand-in needs CUB's other headers, which must be of the same copy.
    const auto has_cub = [](const fs::path& folder) { return is_present(folder / "cub" / "version.cuh"); };
    const auto folder = std::ranges::find_if(search_path, has_cub);
    if (folder == search_path.end() || !is_same_file(file, fs::path(*folder) / "cub" / "device" / name)) continue;

    std::string text = try_read_file(stand_ins / name).value_or("");
    const std::string include = fmt::format("#include_next <cub/device/{}>", name.string());
    const std::string own = "#line 1\n" + try_read_file(file).value_or("");
    for (auto at = text.find(include); at != std::string::npos; at = text.find(include, at + own.size()))
      text.replace(at, include.size(), own);
    wrapped.emplace(file, std::move(text));
  }
  return wrapped;
}

std::string how_to_install_cccl(unsigned major) {
  if (major == 1) return "apt-get install libthrust-dev libcub-dev";
  return fmt::format("conda install -c conda-forge 'cccl={}'", major);
}

std::string cccl_folder(const std::string& given) {
  if (const std::optional<Cccl> found = cccl_in(given)) {
    if (is_toolkit_header_folder(found->folder))
      refuse(fmt::format("'{}' holds a CUDA toolkit's own headers too; give --cccl a folder with only CCCL's, or {}",
                         given, found->major()));
    return found->folder;
  }
  if (!is_one_of(given, {"1", "2", "3"}))
    refuse(
        fmt::format("--cccl needs 1, 2, 3 or a folder that holds thrust/, cub/ and cuda/, and '{}' does not", given));
  const unsigned major = given.front() - '0';
  // Version 1 is the default, so asking for it changes nothing where the system has it.
  if (const std::optional<Cccl> system = cccl_in(kSystemHeaders); major == 1 && system && system->major() == 1)
    return {};
  if (const std::optional<Cccl> found = find_cccl(major)) return found->folder;
  throw Failure(
      exit_status::kUnsupported,
      fmt::format("cannot find CCCL {} in warpsan's installation, the active conda or Python environment, or a CUDA "
                  "toolkit; to get it, run: {}",
                  major, how_to_install_cccl(major)));
}

}  // namespace warpsan::nvcc
