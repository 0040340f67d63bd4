// The fix-its for device code that launches a kernel or calls the runtime API.
#include <clang/Basic/DiagnosticSema.h>
#include <fmt/core.h>

#include "emu/support/strings.h"
#include "tools/nvcc/fixer.h"
#include "tools/nvcc/toolkit.h"

namespace warpsan::nvcc {
namespace {

// Those of <warpsan/api/device_runtime.h>.
bool has_device_form(std::string_view function) {
  return is_one_of(function, {"cudaGetLastError",
                              "cudaPeekAtLastError",
                              "cudaGetErrorName",
                              "cudaGetErrorString",
                              "cudaGetDevice",
                              "cudaGetDeviceCount",
                              "cudaRuntimeGetVersion",
                              "cudaDeviceGetAttribute",
                              "cudaDeviceGetLimit",
                              "cudaDeviceGetCacheConfig",
                              "cudaStreamCreateWithFlags",
                              "cudaStreamDestroy",
                              "cudaStreamWaitEvent",
                              "cudaEventCreateWithFlags",
                              "cudaEventDestroy",
                              "cudaEventRecord",
                              "cudaEventRecordWithFlags",
                              "cudaFuncGetAttributes",
                              "cudaOccupancyMaxActiveBlocksPerMultiprocessor",
                              "cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
                              "cudaMalloc",
                              "cudaFree",
                              "cudaMemcpyAsync",
                              "cudaMemcpy2DAsync",
                              "cudaMemcpy3DAsync",
                              "cudaMemsetAsync",
                              "cudaMemset2DAsync",
                              "cudaMemset3DAsync"});
}

}  // namespace

// The tokens to change are at the error, or in the definition of a macro that was expanded there.
bool Fixer::fix_use_of_device_runtime(const Diagnostic& error) {
  std::vector<std::size_t> places;
  if (const auto at = locate(error)) places.push_back(*at);
  for (const Remark& note : error.notes) {
    if (const auto at = locate(note); at && !note.id) places.push_back(*at);
  }
  if (std::ranges::any_of(places, [&](std::size_t at) { return hide_launch(at) || redirect_runtime_call(at); }))
    return true;

  const Words spaces = error.execution_spaces();
  const bool takes_address =
      error.is({clang::diag::err_ref_bad_target}) && !spaces.empty() && spaces[0] == "__global__";
  const auto name = std::ranges::find_if(places, [&](std::size_t at) {
    return error.subject().substr(0, error.subject().find('<')) == code_[end_of_qualified_name(at)];
  });
  if (!takes_address || name == places.end()) return false;
  const std::size_t first = start_of_name(*name);
  hide_from_clang(code_[first - 1] == "&" ? first - 1 : first, end_of_name(*name));
  return true;
}

// These three take any word of a name such as `::outer::kernel<4>`, but for its template arguments.

std::size_t Fixer::start_of_name(std::size_t word) const {
  while (code_[word - 1] == ":" && code_[word - 2] == ":")
    word -= code_.is_word(word - 3) && !is_one_of(code_[word - 3], {"return", "else", "do"}) ? 3 : 2;
  return word;
}

std::size_t Fixer::end_of_qualified_name(std::size_t word) const {
  if (code_[word] == ":" && code_[word + 1] == ":") word += 2;
  while (code_[word + 1] == ":" && code_[word + 2] == ":") word += 3;
  return word;
}

std::size_t Fixer::end_of_name(std::size_t word) const {
  const std::size_t last = end_of_qualified_name(word);
  return code_[last + 1] == "<" && !is_triple(last + 1, "<") ? code_.partner(last + 1) : last;
}

// See unseen() in <warpsan/fix_its.h>. Without debug information the lambda is no frame in a report, but all that is in
// it then counts as its first line.
void Fixer::hide_from_clang(std::size_t first, std::size_t last) {
  bool is_one_line = true;
  for (std::size_t i = first + 1; i <= last; ++i) is_one_line &= !code_.starts_line(i);
  const std::string open = fmt::format("{}{}unseen([&]() __attribute__((host, device{})) {{ return ",
                                       code_[first - 1] == ":" ? " " : "", kHelpers, is_one_line ? ", nodebug" : "");
  code_.surround(first, last, open, "; })");
}

// Returns whether `at` is the kernel's name in a launch, or the launch's opening brackets.
bool Fixer::hide_launch(std::size_t at) {
  const std::size_t open = is_triple(at, "<") ? at : end_of_name(at) + 1;
  std::size_t arguments = open;
  if (is_triple(open, "<")) {
    while (!is_one_of(code_[arguments], {"", ";"}) && !(code_[arguments] == "(" && is_triple(arguments - 3, ">")))
      arguments = (is_one_of(code_[arguments], {"(", "{"}) ? code_.partner(arguments) : arguments) + 1;
  } else if (code_.is_word(open) && code_[open + 1] == "(") {
    arguments = code_.partner(open + 1) + 1;  // a macro that stands for the configuration, as editors have taught
  } else {
    return false;
  }
  if (code_[arguments] != "(" || code_.is_in_directive(arguments) != code_.is_in_directive(open)) return false;

  const std::size_t callee = code_[open - 1] == ">" ? code_.partner(open - 1) - 1 : open - 1;
  hide_from_clang(start_of_name(start_of_operand(callee)), code_.partner(arguments));
  return true;
}

// A function that warpsan lacks in device code stops the run if it is reached. Returns whether `name` begins a call of
// the device runtime's.
bool Fixer::redirect_runtime_call(std::size_t name) {
  const std::size_t first = start_of_name(name), word = end_of_qualified_name(name), last = end_of_name(name);
  const std::string_view callee = code_[word];
  if (has_device_form(callee)) {
    code_.replace(first, fmt::format("{}device_runtime::{}", kHelpers, callee));
    for (std::size_t i = first + 1; i <= word; ++i) code_.replace(i, "");
    return true;
  }
  if (!is_device_runtime_function(callee) || code_[last + 1] != "(") return false;
  code_.replace(first, fmt::format("({}Absent<cudaError_t>{{\"'{}' in device code\"}})", kHelpers, callee));
  for (std::size_t i = first + 1; i <= last; ++i) blank_out(i);
  return true;
}

}  // namespace warpsan::nvcc
