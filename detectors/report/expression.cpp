#include "detectors/report/expression.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "emu/support/lexer.h"

namespace warpsan::report {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool is_word(char next) {
  const auto byte = static_cast<unsigned char>(next);
  return byte >= 0x80 || std::isalnum(byte) != 0 || next == '_';
}

bool is_one_of(char next, std::string_view set) { return set.find(next) != kNowhere; }

// Finds where the expression at the front of some text ends. Functions take the index of a token, and return the index
// after what they skip.
class ExpressionEnd {
 public:
  explicit ExpressionEnd(std::string_view text) : text_(text), tokens_(lex_cxx(text)) {}

  // In bytes: any prefix operators, and then one operand. A space outside brackets ends it.
  [[nodiscard]] std::size_t length() const {
    std::size_t at = 0;
    while (touches_previous(at) && is_one_of(sign(at), "*&+-!~")) ++at;
    while (touches_previous(at) && operand_part(at) != at) at = operand_part(at);
    return end_before(at);
  }

 private:
  [[nodiscard]] std::size_t offset(std::size_t at) const { return tokens_[at].text.data() - text_.data(); }
  [[nodiscard]] std::size_t end_before(std::size_t at) const {
    return at == 0 ? 0 : offset(at - 1) + tokens_[at - 1].text.size();
  }
  [[nodiscard]] bool touches_previous(std::size_t at) const {
    return at < tokens_.size() && offset(at) == end_before(at);
  }
  [[nodiscard]] char sign(std::size_t at) const { return tokens_[at].text.front(); }
  [[nodiscard]] bool has(std::size_t at, std::string_view signs) const {
    return text_.substr(offset(at)).starts_with(signs);
  }

  [[nodiscard]] std::size_t operand_part(std::size_t at) const {
    if (tokens_[at].is_word || sign(at) == '.') return at + 1;
    if (is_one_of(sign(at), "([")) return group(at);
    if (has(at, "::") || has(at, "->")) return at + 2;
    if (has(at, "<<<")) return launch_configuration(at);
    return sign(at) == '<' ? template_arguments(at) : at;
  }

  // A group that goes on in the next line ends with this one.
  [[nodiscard]] std::size_t group(std::size_t at) const {
    for (int depth = 0; at < tokens_.size(); ++at) {
      if (is_one_of(sign(at), "([{")) ++depth;
      if (is_one_of(sign(at), ")]}") && --depth == 0) return at + 1;
    }
    return at;
  }

  [[nodiscard]] std::size_t launch_configuration(std::size_t at) const {
    while (at < tokens_.size() && !has(at, ">>>")) ++at;
    return std::min(at + 3, tokens_.size());
  }

  // Tells "f<int>(x)" from "a<b" by what follows the closing bracket. Returns `at` for the latter.
  [[nodiscard]] std::size_t template_arguments(std::size_t at) const {
    int depth = 0;
    for (std::size_t next = at; next + 1 < tokens_.size() && !is_one_of(sign(next), ";|?") && !has(next, "&&");
         ++next) {
      if (sign(next) == '<') ++depth;
      if (sign(next) == '>' && --depth == 0) return is_one_of(text_[offset(next) + 1], "(<:{ ") ? next + 1 : at;
    }
    return at;
  }

  std::string_view text_;
  std::vector<SourceToken> tokens_;
};

// Finds where an expression starts, by walking back from its debug location. Functions take a byte offset, and return
// the one on the far side of what they skip.
//
// This works on bytes and not on tokens, for two reasons. A line may begin inside a comment or a raw string, so the
// text before a location cannot be lexed by itself. And the start is hashed into fingerprints, which must not change
// with clang's version: any change in the results here makes users' baselines miss.
class Line {
 public:
  explicit Line(std::string_view text) : text_(text.substr(0, code_of(text).end)) {}

  [[nodiscard]] TextRange expression(std::size_t at) const {
    if (at >= text_.size()) return {};
    if (is_assignment(at) || (is_increment(at) && ends_operand(spaces_back(at)))) {
      const std::size_t end = spaces_back(at);
      const std::size_t begin = operand_back(end);
      if (begin < end) return {is_increment(at) ? begin : stars_back(begin), end};
    }
    const std::size_t end = at + std::max<std::size_t>(ExpressionEnd(text_.substr(at)).length(), 1);
    if (has(at, "<<<")) return {operand_back(spaces_back(at)), end};
    return {is_word(text_[at]) ? qualifiers_back(at) : at, end};
  }

  [[nodiscard]] std::size_t spaces_back(std::size_t at) const {
    while (is_one_of(before(at), " \t")) --at;
    return at;
  }

