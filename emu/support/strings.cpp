#include "emu/support/strings.h"

#include <algorithm>
#include <optional>

#include "emu/support/usage_error.h"

namespace warpsan {
namespace {

constexpr std::string_view kSpaces = " \t\r\n\f\v";
constexpr std::string_view kEscapable = " \"'\\";

// Takes one word from the front of `text`, which starts with no space.
std::string take_word(std::string_view& text) {
  std::string word;
  char quote = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char next = text.front();
    if (next == '\\' && quote != '\'' && text.size() > 1 && kEscapable.find(text[1]) != std::string_view::npos) {
      text.remove_prefix(1);
      word += text.front();
    } else if (quote == 0 && (next == '"' || next == '\'')) {
      quote = next;
    } else if (quote != 0 && next == quote) {
      quote = 0;
    } else if (quote == 0 && kSpaces.find(next) != std::string_view::npos) {
      break;
    } else {
      word += next;
    }
  }
  if (quote != 0) throw UsageError(std::string("a quote (") + quote + ") is never closed");
  return word;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kSpaces);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpaces) - first + 1);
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
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end);
    text.remove_prefix(std::min<std::size_t>(text.starts_with("\r\n") ? 2 : 1, text.size()));
  }
  return lines;
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  for (text = trim(text); !text.empty(); text = trim(text)) {
    if (text.front() == '#') {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else {
      words.push_back(take_word(text));
    }
  }
  return words;
}

std::string quote_word(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\r\n\f\v\"'\\#") == std::string_view::npos) return std::string(word);
  std::string quoted = "\"";
  for (const char next : word) {
    if (next == '"' || next == '\\') quoted += '\\';
    quoted += next;
  }
  return quoted + '"';
}

bool matches_pattern(std::string_view pattern, std::string_view text) {
  // Only the latest star ever needs to take more text, so no pattern is exponential.
  std::optional<std::size_t> after_star;
  std::size_t star_end = 0;
  std::size_t at = 0;
  for (std::size_t read = 0; read < text.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      star_end = read;
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == text[read])) {
      ++at;
      ++read;
    } else if (after_star) {
      at = *after_star;
      read = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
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
