// A C++ source file as tokens that can be replaced and added to. It reads the text as written: macros stay unexpanded,
// and both branches of an #if are there.
#pragma once

#include <cctype>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/common/words.h"

namespace warpsan::nvcc {

class SourceEditor {
 public:
  explicit SourceEditor(std::string_view source) : source_(source) {
    bool in_directive = false;
    for (std::string_view rest = source; !rest.empty();) {
      const std::string_view text = rest.substr(0, token_length(rest));
      in_directive = text == "#" || (in_directive && text != "\n");
      if (!starts_with_any(text, {"//", "/*", " ", "\t", "\r", "\n", "\\"})) tokens_.push_back({text, in_directive});
      rest.remove_prefix(text.size());
    }
  }

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  // A word, a literal or one other character. Empty beyond either end.
  [[nodiscard]] std::string_view operator[](std::size_t i) const { return i < size() ? tokens_[i].text : ""; }
  [[nodiscard]] bool is_word(std::size_t i) const { return i < size() && is_word_character(tokens_[i].text.front()); }
  [[nodiscard]] bool is_in_directive(std::size_t i) const { return i < size() && tokens_[i].in_directive; }

  // The token that starts where a compiler's line and column say.
  [[nodiscard]] std::optional<std::size_t> find(unsigned line, unsigned column) const {
    std::size_t start = 0;
    for (; line > 1; --line) start = std::min(source_.find('\n', start), source_.size()) + 1;
    for (std::size_t i = 0; i < size(); ++i) {
      if (offset(i) == start + column - 1) return i;
    }
    return std::nullopt;
  }

  // The bracket that pairs with the one at `i`, or a position beyond the tokens.
  [[nodiscard]] std::size_t partner(std::size_t i) const {
    constexpr std::string_view kPairs = "()[]{}<>";
    const std::size_t kind = kPairs.find((*this)[i]);
    const std::string_view other = kPairs.substr(kind ^ 1, 1);
    int depth = 0;
    for (std::size_t j = i; j < size(); kind % 2 == 0 ? ++j : --j) {
      if ((*this)[j] == (*this)[i]) ++depth;
      if ((*this)[j] == other && --depth == 0) return j;
    }
    return size();
  }

  // A token keeps the first change made to it. Positions and texts go on describing the original.
  void replace(std::size_t i, std::string text) {
    if (i < size()) changes_.emplace(i, std::move(text));
  }
  void insert_before(std::size_t i, const std::string& text) { replace(i, text + std::string((*this)[i])); }
  void insert_after(std::size_t i, const std::string& text) { replace(i, std::string((*this)[i]) + text); }

  [[nodiscard]] std::string result() const {
    std::string text;
    std::size_t copied = 0;
    for (const auto& [i, replacement] : changes_) {
      text.append(source_.substr(copied, offset(i) - copied)).append(replacement);
      copied = offset(i) + tokens_[i].text.size();
    }
    return text.append(source_.substr(copied));
  }

 private:
  struct Token {
    std::string_view text;
    bool in_directive;
  };

  static bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

  // The length of the word, literal, comment, line splice or single other character that `text` starts with.
  static std::size_t token_length(std::string_view text) {
    const auto through = [text](std::string_view end) {
      const std::size_t at = text.find(end, 2);
      return at == std::string_view::npos ? text.size() : at + end.size();
    };
    if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
    if (starts_with_any(text, {"\\\n", "\\\r\n"})) return text.find('\n') + 1;
    if (text.starts_with("/*")) return through("*/");
    if (text.starts_with("R\"")) return through(")" + std::string(between(text, "\"", "(")) + "\"");
    std::size_t length = 1;
    if (text.front() == '"' || text.front() == '\'') {
      for (; length < text.size() && text[length] != '\n'; length += text[length] == '\\' ? 2 : 1) {
        if (text[length] == text.front()) return length + 1;
      }
      return std::min(length, text.size());
    }
    const bool is_number = std::isdigit(static_cast<unsigned char>(text.front())) != 0;
    while (is_word_character(text.front()) && length < text.size() &&
           (is_word_character(text[length]) || (is_number && text[length] == '\''))) {
      ++length;
    }
    return length;
  }

  [[nodiscard]] std::size_t offset(std::size_t i) const { return tokens_[i].text.data() - source_.data(); }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::map<std::size_t, std::string> changes_;
};

}  // namespace warpsan::nvcc