  [[nodiscard]] std::size_t word_back(std::size_t at) const {
    while (is_word(before(at))) --at;
    return at;
  }

 private:
  [[nodiscard]] char get(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }
  [[nodiscard]] char before(std::size_t at) const { return get(at - 1); }
  [[nodiscard]] bool has(std::size_t at, std::string_view token) const {
    return at <= text_.size() && text_.substr(at).starts_with(token);
  }
  [[nodiscard]] bool is_increment(std::size_t at) const { return has(at, "++") || has(at, "--"); }

  [[nodiscard]] bool is_assignment(std::size_t at) const {
    if (get(at) == '=') return get(at + 1) != '=';
    return (is_one_of(get(at), "+-*/%&|^") && get(at + 1) == '=') || has(at, "<<=") || has(at, ">>=");
  }

  // In "if (x) ++y" and "else ++y", what stands before the operator is no operand.
  [[nodiscard]] bool ends_operand(std::size_t at) const {
    constexpr auto kKeywords = std::to_array<std::string_view>({"if", "for", "while", "else", "do", "return"});
    const std::size_t word_end = before(at) == ')' ? spaces_back(group_back(at)) : at;
    const std::size_t word = word_back(word_end);
    if (std::ranges::find(kKeywords, text_.substr(word, word_end - word)) != kKeywords.end()) return false;
    return is_word(before(at)) || is_one_of(before(at), ")]");
  }

  [[nodiscard]] std::size_t group_back(std::size_t at) const {
    int depth = 0;
    for (; at > 0; --at) {
      if (is_one_of(before(at), ")]")) ++depth;
      if (is_one_of(before(at), "([") && --depth == 0) return at - 1;
    }
    return at;
  }

  [[nodiscard]] std::size_t template_arguments_back(std::size_t at) const {
    int depth = 0;
    for (std::size_t next = at; next > 0; --next) {
      if (before(next) == '>') ++depth;
      if (before(next) == '<' && --depth == 0) return is_word(before(next - 1)) ? next - 1 : at;
    }
    return at;
  }

  [[nodiscard]] std::size_t operand_part_back(std::size_t at) const {
    if (is_word(before(at))) return word_back(at);
    if (is_one_of(before(at), ")]")) return ends_operand(at) ? group_back(at) : at;
    if (has(at - 2, "::") || has(at - 2, "->")) return at - 2;
    if (before(at) == '.') return at - 1;
    return before(at) == '>' && is_one_of(get(at), "(<:") ? template_arguments_back(at) : at;
  }

  [[nodiscard]] std::size_t operand_back(std::size_t at) const {
    for (std::size_t next = operand_part_back(at); next != at; next = operand_part_back(at)) at = next;
    return at;
  }

  [[nodiscard]] std::size_t qualifiers_back(std::size_t at) const {
    return before(at) == '.' || has(at - 2, "->") || has(at - 2, "::") ? operand_back(at) : at;
  }

  // The stars of "*p = 1" belong to the operand, and those of "int* p = q" do not.
  [[nodiscard]] std::size_t stars_back(std::size_t at) const {
    std::size_t first = at;
    while (before(first) == '*') --first;
    return ends_operand(spaces_back(first)) ? at : first;
  }

  std::string_view text_;
};

}  // namespace

TextRange expression_at(std::string_view line, std::size_t offset) { return Line(line).expression(offset); }

TextRange find_identifier(std::string_view line, std::string_view name) {
  if (name.empty()) return {};
  for (std::size_t begin = line.find(name); begin != kNowhere; begin = line.find(name, begin + 1)) {
    const std::size_t end = begin + name.size();
    if ((begin == 0 || !is_word(line[begin - 1])) && (end == line.size() || !is_word(line[end]))) return {begin, end};
  }
  return {};
}

TextRange code_of(std::string_view line) {
  bool quoted = false;
  std::size_t end = 0;
  for (; end < line.size() && (quoted || !line.substr(end).starts_with("//")); ++end) {
    if (line[end] == '"' && (end == 0 || !is_one_of(line[end - 1], "\\'"))) quoted = !quoted;
  }
  end = line.substr(0, end).find_last_not_of(" \t") + 1;
  return {std::min(line.find_first_not_of(" \t"), end), end};
}

std::string_view identifier_before(std::string_view line, std::size_t offset) {
  const Line scanner(line);
  const std::size_t end = scanner.spaces_back(offset);
  const std::size_t begin = scanner.word_back(end);
  return line.substr(begin, end - begin);
}

}  // namespace warpsan::report
