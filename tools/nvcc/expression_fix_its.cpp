// The fix-its that change expressions.
#include <fmt/core.h>

#include <cctype>

#include "emu/support/strings.h"
#include "tools/nvcc/fixer.h"

namespace warpsan::nvcc {

void Fixer::fix_launch(std::size_t open) {
  for (std::size_t close = open + 3; close < code_.size() && code_[close] != ";"; ++close) {
    if (code_[close] == "{") {
      if (close == open + 3 || code_[close - 1] == ",") code_.insert_before(close, "dim3");
      close = code_.partner(close);
    }
    if (code_[close] == "(") close = code_.partner(close);
    if (!is_triple(close, ">") || code_[close + 3] != "(") continue;
    // The first bracket and the last move up to the middle one, so that no other column changes.
    for (const std::size_t first : {open, close}) {
      code_.replace(first, "");
      code_.replace(first + 1, std::string(3, code_[first].front()));
      code_.replace(first + 2, "");
    }
    return;
  }
}

void Fixer::fix_assembly(std::size_t keyword) {
  std::size_t first = keyword + 1;
  while (is_one_of(code_[first], {"volatile", "__volatile", "__volatile__", "("})) ++first;
  std::size_t end = first;
  while (!is_one_of(code_[end], {"", ":", ")", ";"})) ++end;
  if (code_[end] != ":") return;  // with no operands, a percent sign is plain text

  for (std::size_t i = first; i < end; ++i) {
    std::string text(code_[i]);
    for (std::size_t at = text.find('%'); at < text.size() && at + 2 < text.size(); at = text.find('%', at + 2)) {
      // %0 is an operand, and so is %n0, which has a modifier.
      const bool names_register = std::isalpha(static_cast<unsigned char>(text[at + 1])) != 0 &&
                                  std::isdigit(static_cast<unsigned char>(text[at + 2])) == 0;
      if (names_register) text.insert(at, "%");
    }
    code_.replace(i, text);
  }
}

// nvcc does not look at the assembly of a template that nothing uses. `%8` becomes the name of a register that does not
// exist, so a run that does get there stops. Clang points into the string, at the operand.
void Fixer::disown_operand(const Remark& error) {
  for (Remark start = error; start.column > 0; --start.column) {
    const std::optional<std::size_t> literal = locate(start);
    if (!literal) continue;
    std::string text(code_[*literal]);
    const std::size_t sign = text.rfind('%', error.column - start.column);
    if (sign != std::string::npos) code_.replace(*literal, text.insert(sign, "%"));
    return;
  }
}

// Turns `p + n` into `p + Bytes() + n`, and `p += n` into `p += Bytes() = n`, and `p++` into `stepping(p)++`.
void Fixer::count_bytes(std::size_t sign) {
  if (!is_one_of(code_[sign], {"+", "-"})) return;
  if (code_[sign + 1] == code_[sign]) {
    const bool is_postfix = !code_.is_word(sign + 2) && !is_one_of(code_[sign + 2], {"(", "*"});
    const std::size_t first = is_postfix ? start_of_operand(sign - 1) : sign + 2;
    code_.surround(first, is_postfix ? sign - 1 : end_of_operand(first), fmt::format("{}stepping(", kHelpers), ")");
  } else if (code_[sign + 1] == "=") {
    code_.insert_after(sign + 1, fmt::format(" {}Bytes() =", kHelpers));
  } else {
    code_.insert_before(sign, fmt::format("+ {}Bytes() ", kHelpers));
  }
}

// Clang points at the member's name, at the operator before it, or at the start of the path that leads to it.
void Fixer::name_as_template(std::size_t at) {
  for (std::size_t i = at; code_.is_word(i) || is_one_of(code_[i], {":", ".", "-", ">"}); ++i) {
    if (code_[i] == "operator" && code_[i + 3] == "<") {
      if (is_one_of(code_[i - 1], {":", ".", ">"})) code_.insert_before(i, "template ");
      return;
    }
    if (code_[i + 1] == "[" || code_[i + 1] == "(") {
      i = code_.partner(i + 1);
    } else if (code_[i + 1] == "<") {
      const std::size_t close = code_.partner(i + 1);
      const bool is_member = is_one_of(code_[i - 1], {":", ".", ">"});
      if (is_member && (i == at || code_[close + 1] == "(")) {
        code_.insert_before(i, "template ");
        return;
      }
      i = close;
    }
  }
}

void Fixer::compare_with_null(std::size_t sign) {
  const std::size_t right = code_[sign + 1] == "=" ? sign + 2 : sign + 1;
  for (const std::size_t operand : {right, sign - 1}) {
    if (!is_one_of(code_[operand], {"0", "NULL", R"('\0')"})) continue;
    code_.replace(operand, "(void*)0");
    return;
  }
}

// Turns `(int)p` into `(int)(unsigned long)p`.
void Fixer::widen_cast(std::size_t cast) {
  if (code_[cast] == "(") code_.insert_after(code_.partner(cast), "(unsigned long)");
  if (code_[cast] == "reinterpret_cast" && code_[cast + 1] == "<") {
    code_.replace(cast, "");
    code_.replace(cast + 1, "(");
    code_.replace(code_.partner(cast + 1), ")(unsigned long)");
  }
}

// Turns `this->size` or `tile.size()` into `ClassOf<decltype(this)>::size`, in a constant expression. nvcc does not
// evaluate the object, because the member is static.
void Fixer::name_member_by_class(std::size_t object) {
  const bool is_arrow = code_[object + 1] == "-" && code_[object + 2] == ">";
  if (!code_.is_word(object) || (!is_arrow && code_[object + 1] != ".")) return;
  code_.replace(object, fmt::format("{}ClassOf<decltype({})>", kHelpers, code_[object]));
  code_.replace(object + 1, "::");
  if (is_arrow) code_.replace(object + 2, "");
}

// Clang holds even an unevaluated call to the execution space of the function around it. In a local class it is in
// none, so `decltype(f(x))` becomes an alias in one, ahead of the statement.
void Fixer::move_out_of_function(std::size_t keyword) {
  const std::size_t close = code_.partner(keyword + 1);
  const std::size_t start = start_of_statement(keyword);
  if (code_.is_in_directive(keyword) || start == start_of_outermost(keyword) || close >= code_.size()) return;
  const std::string holder = fmt::format("__warpsan_type_{}", keyword);
  const std::string alias =
      fmt::format(" struct {} {{ using type = {}; }};", holder, code_.on_one_line(keyword, close));
  if (!code_.insert_after(start - 1, alias)) return;
  code_.replace(keyword, fmt::format("{}{}::type", code_[keyword - 1] == "typename" ? "" : "typename ", holder));
  for (std::size_t i = keyword + 1; i <= close; ++i) code_.replace(i, "");
}

}  // namespace warpsan::nvcc
