#include "emu/support/lexer.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>
#include <string>
#include <utility>

namespace warpsan {

std::vector<SourceToken> lex_cxx(std::string_view source) {
  // Clang's tokens include any backslash-newline that stands before or inside them.
  constexpr std::string_view kLineSplice = "\\ \t\r\n";
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.CPlusPlus17 = 1;
  language.LineComment = language.RawStringLiterals = 1;

  const std::string terminated(source);  // the lexer needs a zero byte after the text
  const char* const begin = terminated.c_str();
  clang::Lexer lexer(clang::SourceLocation(), language, begin, begin, begin + terminated.size());

  std::vector<SourceToken> tokens;
  clang::Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    std::string_view text = source.substr(lexer.getCurrentBufferOffset() - token.getLength(), token.getLength());
    const bool is_word = token.isOneOf(clang::tok::raw_identifier, clang::tok::numeric_constant);
    const bool is_operator = clang::tok::getPunctuatorSpelling(token.getKind()) != nullptr;
    for (bool starts_line = token.isAtStartOfLine(); !text.empty();) {
      if (token.needsCleaning()) text.remove_prefix(std::min(text.find_first_not_of(kLineSplice), text.size() - 1));
      const std::string_view piece = is_operator ? text.substr(0, 1) : text;
      tokens.push_back({piece, is_word, std::exchange(starts_line, false)});
      text.remove_prefix(piece.size());
    }
  }
  return tokens;
}

}  // namespace warpsan
