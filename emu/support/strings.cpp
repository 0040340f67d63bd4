#include "emu/support/strings.h"

#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>
#include <clocale>
#include <locale>

#include "emu/support/usage_error.h"

namespace warpsan {
namespace {

constexpr std::string_view kSpaces = " \t\r\n\f\v";

// The length of the white space that `text` starts with, or 0. Options pasted from a web page bring no-break spaces.
std::size_t space_length(std::string_view text, WordSyntax syntax) {
  if (syntax == WordSyntax::options && text.starts_with(kNoBreakSpace)) return kNoBreakSpace.size();
  return !text.empty() && kSpaces.find(text.front()) != std::string_view::npos ? 1 : 0;
}

// Whether an unquoted word ends where `text` starts. A no-break space inside a word is part of it, as in a file's name.
bool ends_word(std::string_view text, WordSyntax syntax) {
  const std::size_t length = space_length(text, syntax);
  if (length != kNoBreakSpace.size()) return length != 0;
  text.remove_prefix(length);
  return text.empty() || text.front() == '#' || space_length(text, syntax) != 0;
}

// Whether a backslash makes `next` plain text. `quote` is the quote that is open, or 0.
bool is_escaped(char next, char quote, WordSyntax syntax) {
  if (quote == '\'') return false;
  if (syntax == WordSyntax::options) return std::string_view(" \"'\\").find(next) != std::string_view::npos;
  return quote == 0 || std::string_view("\"\\$`").find(next) != std::string_view::npos;
}

// The length of the backslash and line ending that `text` starts with, or 0.
std::size_t line_continuation(std::string_view text, WordSyntax syntax) {
  if (syntax != WordSyntax::shell) return 0;
  if (text.starts_with("\\\r\n")) return 3;
  return text.starts_with("\\\n") ? 2 : 0;
}

// Takes one word from the front of `text`, which starts with no space.
std::string take_word(std::string_view& text, WordSyntax syntax) {
  std::string word;
  char quote = 0;
  while (!text.empty() && (quote != 0 || !ends_word(text, syntax))) {
    const char next = text.front();
    std::size_t used = 1;
    if (quote != '\'' && line_continuation(text, syntax) != 0) {
      used = line_continuation(text, syntax);
    } else if (next == '\\' && text.size() > 1 && is_escaped(text[1], quote, syntax)) {
      word += text[1];
      used = 2;
    } else if (quote == 0 && (next == '"' || next == '\'')) {
      quote = next;
    } else if (quote != 0 && next == quote) {
      quote = 0;
    } else {
      word += next;
    }
    text.remove_prefix(used);
  }
  // No path or argument can hold one, and it would cut short any message that quoted the word.
  if (word.find('\0') != std::string::npos) throw UsageError("found a zero byte; the text must be UTF-8, not UTF-16");
  if (quote != 0 && syntax == WordSyntax::options)
    throw UsageError(std::string("a quote (") + quote + ") is never closed");
  return word;
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

std::string_view trim(std::string_view text) {
  while (const std::size_t length = space_length(text, WordSyntax::options)) text.remove_prefix(length);
  while (text.ends_with(kNoBreakSpace) || (!text.empty() && kSpaces.find(text.back()) != std::string_view::npos))
    text.remove_suffix(text.ends_with(kNoBreakSpace) ? kNoBreakSpace.size() : 1);
  return text;
}

std::string lower_case(std::string_view text) {
  return boost::to_lower_copy(std::string(text), std::locale::classic());
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  text = without_byte_order_mark(text);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(std::min<std::size_t>(text.starts_with("\r\n") ? 2 : 1, text.size()));
  }
  return lines;
}

std::vector<std::string> split_words(std::string_view text, WordSyntax syntax) {
  std::vector<std::string> words;
  while (!text.empty()) {
    if (const std::size_t space = space_length(text, syntax); space != 0) {
      text.remove_prefix(space);
    } else if (const std::size_t length = line_continuation(text, syntax); length != 0) {
      text.remove_prefix(length);
    } else if (text.front() == '#' && syntax == WordSyntax::options) {
      text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
    } else {
      words.push_back(take_word(text, syntax));
    }
  }
  return words;
}

std::string quote_word(std::string_view word) {
  const bool is_plain = word.find_first_of(" \t\r\n\f\v\"'\\#") == std::string_view::npos &&
                        word.find(kNoBreakSpace) == std::string_view::npos;
  if (is_plain && !word.empty()) return std::string(word);
  std::string quoted = "\"";
  for (const char next : word) {
    if (next == '"' || next == '\\') quoted += '\\';
    quoted += next;
  }
  return quoted + '"';
}

bool matches_pattern(std::string_view pattern, std::string_view text) {
  std::string escaped;
  for (const char next : pattern) {
    if (next == '[' || next == '\\') escaped += '\\';
    escaped += next;
  }
  // fnmatch() follows the thread's locale, and a rule must not depend on the one that the checked program chose.
  static auto* const bytewise = newlocale(LC_ALL_MASK, "C", nullptr);
  auto* const previous = uselocale(bytewise);
  const bool matches = fnmatch(escaped.c_str(), std::string(text).c_str(), 0) == 0;
  uselocale(previous);
  return matches;
}

bool matches_kernel(std::string_view pattern, std::string_view name) {
  const std::string_view qualified = name.substr(0, name.find('<'));
  const std::size_t scope = qualified.rfind("::");
  const std::size_t start = scope == std::string_view::npos ? 0 : scope + 2;
  return matches_pattern(pattern, name) || matches_pattern(pattern, qualified) ||
         matches_pattern(pattern, name.substr(start)) || matches_pattern(pattern, qualified.substr(start));
}

bool matches_path(std::string_view pattern, std::string_view path) {
  return matches_pattern(pattern, path) || matches_pattern("*/" + std::string(pattern), path);
}

std::string unqualified_function_name(std::string_view signature) {
  // Brackets of every kind go, with all that is in them. What is left is like "void ns::Grid::launch const".
  std::string outline;
  int depth = 0;
  for (std::size_t i = 0; i < signature.size(); ++i) {
    const char next = signature[i];
    if (depth == 0 && (outline == "operator" || outline.ends_with(":operator") || outline.ends_with(" operator")) &&
        std::isalnum(static_cast<unsigned char>(next)) == 0 && next != '_') {
      return "operator" + std::string(signature.substr(i, next == '(' ? 2 : signature.find('(', i) - i));
    }
    if (next == '<' || next == '(' || next == '{' || next == '[') {
      ++depth;
    } else if (next == '>' || next == ')' || next == '}' || next == ']') {
      --depth;
    } else if (depth == 0) {
      outline += next;
    }
  }
  while (outline.ends_with(" const") || outline.ends_with(" &") || outline.ends_with(" &&") || outline.ends_with(' '))
    outline.erase(outline.rfind(' '));
  return outline.substr(outline.find_last_of(": ") + 1);
}

std::string without_numbers(std::string text) {
  std::erase_if(text, [](char next) { return (next >= '0' && next <= '9') || next == ','; });
  return text;
}

std::string grouped(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string counted(std::uint64_t number, std::string_view singular, std::string_view plural) {
  std::string text = grouped(number) + ' ';
  if (number == 1) return text.append(singular);
  return plural.empty() ? text.append(singular).append("s") : text.append(plural);
}

std::string listed(const std::vector<std::string>& items) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

}  // namespace warpsan
