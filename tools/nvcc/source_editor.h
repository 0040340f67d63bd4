// A C++ source file as tokens that can be replaced and added to. It reads the text as written: macros stay unexpanded,
// and both branches of an #if are there.
#pragma once

#include <algorithm>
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
      tokens_.push_back({token.text, token.is_word, in_directive, token.starts_line});
    }
  }

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  // A word, a literal or one other character. Empty beyond either end.
  [[nodiscard]] std::string_view operator[](std::size_t i) const { return i < size() ? tokens_[i].text : ""; }
  [[nodiscard]] bool is_word(std::size_t i) const { return i < size() && tokens_[i].is_word; }
  [[nodiscard]] bool is_in_directive(std::size_t i) const { return i < size() && tokens_[i].in_directive; }
  [[nodiscard]] bool starts_line(std::size_t i) const { return i < size() && tokens_[i].starts_line; }

  // The tokens from `first` to `last`, with a space wherever the source has anything between two.
  [[nodiscard]] std::string on_one_line(std::size_t first, std::size_t last) const {
    std::string text(tokens_[first].text);
    for (std::size_t i = first + 1; i <= last; ++i)
      text.append(offset(i) == offset(i - 1) + tokens_[i - 1].text.size() ? "" : " ").append(tokens_[i].text);
    return text;
  }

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

  // A token keeps the first change made to it, and these return whether this was that. Positions and texts go on
  // describing the original.
  bool replace(std::size_t i, std::string text) { return i < size() && changes_.emplace(i, std::move(text)).second; }
  bool insert_before(std::size_t i, const std::string& text) { return replace(i, text + std::string((*this)[i])); }
  bool insert_after(std::size_t i, const std::string& text) { return replace(i, std::string((*this)[i]) + text); }
  void surround(std::size_t first, std::size_t last, const std::string& open, const std::string& close) {
    if (first == last) {
      replace(first, open + std::string((*this)[first]) + close);
    } else if (!changes_.contains(last) && insert_before(first, open)) {
      insert_after(last, close);
    }
  }
  // Overrides any earlier change. A token may span lines, and those stay.
  void erase(std::size_t i) { changes_[i] = std::string(std::ranges::count(tokens_[i].text, '\n'), '\n'); }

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
    bool starts_line;
  };

  [[nodiscard]] std::size_t offset(std::size_t i) const { return tokens_[i].text.data() - source_.data(); }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::map<std::size_t, std::string> changes_;
};

}  // namespace warpsan::nvcc
