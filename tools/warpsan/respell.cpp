#include "tools/warpsan/respell.h"

#include <cctype>
#include <string_view>
#include <vector>

#include "tools/warpsan/text.h"

namespace warpsan::driver {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// The length of the word, literal, comment or single other character that `text` starts with.
std::size_t token_length(std::string_view text) {
  const auto through = [text](std::string_view end, std::size_t from) {
    const std::size_t at = text.find(end, from);
    return at == kNone ? text.size() : at + end.size();
  };
  if (text.starts_with("//")) return through("\n", 2);
  if (text.starts_with("/*")) return through("*/", 2);
  if (text.starts_with("R\"")) return through(")" + std::string(between(text, "\"", "(")) + "\"", 2);
  std::size_t length = 1;
  if (text.front() == '"' || text.front() == '\'') {
    while (length < text.size() && text[length] != text.front() && text[length] != '\n') {
      length += text[length] == '\\' ? 2 : 1;
    }
    return std::min(length + 1, text.size());
  }
  const bool is_number = std::isdigit(static_cast<unsigned char>(text.front())) != 0;
  while (is_word_character(text.front()) && length < text.size() &&
         (is_word_character(text[length]) || (is_number && text[length] == '\''))) {
    ++length;
  }
  return length;
}

// Without white space and comments.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, token_length(text));
    if (!starts_with_any(token, {"//", "/*", " ", "\t", "\r", "\n", "\\"})) tokens.push_back(token);
    text.remove_prefix(token.size());
  }
  return tokens;
}

class Respeller {
 public:
  explicit Respeller(std::string source) : source_(std::move(source)), tokens_(tokens_of(source_)) {}

  std::string run() {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (is_triple(i, "<") && (i == 0 || token(i - 1) != "operator")) mend_launch(i);
      if (is_one_of(token(i), {"asm", "__asm", "__asm__"})) mend_assembly(i);
    }
    return result_ + source_.substr(copied_);
  }

 private:
  [[nodiscard]] std::string_view token(std::size_t i) const { return i < tokens_.size() ? tokens_[i] : ""; }
  [[nodiscard]] std::size_t offset(std::size_t i) const { return tokens_[i].data() - source_.data(); }
  [[nodiscard]] bool is_triple(std::size_t i, std::string_view bracket) const {
    return token(i) == bracket && token(i + 1) == bracket && token(i + 2) == bracket;
  }

  void replace(std::size_t start, std::size_t length, std::string_view text) {
    if (start < copied_) return;
    result_ += source_.substr(copied_, start - copied_);
    result_ += text;
    copied_ = start + length;
  }

  // Moves the first bracket and the last up to the middle one, so that no other column changes.
  void join_triple(std::size_t i) {
    replace(offset(i), 1, "");
    replace(offset(i + 1), 1, std::string(3, token(i).front()));
    replace(offset(i + 2), 1, "");
  }

  void mend_launch(std::size_t open) {
    for (std::size_t close = open + 3; close < tokens_.size() && token(close) != ";"; ++close) {
      if (!is_triple(close, ">") || token(close + 3) != "(") continue;
      join_triple(open);
      join_triple(close);
      return;
    }
  }

  void mend_assembly(std::size_t keyword) {
    std::size_t first = keyword + 1;
    while (is_one_of(token(first), {"volatile", "__volatile", "__volatile__", "("})) ++first;
    std::size_t end = first;
    while (!is_one_of(token(end), {"", ":", ")", ";"})) ++end;
    if (token(end) != ":") return;  // with no operands, a percent sign is plain text

    for (std::size_t i = first; i < end; ++i) {
      const std::string_view text = token(i);
      for (std::size_t at = text.find('%'); at != kNone && at + 2 < text.size(); at = text.find('%', at + 2)) {
        // %0 is an operand, and so is %n0, which has a modifier.
        const bool names_register = std::isalpha(static_cast<unsigned char>(text[at + 1])) != 0 &&
                                    std::isdigit(static_cast<unsigned char>(text[at + 2])) == 0;
        if (names_register) replace(offset(i) + at, 1, "%%");
      }
    }
  }

  const std::string source_;
  const std::vector<std::string_view> tokens_;
  std::string result_;
  std::size_t copied_ = 0;
};

}  // namespace

std::string respell_for_clang(std::string source) { return Respeller(std::move(source)).run(); }

}  // namespace warpsan::driver
