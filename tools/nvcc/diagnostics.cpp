#include "tools/nvcc/diagnostics.h"

#include <fmt/core.h>

#include <charconv>
#include <set>
#include <utility>

#include "tools/common/failure.h"
#include "tools/common/terminal.h"
#include "tools/nvcc/toolkit.h"

namespace warpsan::nvcc {
namespace {

// An error or warning, with the lines of inclusion before it and the excerpts and notes after it.
struct Diagnostic {
  std::string place;
  std::string message;
  bool is_error = false;
  std::string text;
};

bool is_excerpt(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" 0123456789");
  return first != std::string_view::npos && line[first] == '|';
}

std::vector<Diagnostic> parse_diagnostics(std::string_view text) {
  std::vector<Diagnostic> diagnostics(1);
  std::string inclusions;
  for (const std::string& coloured : split_at_any(text, "\n")) {
    const std::string line = without_colour(coloured);
    if (!is_excerpt(line)) {
      if (line.ends_with(" generated.") || contains(line, " generated when compiling for ")) continue;
      if (line.starts_with("In file included from ")) {
        inclusions += coloured + "\n";
        continue;
      }
      for (const std::string_view label : {": error: ", ": fatal error: ", ": warning: "}) {
        const std::size_t at = line.find(label);
        if (at == std::string::npos) continue;
        diagnostics.push_back({line.substr(0, at), line.substr(at + label.size()), contains(label, "error"), ""});
        break;
      }
    }
    diagnostics.back().text += std::exchange(inclusions, "") + coloured + "\n";
  }
  return diagnostics;
}

// `place` is "file:line:column".
Remark remark_at(std::string_view place, std::string_view message) {
  Remark remark;
  for (unsigned* number : {&remark.column, &remark.line}) {
    const std::size_t colon = place.rfind(':');
    std::from_chars(place.data() + (colon + 1), place.data() + place.size(), *number);
    place = place.substr(0, colon);
  }
  remark.file = place;
  remark.message = message;
  return remark;
}

std::string_view quoted_name(std::string_view message) { return between(message, "'", "'"); }

bool is_missing_header(const Diagnostic& error) { return error.message.ends_with("' file not found"); }

bool is_undeclared(const Diagnostic& error) {
  return starts_with_any(error.message, {"use of undeclared identifier ", "unknown type name ", "no template named ",
                                         "call to undeclared function "});
}

// Whether clang's suggestion differs from the name by one letter. Digits count for more: 2D and 3D are both real.
bool is_misspelled(const Diagnostic& error) {
  std::string_view written = quoted_name(error.message);
  std::string_view meant = between(error.message, "did you mean '", "'");
  if (meant.empty()) return false;
  for (; !written.empty() && meant.starts_with(written.front()); meant.remove_prefix(1)) written.remove_prefix(1);
  for (; !written.empty() && meant.ends_with(written.back()); meant.remove_suffix(1)) written.remove_suffix(1);
  return written.size() <= 1 && meant.size() <= 1 && written.find_first_of("0123456789") == std::string_view::npos;
}

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [text](std::string_view name) { return contains(text, name); });
}

// Device functions have no common prefix.
bool is_missing_device_name(const Diagnostic& error) {
  const std::string_view name = quoted_name(error.message);
  if (is_misspelled(error)) return false;
  if (starts_with_any(error.message, {"no member named", "no template named", "no type named"}) &&
      mentions_any(error.message, {"namespace 'cooperative_groups", "namespace 'nvcuda", "namespace 'nvtx3"})) {
    return true;
  }
  if (!is_undeclared(error)) return false;
  if (name == "texture" || name == "surface") return error.message.starts_with("no template named");
  return starts_with_any(name, {"tex1D", "tex2D", "tex3D", "texCubemap", "__cluster", "__mbarrier_", "__nvvm_"});
}

// What the program uses that warpsan lacks, if that is what caused `error`.
std::string missing_feature(const Diagnostic& error) {
  const std::string_view name = quoted_name(error.message);
  const std::string text = without_colour(error.text);
  const auto device_code_calls = [&](std::string_view kind) {
    return std::ranges::any_of(Words{"__global__", "__device__"}, [&](const std::string& caller) {
      return contains(text, fmt::format("call to {} function from {} function", kind, caller)) ||
             contains(text, fmt::format("reference to {} function '{}' in {} function", kind, name, caller));
    });
  };
  if (device_code_calls("__global__") && contains(text, "<<<")) return "launching a kernel from device code";
  if (device_code_calls("__host__") && is_device_runtime_function(name))
    return fmt::format("'{}' in device code", name);
  const bool is_lacking = is_missing_header(error)
                              ? is_toolkit_header(name)
                              : is_undeclared(error) && is_toolkit_name(name) && !is_misspelled(error);
  return is_lacking || is_missing_device_name(error) ? fmt::format("'{}'", name) : "";
}

