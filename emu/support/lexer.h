// C++ source text as tokens, from clang's lexer in its raw mode: macros stay unexpanded, and both branches of an #if
// are there. Comments are left out.
#pragma once

#include <string_view>
#include <vector>

namespace warpsan {

struct SourceToken {
  // A view into the text that was lexed. Each character of an operator is a token of its own, because only a parser
  // can tell whether ">>" is a shift or closes two templates.
  std::string_view text;
  bool is_word = false;      // an identifier, a keyword or a number
  bool starts_line = false;  // lines that a backslash joins count as one
};

// Takes any bytes. A literal that is never closed is one token, to the end of its line.
std::vector<SourceToken> lex_cxx(std::string_view source);

}  // namespace warpsan
