// Command lines as lists of words, and small searches in the text that other programs print.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace warpsan {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

inline bool starts_with_any(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [word](std::string_view prefix) { return word.starts_with(prefix); });
}

// The non-empty pieces between any of `separators`.
Words split_at_any(std::string_view text, std::string_view separators);

// What lies between the first `open` and the next `close`; empty if either is missing.
std::string_view between(std::string_view text, std::string_view open, std::string_view close);

// `word` in a form that a POSIX shell reads back unchanged.
std::string quote_for_shell(std::string_view word);
std::string join_for_shell(const Words& words);

}  // namespace warpsan
