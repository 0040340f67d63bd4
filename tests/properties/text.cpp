// Properties of the text helpers under the other parsers: words, patterns, decoding and the C++ lexer.
#include "detectors/report/expression.h"
#include "emu/support/lexer.h"
#include "emu/support/strings.h"
#include "emu/support/unicode.h"
#include "tests/properties/property.h"

namespace warpsan::properties {
namespace {

void quoted_words_read_back(Choices& choices) {
  Words words(choices.up_to(4));
  std::string line;
  for (std::string& word : words) {
    word = choices.noise_with({"a", " ", "\n", "\r\n", "\"", "'", "\\", "#", "$", "`", "\u00A0"}, 8);
    std::erase(word, '\0');
    line += choices.quoted(word);
    line += choices.one_of({" ", "\t ", "\n", "\r\n"});
  }
  require(split_words(line, WordSyntax::options) == words, "quoted options read back", line);
  require(split_words(line, WordSyntax::shell) == words, "quoted arguments read back", line);
}

// The definition of a pattern, as docs/reports.md gives it.
bool matches_slowly(std::string_view pattern, std::string_view text) {  // NOLINT(misc-no-recursion)
  if (pattern.empty()) return text.empty();
  if (pattern[0] == '*' && matches_slowly(pattern.substr(1), text)) return true;
  if (text.empty()) return false;
  if (pattern[0] == '*') return matches_slowly(pattern, text.substr(1));
  return (pattern[0] == '?' || pattern[0] == text[0]) && matches_slowly(pattern.substr(1), text.substr(1));
}

void only_stars_and_question_marks_are_special(Choices& choices) {
  std::string pattern;
  std::string text;
  for (auto count = choices.up_to(6); count > 0; --count) {
    const std::string piece = choices.one_of({"a", "/", ".", "[a]", "[!a]", "[", "]", "\\", "+(a)", "é", "\xE9"});
    text += piece;
    pattern += choices.one_of({piece, piece, piece, piece, "*", "?", "a"});
  }
  require(matches_pattern(pattern, text) == matches_slowly(pattern, text), "the pattern follows its definition",
          pattern + " against " + text);
}

void each_invalid_byte_becomes_one_replacement(Choices& choices) {
  std::string bytes;
  std::u32string expected;
  for (auto count = choices.up_to(6); count > 0; --count) {
    // Latin-1, a stray continuation, a cut sequence, an overlong form, a surrogate, and a value beyond Unicode.
    const std::string invalid = choices.one_of(
        {"", "\xE9", "\xE9\xBB", "\x80", "\xFF", "\xF0\x9F\x98", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80"});
    const auto point =
        static_cast<char32_t>(choices.flip() ? choices.up_to(0xD7FF) : 0x10FFFF - choices.up_to(0xFFFFF));
    const std::u32string valid(count == 1 && choices.flip() ? 0 : 1, point);
    bytes += invalid + encode(valid);
    expected += std::u32string(invalid.size(), kReplacementCharacter) + valid;
  }
  require(decode(bytes) == expected, "valid text is kept, and each other byte is replaced", bytes);
}

void tokens_and_expressions_lie_within_the_text(Choices& choices) {
  const std::string text =
      choices.noise_with({"a",   "1'0", " ", "\n", "\\\n", "\\", "\"", "'", "R\"(", ")\"", "//", "/*", "*/",
                          "<<<", ">>>", "<", ">",  "(",    ")",  "[",  "]", "->",   "::",  "=",  "++"},
                         16);
  std::string_view rest = text;
  for (const SourceToken& token : lex_cxx(text)) {
    require(!token.text.empty() && token.text.begin() >= rest.begin() && token.text.end() <= rest.end(),
            "tokens come in order and do not overlap", text);
    rest = {token.text.end(), rest.end()};
  }
  const report::TextRange range = report::expression_at(text, choices.up_to(text.size() + 1));
  require(range.begin <= range.end && range.end <= text.size(), "an expression lies within its line", text);
}

}  // namespace

std::vector<Property> text_properties() {
  return {quoted_words_read_back, only_stars_and_question_marks_are_special, each_invalid_byte_becomes_one_replacement,
          tokens_and_expressions_lie_within_the_text};
}

}  // namespace warpsan::properties
