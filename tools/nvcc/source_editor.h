// A C++ source file as tokens that can be replaced and added to. It reads the text as written: macros stay unexpanded,
// and both branches of an #if are there.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emu/support/lexer.h"
#include "emu/support/strings.h"

namespace warpsan::nvcc {

class SourceEditor {
 public:
  explicit SourceEditor(std::string_view source) : source_(source) {
    bool in_directive = false;
    for (const SourceToken& token : lex_cxx(source)) {
      if (token.starts_line) in_directive = token.text == "#";
      tokens_.push_back({token.text, token.is_word, in_directive});
    }
  }

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  // A word, a literal or one other character. Empty beyond either end.
  [[nodiscard]] std::string_view operator[](std::size_t i) const { return i < size() ? tokens_[i].text : ""; }
  [[nodiscard]] bool is_word(std::size_t i) const { return i < size() && tokens_[i].is_word; }
  [[nodiscard]] bool is_in_directive(std::size_t i) const { return i < size() && tokens_[i].in_directive; }

  // The token that starts where a compiler's line and column say.
  [[nodiscard]] std::optional<std::size_t> find(unsigned line, unsigned column) const {
    const std::vector<std::string_view> lines = split_lines(source_);
    if (line == 0 || line > lines.size()) return std::nullopt;
    // The first line's columns count a byte-order mark.
    const std::size_t start = line == 1 ? 0 : lines[line - 1].data() - source_.data();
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
    bool is_word;
    bool in_directive;
  };

  [[nodiscard]] std::size_t offset(std::size_t i) const { return tokens_[i].text.data() - source_.data(); }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::map<std::size_t, std::string> changes_;
};

}  // namespace warpsan::nvcc
