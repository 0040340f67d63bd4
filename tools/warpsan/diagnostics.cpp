#include "tools/warpsan/diagnostics.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>
#include <set>
#include <utility>

#include "tools/warpsan/failure.h"
#include "tools/warpsan/toolkit.h"

namespace warpsan::driver {
namespace {

constexpr std::string_view support_note = "docs/support.md lists the parts of CUDA that warpsan provides";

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
  for (const std::string& coloured : split(text, "\n")) {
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

std::string_view quoted_name(std::string_view message) { return between(message, "'", "'"); }

bool is_missing_header(const Diagnostic& error) { return error.message.ends_with("' file not found"); }

bool is_undeclared(const Diagnostic& error) {
  return starts_with_any(error.message, {"use of undeclared identifier ", "unknown type name ", "no template named ",
                                         "call to undeclared function "});
}

// The part of the toolkit whose absence caused `error`, if that is what happened.
std::string_view missing_feature(const Diagnostic& error) {
  const std::string_view name = quoted_name(error.message);
  if (is_missing_header(error)) return is_toolkit_header(name) ? name : "";
  return is_undeclared(error) && is_toolkit_name(name) ? name : "";
}

// Whether a newer Thrust, CUB or libcu++ may have what `error` misses.
bool may_need_newer_cccl(const Diagnostic& error) {
  if (is_missing_header(error)) return starts_with_any(quoted_name(error.message), {"thrust/", "cub/", "cuda/", "nv/"});
  return starts_with_any(error.message, {"no member named", "no template named", "no type named"}) &&
         (contains(error.message, "namespace 'thrust") || contains(error.message, "namespace 'cub") ||
          contains(error.message, "namespace 'cuda"));
}

std::string demangle(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                          &std::free);
  return plain && name.starts_with("_Z") ? plain.get() : name;
}

// lld writes "NAME:LINE" or "NAME:LINE (PATH:LINE)" when it has line tables, and only a file's name otherwise.
std::string place_of_reference(std::string_view reference) {
  const std::size_t open = reference.find(" (");
  if (open != std::string_view::npos && reference.ends_with(')')) {
    return std::string(reference.substr(open + 2, reference.size() - open - 3));
  }
  return std::string(reference);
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

Explanation explain_compile_errors(const std::string& diagnostics, const Request& request) {
  std::vector<Diagnostic> errors = parse_diagnostics(diagnostics);
  std::erase_if(errors, [](const Diagnostic& each) { return !each.is_error; });
  Explanation explanation{status::does_not_compile, diagnostics};
  if (errors.empty()) return explanation;

  // Only the first error is sure to be a cause rather than a consequence.
  const Diagnostic& first = errors.front();
  if (const std::string_view feature = missing_feature(first); !feature.empty()) {
    explanation.status = status::unsupported;
    explanation.text = is_missing_header(first) ? "" : first.text;
    explanation.text += error_line(first.place, fmt::format("warpsan does not support '{}'", feature));
    explanation.text += note_line("warpsan", support_note);
  }
  if (may_need_newer_cccl(first)) {
    explanation.text += note_line(
        "warpsan",
        request.cccl_folders.empty()
            ? "this build used the system's version of Thrust and CUB. If the program was written for a newer "
              "version, pass --cccl DIR, a folder that holds CCCL's thrust/, cub/ and cuda/"
            : "this build used the version of Thrust and CUB from --cccl. If the program was written for "
              "Thrust 1, leave --cccl out");
  }
  return explanation;
}

Explanation explain_link_errors(const std::string& output) {
  Explanation explanation{status::does_not_compile, ""};
  std::string device_note;
  const Words lines = split(output, "\n");
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string line = lines[i] + "\n";
    const std::string_view message = between(line, "error: ", "\n");
    if (message.empty() || message.starts_with("linker command failed")) continue;
    const std::string details = i + 1 < lines.size() && lines[i + 1].starts_with(">>> ") ? lines[i + 1] + "\n" : "";
    std::string place = place_of_reference(between(details, details.starts_with(">>> ref") ? " by " : " at ", "\n"));
    if (place.empty()) place = "warpsan";

    std::string symbol(between(line, " symbol: ", "\n"));
    const bool is_device = symbol.ends_with(".device");
    if (is_device) symbol.resize(symbol.rfind('.'));
    const std::string name = demangle(symbol);
    if (symbol.empty()) {
      explanation.text += error_line(place, message);
    } else if (message.starts_with("duplicate")) {
      explanation.text += error_line(place, fmt::format("'{}' is defined more than once", name));
    } else if (symbol.starts_with("__warpsan_")) {
      explanation.status = status::internal;
      explanation.text += error_line(place, fmt::format("warpsan's runtime lacks its own function '{}'", name));
    } else if (is_toolkit_name(symbol)) {
      explanation.status = status::unsupported;
      explanation.text += error_line(place, fmt::format("warpsan does not support '{}'", name));
    } else if (symbol == "main") {
      explanation.text += error_line("warpsan", "the program has no main function; name the file that defines it too");
    } else {
      explanation.text += error_line(
          place, fmt::format("'{}' is used{}, but no file defines it", name, is_device ? " in device code" : ""));
      if (is_device)
        device_note = "device code can use another file's definitions only if both are built with -rdc=true";
    }
  }
  if (explanation.text.empty()) explanation.text = output;
  if (!device_note.empty()) explanation.text += note_line("warpsan", device_note);
  if (explanation.status == status::unsupported) explanation.text += note_line("warpsan", support_note);
  return explanation;
}

}  // namespace warpsan::driver
