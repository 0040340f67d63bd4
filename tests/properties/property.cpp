#include "tests/properties/property.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "emu/support/strings.h"
#include "emu/support/usage_error.h"
#include "tools/common/files.h"

namespace warpsan::properties {

std::string Choices::text_of(std::initializer_list<std::string_view> vocabulary, unsigned most) {
  std::string text;
  for (auto count = up_to(most); count > 0; --count) text += one_of(vocabulary);
  return text;
}

std::string Choices::noise_with(std::initializer_list<std::string_view> vocabulary, unsigned most) {
  std::string text;
  for (auto count = up_to(most); count > 0; --count) {
    text += up_to(7) == 0 ? data_.ConsumeBytesAsString(up_to(3)) : one_of(vocabulary);
  }
  return text;
}

std::string Choices::awkward_word() {
  return one_of({"a", "#", "é", "\\", "'"}) +
         text_of({"b", " ", "\t", "\"", "'", "\\", "#", "$x", "`", "=", ":", "[0]", "漢", "\xE9"}, 6);
}

std::string Choices::quoted(const std::string& word) {
  if (flip()) return quote_for_shell(word);
  // Quoted parts that touch make one word.
  const std::size_t cut = up_to(word.size());
  return cut == 0 ? quote_word(word) : quote_for_shell(word.substr(0, cut)) + quote_word(word.substr(cut));
}

std::string Choices::file_of(const Words& lines) {
  const std::string ending = one_of({"\n", "\r\n", "\r"});
  std::string text = one_of({"", kByteOrderMark});
  for (const std::string& line : lines) {
    text += one_of({"", "  ", "\t"}) + line;
    text += one_of({"", " ", "\t"});
    if (&line != &lines.back() || flip()) text += ending;
  }
  return text;
}

void require(bool holds, std::string_view claim, std::string_view input) {
  if (holds) return;
  std::string shown;
  for (const unsigned char byte : input) {
    shown += byte >= ' ' && byte <= '~' ? std::string(1, static_cast<char>(byte)) : fmt::format("<{:02X}>", byte);
  }
  throw std::logic_error(fmt::format("expected that {}, given: {}", claim, shown));
}

std::optional<std::string> usage_error_of(const std::function<void()>& parse) {
  try {
    parse();
    return std::nullopt;
  } catch (const UsageError& error) {
    return error.what();
  }
}

void require_names_line(const std::string& message, const std::string& file, std::string_view text) {
  bool names_line = false;
  for (std::size_t line = split_lines(text).size(); line > 0; --line) {
    const std::string place = fmt::format("{}:{}: ", file, line);
    names_line = names_line || (contains(message, place) && !message.ends_with(place));
  }
  require(names_line, fmt::format("the error \"{}\" names a line and a cause", message), text);
}

std::string save(const std::string& name, std::string_view content) {
  fs::remove(name);  // some file systems write a file to disk when it is truncated
  std::ofstream(name, std::ios::binary) << content;
  return name;
}

std::vector<Property> start(std::string_view subject) {
  static const TemporaryFolder folder(fs::temp_directory_path());
  fs::current_path(folder.path());
  clearenv();
  if (subject == "nvcc_flags") return nvcc_flags_properties();
  if (subject == "options") return options_properties();
  if (subject == "ptx") return ptx_properties();
  if (subject == "suppressions") return suppressions_properties();
  if (subject == "text") return text_properties();
  throw UsageError("the subject must be nvcc_flags, options, ptx, suppressions or text");
}

}  // namespace warpsan::properties
