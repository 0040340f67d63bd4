// Guesses which text of a source line a debug location stands for. Debug information gives one column and no extent:
// the operator of an assignment or increment, the name of a member, and otherwise the expression's start.
#pragma once

#include <cstddef>
#include <string_view>

namespace warpsan::report {

// Byte offsets into a line.
struct TextRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
};

// The operand that is accessed at `offset`, or the call that is made there.
TextRange expression_at(std::string_view line, std::size_t offset);

// The first use of `name` as a whole word; empty if there is none.
TextRange find_identifier(std::string_view line, std::string_view name);

// The line without its indentation and its trailing comment. Fingerprints hash this, so its rule must not change.
TextRange code_of(std::string_view line);

// The identifier that ends just before `offset`, spaces aside.
std::string_view identifier_before(std::string_view line, std::size_t offset);

}  // namespace warpsan::report