bool needs_newer_cccl(const Diagnostic& error) {
  if (is_missing_header(error)) return starts_with_any(quoted_name(error.message), {"thrust/", "cub/", "cuda/", "nv/"});
  if (starts_with_any(error.message, {"no member named", "no template named", "no type named"})) {
    return mentions_any(error.message, {"namespace 'thrust", "namespace 'cub", "namespace 'cuda"});
  }
  if (is_undeclared(error)) return quoted_name(error.message) == "cuda";
  // Later versions added an initial value to the one, and lists in braces to the others.
  return error.message.starts_with("no matching function for call to 'inclusive_scan'") ||
         (mentions_any(error.message, {"no matching constructor", "no viable overloaded '='"}) &&
          mentions_any(error.text, {"device_vector", "host_vector", "vector_base"}) && contains(error.text, "{"));
}

bool needs_older_thrust(const Diagnostic& error) {
  // A header that the newer version has dropped was found in the system's.
  if (contains(error.text, "/usr/include/thrust/")) return true;
  const std::string_view name = quoted_name(error.message);
  if (is_missing_header(error)) {
    return starts_with_any(name,
                           {"thrust/async/", "thrust/future", "thrust/event", "thrust/optional", "thrust/limits"});
  }
  return mentions_any(error.text, {"thrust::", "namespace 'thrust"}) &&
         (is_one_of(name,
                    {"identity", "unary_function", "binary_function", "unary_negate", "binary_negate", "not1", "not2",
                     "async", "optional", "nullopt", "null_type", "numeric_limits", "device_future", "device_event"}));
}

}  // namespace

std::string merge_diagnostics(std::string_view text) {
  std::set<std::string> seen;
  std::string merged;
  for (const Diagnostic& diagnostic : parse_diagnostics(text)) {
    if (seen.insert(diagnostic.place + diagnostic.message).second) merged += diagnostic.text;
  }
  return merged;
}

std::vector<CompileError> compile_errors(std::string_view diagnostics) {
  constexpr std::string_view kNote = ": note: ";
  std::vector<CompileError> errors;
  for (const Diagnostic& diagnostic : parse_diagnostics(diagnostics)) {
    if (!diagnostic.is_error) continue;
    errors.push_back({remark_at(diagnostic.place, diagnostic.message), {}});
    for (const std::string& line : split_at_any(without_colour(diagnostic.text), "\n")) {
      const std::size_t at = line.find(kNote);
      if (at == std::string::npos || is_excerpt(line)) continue;
      errors.back().notes.push_back(remark_at(line.substr(0, at), line.substr(at + kNote.size())));
    }
  }
  return errors;
}

Explanation explain_compile_errors(const std::string& diagnostics, const Request& request) {
  std::vector<Diagnostic> errors = parse_diagnostics(diagnostics);
  std::erase_if(errors, [](const Diagnostic& each) { return !each.is_error; });
  Explanation explanation{exit_status::kDoesNotCompile, diagnostics};
  if (errors.empty()) return explanation;

  // Only the first error is sure to be a cause rather than a consequence.
  const Diagnostic& first = errors.front();
  const bool uses_cccl = !request.cccl_folders.empty();
  const bool wrong_version = uses_cccl ? needs_older_thrust(first) : needs_newer_cccl(first);
  if (const std::string feature = missing_feature(first); !feature.empty()) {
    explanation.status = exit_status::kUnsupported;
    explanation.text = is_missing_header(first) ? "" : first.text;
    explanation.text += error_line(first.place, "warpsan does not support " + feature);
    if (!wrong_version) explanation.text += note_line("warpsan", kSupportNote);
  }
  if (wrong_version) {
    explanation.text += note_line(
        "warpsan", uses_cccl ? "this version of Thrust has dropped what the program uses; leave --cccl out to build "
                               "with the system's older version"
                             : "this build used the system's version of Thrust and CUB. If the program was written for "
                               "a newer version, pass --cccl DIR, a folder that holds CCCL's thrust/, cub/ and cuda/");
  }
  return explanation;
}

}  // namespace warpsan::nvcc
