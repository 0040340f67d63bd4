#include "tools/common/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "tools/common/process.h"

namespace warpsan {

std::string without_colour(std::string_view text) {
  std::string plain;
  for (std::size_t start = text.find("\033["); start != std::string_view::npos; start = text.find("\033[")) {
    plain += text.substr(0, start);
    const std::size_t end = text.find('m', start);
    text.remove_prefix(end == std::string_view::npos ? text.size() : end + 1);
  }
  return plain += text;
}

void show(std::string_view text) {
  const bool colour = isatty(STDERR_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
  const std::string shown = colour ? std::string(text) : without_colour(text);
  std::fwrite(shown.data(), 1, shown.size(), stderr);
}

std::string error_line(std::string_view place, std::string_view message) {
  return fmt::format("\033[1m{}: \033[1;31merror: \033[0m\033[1m{}\033[0m\n", place, message);
}

std::string note_line(std::string_view place, std::string_view message) {
  return fmt::format("\033[1m{}: \033[1;36mnote: \033[0m{}\n", place, message);
}

}  // namespace warpsan
