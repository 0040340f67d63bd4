// Rewrites lld's errors in the terms of a CUDA program.
#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>

#include "tools/common/failure.h"
#include "tools/common/terminal.h"
#include "tools/nvcc/explanation.h"
#include "tools/nvcc/toolkit.h"

namespace warpsan::nvcc {
namespace {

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

Explanation explain_link_errors(const std::string& output) {
  Explanation explanation{exit_status::kDoesNotCompile, ""};
  std::string device_note;
  const Words lines = split_at_any(output, "\n");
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
      explanation.status = exit_status::kInternal;
      explanation.text += error_line(place, fmt::format("warpsan's runtime lacks its own function '{}'", name));
    } else if (is_toolkit_name(symbol)) {
      explanation.status = exit_status::kUnsupported;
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
  if (explanation.status == exit_status::kUnsupported) explanation.text += note_line("warpsan", kSupportNote);
  return explanation;
}

}  // namespace warpsan::nvcc
