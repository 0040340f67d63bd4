// The commands behind the toolkit folder's `nvcc` and `warpsan-c++`, and `warpsan env`, which makes a build use them.
#include <fmt/core.h>

#include "tools/cli/arguments.h"
#include "tools/cli/commands.h"
#include "tools/common/failure.h"
#include "tools/common/installation.h"
#include "tools/common/process.h"
#include "tools/common/terminal.h"
#include "tools/driver/outputs.h"
#include "tools/nvcc/cccl.h"
#include "tools/nvcc/clang_command.h"
#include "tools/nvcc/flags.h"

namespace warpsan::cli {
namespace {

constexpr std::array kListedArchitectures = {75, 80, 86, 87, 89, 90, 100, 120};

bool has_any(const Words& words, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(words, [choices](const std::string& word) { return is_one_of(word, choices); });
}

// Build systems match the first line and the "release" line.
void print_version() {
  fmt::print(
      "nvcc: NVIDIA (R) Cuda compiler driver\n"
      "This is not NVIDIA's compiler but warpsan {2}'s stand-in for it, which builds for the CPU\n"
      "Cuda compilation tools, release {0}.{1}, V{0}.{1}.0\n",
      nvcc::kCudaMajor, nvcc::kCudaMinor, WARPSAN_VERSION);
}

// CMake learns the toolkit's folders, its default architecture and the project's linker from nvcc's verbose output.
void describe_toolkit() {
  const std::string root = installation::toolkit();
  const std::string libraries = fmt::format("\"-L{}/lib64\"", root);
  const std::string linker = find_program("g++") ? "g++" : installation::clang().string();
  show(
      fmt::format("#$ TOP={0}\n#$ INCLUDES=\"-I{0}/include\"\n#$ LIBRARIES={1}\n#$ cicc -arch compute_{2}\n"
                  "#$ {3} {1} -lcudadevrt -lcudart_static\n",
                  root, libraries, nvcc::Request{}.architecture, linker));
}

// Leaves out what is meant for another tool, such as the -v of `--ptxas-options -v`.
Words words_for_nvcc_itself(const Words& words) {
  Words own;
  for (std::size_t i = 0; i < words.size(); ++i) {
    own.push_back(words[i]);
    const bool forwards = words[i].starts_with("-X") || (words[i].starts_with("--") && words[i].ends_with("-options"));
    if (forwards && !contains(words[i], "=")) ++i;
  }
  return own;
}

int run_nvcc(const Words& arguments) {
  const Words words = words_for_nvcc_itself(arguments);
  if (has_any(words, {"--version", "-V"})) {
    print_version();
    return 0;
  }
  if (const bool virtual_names = has_any(words, {"--list-gpu-arch", "-arch-ls"});
      virtual_names || has_any(words, {"--list-gpu-code", "-code-ls"})) {
    for (const int number : kListedArchitectures) fmt::print("{}_{}\n", virtual_names ? "compute" : "sm", number);
    return 0;
  }
  const bool is_dry_run = has_any(words, {"--dryrun", "-dryrun"});
  if (is_dry_run || has_any(words, {"--verbose", "-v"})) describe_toolkit();
  if (is_dry_run) return 0;
  nvcc::Request request = nvcc::parse_request(arguments);
  request.verbose = false;  // or CMake would parse the real link line, and copy its flags into the project
  return driver::build_outputs(std::move(request));
}

// Whether a C++ compiler is only being asked about itself, or for something that is not an object or a program.
bool needs_no_instrumenting(const Words& words) {
  return has_any(words, {"-v", "-###", "--version", "-E", "-S", "-fsyntax-only", "c++-header", "-"}) ||
         std::ranges::any_of(words, [](const std::string& word) { return starts_with_any(word, {"-dump", "-print"}); });
}

int run_cxx(const Words& words) {
  if (!needs_no_instrumenting(words)) return driver::build_outputs(nvcc::parse_request(words, nvcc::Dialect::gcc));
  Words command = {installation::clang()};
  append(command, words);
  return execute({.command = command}).status;
}

int run_env(const Words& arguments) {
  Words words = arguments;
  const bool instrument_host = take_flag(words, "--host");
  const auto cccl = take_value(words, "--cccl");
  if (!words.empty()) {
    throw Failure(exit_status::kUsage, fmt::format("unknown option '{}'; see 'warpsan env --help'", words.front()));
  }
  const fs::path root = installation::toolkit();
  std::string script;
  const auto set = [&script](std::string_view name, const std::string& value) {
    script += fmt::format("export {}={}\n", name, quote_for_shell(value));
  };
  const auto put_first = [&script](std::string_view name, const std::string& folder) {
    script += fmt::format("export {0}={1}\"${{{0}:+:${0}}}\"\n", name, quote_for_shell(folder));
  };
  put_first("PATH", root / "bin");
  // lib and lib64 are one folder. CMake leaves a folder that LIBRARY_PATH names off its link lines, so naming lib64
  // here would make later builds depend on this variable.
  put_first("LIBRARY_PATH", root / "lib");
  // OpenMP in a .cu file needs LLVM's runtime. It serves g++'s code too, and a process must have only one.
  if (installation::has_openmp()) put_first("LIBRARY_PATH", root / "openmp" / "lib");
  // For Makefiles that spell out /usr/local/cuda/include. CMake knows this variable, and keeps its own flags.
  put_first("CPATH", root / "include");
  set("CUDACXX", root / "bin" / "nvcc");
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"}) set(name, root);
  set("warpsan_DIR", installation::libraries() / "cmake" / "warpsan");
  if (instrument_host) set("CXX", "warpsan-c++");
  if (cccl) {
    const fs::path folder = nvcc::cccl_folder(*cccl);
    set("WARPSAN_CCCL", folder.empty() ? *cccl : folder.string());
    // The files that g++ compiles must see the same version, and so must find_package(CCCL).
    if (!folder.empty()) put_first("CPLUS_INCLUDE_PATH", folder);
    for (const fs::path& prefix : {folder.parent_path(), folder.parent_path().parent_path()}) {
      if (!folder.empty() && is_present(prefix / "lib" / "cmake" / "cccl")) set("CCCL_ROOT", prefix);
    }
  }
  fmt::print("{}", script);
  return 0;
}

}  // namespace

Command env_command() {
  return {.name = "env",
          .usage = "[--host] [--cccl VERSION|DIR]",
          .summary = "Print the shell commands that make CMake and Make build with warpsan",
          .description =
              "After eval \"$(warpsan env)\", an unchanged project finds warpsan's stand-in for nvcc and its toolkit "
              "folder, and every program that it builds checks itself. Use a new build folder.",
          .options = {{"Options",
                       {{"--host", "", "Also set CXX, so that the accesses of .cpp files are checked too"},
                        {"--cccl", "VERSION|DIR",
                         "Use this major version (1, 2 or 3) of Thrust, CUB and libcu++, or those in this folder"}}}},
          .run = run_env};
}

Command nvcc_command() {
  return {.name = "nvcc",
          .usage = "[nvcc flags] FILE...",
          .summary = "What the stand-in nvcc runs",
          .description = "Like 'warpsan cc', and also answers what build systems ask of nvcc, such as --version.",
          .options = {compiler_option_group()},
          .run = run_nvcc};
}

Command cxx_command() {
  return {.name = "c++",
          .usage = "[g++ flags] FILE...",
          .summary = "What warpsan-c++ runs: a C++ compiler whose output is checked too",
          .description =
              "Compiles plain C++ with clang and marks its accesses, so that they are checked against kernels that "
              "use the same managed or pinned memory. 'warpsan env --host' makes it the project's C++ compiler.",
          .options = {},
          .run = run_cxx};
}

}  // namespace warpsan::cli
