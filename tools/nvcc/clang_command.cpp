#include "tools/nvcc/clang_command.h"

#include <fmt/core.h>

#include <array>

#include "emu/abi/compile_flags.h"
#include "tools/common/installation.h"
#include "tools/nvcc/cccl.h"

namespace warpsan::nvcc {
namespace {

// The newest target of this clang that is no newer than the one asked for. Only __CUDA_ARCH__ tells them apart here.
unsigned clang_architecture(unsigned asked) {
  constexpr std::array kKnown = {35U, 37U, 50U, 52U, 53U, 60U, 61U, 62U, 70U, 72U, 75U, 80U, 86U, 87U, 89U, 90U};
  return *std::prev(std::ranges::upper_bound(kKnown, asked));
}

std::string standard_of(const Request& request, Language language) {
  const std::string& asked = request.standard;
  if (language == Language::c) return asked.empty() || contains(asked, "++") ? "gnu17" : asked;
  if (!contains(asked, "++")) return language == Language::cuda ? "c++17" : "gnu++17";
  // warpsan's device headers need C++17, as CUDA 13's own libraries do.
  const bool is_old = is_one_of(asked.substr(asked.find("++") + 2), {"98", "03", "0x", "11", "1y", "14"});
  return language == Language::cuda && is_old ? "c++17" : asked;
}

// What nvcc and g++ let pass, and clang would refuse. Warnings are the real build's concern, and most of clang's are
// unknown to nvcc, so only a few that it gives too are on.
const Words& leniency_flags() {
  static const Words flags = {"-Wno-everything",        "-W#warnings",        "-Wdivision-by-zero",
                              "-Wreturn-stack-address", "-fno-strict-return", "-fbracket-depth=1024"};
  return flags;
}

Words version_macros(const Request& request) {
  if (request.dialect == Dialect::gcc) return {"-D__WARPSAN__=1"};
  Words macros = {"-D__WARPSAN__=1", fmt::format("-D__CUDACC_VER_MAJOR__={}", kCudaMajor),
                  fmt::format("-D__CUDACC_VER_MINOR__={}", kCudaMinor), "-D__CUDACC_VER_BUILD__=0"};
  if (request.cccl_folders.empty() || std::ranges::any_of(request.cccl_folders, tolerates_nvcc_macro)) {
    append(macros, {"-D__NVCC__=1", "-D__CUDACC_EXTENDED_LAMBDA__=1", "-D__CUDACC_RELAXED_CONSTEXPR__=1"});
  }
  return macros;
}

std::vector<std::string_view> function_attributes(const Request& request) {
  std::vector<std::string_view> attributes;
  if (request.flush_subnormals.value_or(request.fast_math)) attributes.push_back(compile_flag::kFlushSubnormals);
  if (request.fast_math) attributes.push_back(compile_flag::kFastFunctions);
  // By itself, -prec-div=false only allows an error in the last places, as -prec-sqrt=false does.
  if (request.fast_math && !request.precise_division.value_or(false)) attributes.push_back(compile_flag::kFastDivision);
  if (request.specific_architecture) attributes.push_back(compile_flag::kSpecificArchitecture);
  return attributes;
}

Words cuda_flags(const Request& request, Side side) {
  const unsigned target = clang_architecture(request.architecture);
  Words flags = {"-x",
                 "cuda",
                 side == Side::device ? "--cuda-device-only" : "--cuda-host-only",
                 "-nocudainc",
                 "-nocudalib",
                 "--cuda-path=/nonexistent",
                 fmt::format("--cuda-gpu-arch=sm_{}", target),
                 "-fuse-cuid=none",
                 "-Xclang",
                 "-target-sdk-version=12.0",
                 "-Xclang",
                 "-fcuda-allow-variadic-functions",
                 "-D__CUDACC__=1",
                 "-Wnvcc-compat",
                 fmt::format("-D__CUDA_ARCH_LIST__={}0", request.architecture)};
  if (request.relocatable) append(flags, {"-fgpu-rdc", "-D__CUDACC_RDC__=1"});
  if (request.device_debug) flags.emplace_back("-D__CUDACC_DEBUG__=1");
  if (side == Side::host) {
    // Given any GPU binary, clang emits the calls that register kernels and variables.
    append(flags, {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/null"});
    return flags;
  }
  append(flags, {"-O1", "-g", "--cuda-noopt-device-debug", "-fno-strict-aliasing", "-Xclang", "-target-feature",
                 "-Xclang", "+ptx80"});
  // Otherwise a type whose constructor is host code, as a functor's often is, would go undescribed on the device.
  if (request.device_debug) append(flags, {"-Xclang", "-debug-info-kind=standalone"});
  if (!request.fused_multiply_add) flags.emplace_back("-ffp-contract=off");
  for (const std::string_view attribute : function_attributes(request))
    append(flags, {"-Xclang", "-default-function-attr", "-Xclang", std::string(attribute)});
  if (target != request.architecture) {
    append(flags, {"-U__CUDA_ARCH__", fmt::format("-D__CUDA_ARCH__={}0", request.architecture)});
  }
  if (request.specific_architecture) {
    append(flags, {fmt::format("-D__CUDA_ARCH_FEAT_SM{}_ALL=1", request.architecture),
                   fmt::format("-D__CUDA_ARCH_SPECIFIC__={}0", request.architecture),
                   fmt::format("-D__CUDA_ARCH_FAMILY_SPECIFIC__={}0", request.architecture)});
  }
  return flags;
}

Words own_folders(const Request& request) {
  Words folders;
  for (const fs::path& folder : installation::header_folders()) folders.push_back(folder);
  append(folders, request.cccl_folders);
  return folders;
}

}  // namespace

Words base_command(const Request& request, Language language, Side side) {
  Words command = {installation::clang(),      "-std=" + standard_of(request, language),
                   "-fcolor-diagnostics",      "-fno-crash-diagnostics",
                   "-fno-discard-value-names", "-Xclang",
                   "-disable-llvm-passes"};
  append(command, leniency_flags());
  append(command, version_macros(request));
  append(command, cccl_macros(request.cccl_folders));
  append(command,
         language == Language::cuda ? cuda_flags(request, side) : Words{"-x", language == Language::c ? "c" : "c++"});
  if (side == Side::host) {
    // g++ fuses a multiplication and an addition only for a processor that it is told has the instruction.
    append(command, {fmt::format("-O{}", request.host_optimization), request.host_debug ? "-g" : "-gline-tables-only",
                     "-fPIC", "-pthread", "-ffp-contract=off"});
    // Programs that overflow an int have only been tried against the liberties that g++ takes, which are not clang's.
    command.emplace_back("-fwrapv");
    append(command, request.host_flags);
  }
  if (request.openmp) command.emplace_back("-fopenmp");
  append(command, request.language_flags);
  return command;
}

Words search_flags(const Request& request) {
  Words flags;
  for (const std::string& folder : request.include_folders) append(flags, {"-I", folder});
  for (const std::string& folder : request.system_folders) append(flags, {"-isystem", folder});
  for (const std::string& folder : own_folders(request)) append(flags, {"-isystem", folder});
  return flags;
}

Words search_path(const Request& request) {
  Words folders = request.include_folders;
  append(folders, request.system_folders);
  append(folders, own_folders(request));
  append(folders, {"/usr/local/include", "/usr/include"});
  return folders;
}

Words library_folders(const Request& request) {
  Words folders = {installation::precompiled_headers()};
  for (const fs::path& folder : installation::header_folders()) folders.push_back(folder);
  // Not the whole of these, since a project may keep its own sources beside its copy of Thrust.
  for (const fs::path cccl : request.cccl_folders) {
    append(folders, {cccl / "thrust", cccl / "cub", cccl / "cuda", cccl / "nv"});
  }
  // clang reaches the C++ library's headers through GCC's own folder.
  append(folders, {"/usr/include", "/usr/lib/gcc", "/usr/bin/../lib/gcc", installation::clang_resources()});
  return folders;
}

}  // namespace warpsan::nvcc
