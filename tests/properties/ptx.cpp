// Properties of the parser of inline PTX.
#include <fmt/core.h>

#include <bit>

#include "emu/compiler/ptx/parser.h"
#include "tests/properties/property.h"

namespace warpsan::properties {
namespace {

using ptx::Operand;
using ptx::Statement;

// NOLINTBEGIN(misc-no-recursion): operands and expressions nest

bool same_operand(const Operand& a, const Operand& b) {
  return a.kind == b.kind && a.name == b.name && a.selector == b.selector && a.value == b.value &&
         a.negated == b.negated && std::ranges::equal(a.elements, b.elements, same_operand);
}

bool same_statement(const Statement& a, const Statement& b) {
  return a.kind == b.kind && a.name == b.name && a.modifiers == b.modifiers &&
         std::ranges::equal(a.operands, b.operands, same_operand) &&
         same_operand(a.guard.value_or(Operand()), b.guard.value_or(Operand()));
}

// Each function makes up a piece of PTX, appends one of its spellings to `text`, and returns what it means.
class PtxWriter {
 public:
  explicit PtxWriter(Choices& choices) : choices_(choices) {}

  Statement statement() {
    switch (choices_.up_to(7)) {
      case 0: put("{"); return {.kind = Statement::Kind::open_scope};
      case 1: put("}"); return {.kind = Statement::Kind::close_scope};
      case 2:
        put("DONE");
        put(":");
        return {.kind = Statement::Kind::label, .name = "DONE"};
      case 3: return registers();
      default: return instruction();
    }
  }

  std::string text;
  std::vector<std::optional<std::int64_t>> constants = {std::nullopt};  // $0 is a register

 private:
  // Any space or comment may stand between tokens.
  std::string put(const std::string& token) {
    text += token + choices_.one_of({"", "", "", " ", "\n\t", "\r\n", " /* ; */", " /*/ , */", " // {;\n"});
    return token;
  }

  Statement registers() {
    Statement declaration = {.kind = Statement::Kind::registers, .name = "reg", .modifiers = {"b32"}};
    put(".reg");
    put(".b32 ");
    const std::uint64_t count = 1 + choices_.up_to(11);
    put(fmt::format("r<{}>", count));
    for (std::uint64_t i = 0; i < count; ++i) declaration.operands.push_back({.name = fmt::format("r{}", i)});
    put(";");
    return declaration;
  }

  Statement instruction() {
    Statement result;
    if (choices_.flip()) {
      put("@");
      result.guard = name();
      put(" ");
    }
    text += result.name = choices_.one_of({"ld", "shfl", "setp", "add"});
    for (auto count = choices_.up_to(3); count > 0; --count) {
      text += "." + result.modifiers.emplace_back(choices_.one_of({"u32", "sync", "shared::cta", "L2::128B"}));
    }
    put(" ");
    for (auto count = choices_.up_to(4); count > 0; --count) {
      result.operands.push_back(operand());
      if (count > 1) put(",");
    }
    put(";");
    return result;
  }

  Operand name() {
    Operand result = {.negated = choices_.up_to(3) == 3};
    if (result.negated) put("!");
    result.name = choices_.one_of({"p", "%r1", "$0", "_", "inf", "%tid"});
    if (result.name == "%tid") result.selector = "x";
    put(result.name == "$0" ? choices_.one_of({"$0", "${0}", "${0:r}"})
                            : result.name + (result.selector.empty() ? "" : ".x"));
    return result;
  }

  Operand operand() {
    Operand result;
    switch (choices_.up_to(4)) {
      case 0:
        put("[");
        result = {.kind = Operand::Kind::address, .name = put("base")};
        if (choices_.flip()) {
          put("+");
          result.value = integer(kProduct, 2);
        }
        put("]");
        return result;
      case 1:
        result.kind = Operand::Kind::vector;
        for (auto count = 1 + choices_.up_to(3); count > 0; --count) {
          put(result.elements.empty() ? "{" : ",");
          result.elements.push_back(scalar());
        }
        put("}");
        return result;
      case 2:
        result = {.kind = Operand::Kind::pair, .elements = {name()}};
        put("|");
        result.elements.push_back(name());
        return result;
      default: return scalar();
    }
  }

  Operand scalar() {
    switch (choices_.up_to(4)) {
      case 0: return name();
      case 1: {
        const std::uint64_t bits = choices_.up_to(UINT32_MAX);
        put(fmt::format("0{}{:08X}", choices_.one_of({"f", "F"}), bits));
        return {.kind = Operand::Kind::float32, .value = bits};
      }
      case 2: {
        const double number = (static_cast<double>(choices_.up_to(UINT32_MAX)) - 1e9) / 7;
        const auto bits = std::bit_cast<std::uint64_t>(number);
        put(choices_.flip() ? fmt::format("0d{:016x}", bits) : fmt::format("{:.17e}", number));
        return {.kind = Operand::Kind::float64, .value = bits};
      }
      default: return {.kind = Operand::Kind::integer, .value = integer(kOr, 3)};
    }
  }

  // C's levels of precedence, loosest first.
  enum Level : std::uint8_t { kOr, kXor, kAnd, kShift, kSum, kProduct, kUnary };

  // An expression whose operators bind at least as tightly as `level`, so that it needs no parentheses there.
  std::uint64_t integer(unsigned level, unsigned depth) {
    if (depth == 0 || choices_.up_to(2) == 0) return number();
    level += choices_.up_to(kUnary - level);
    if (level == kUnary) {
      const std::string sign = put(choices_.one_of({"(", "-", "~"}));
      const std::uint64_t inner = integer(sign == "(" ? kOr : kUnary, depth - 1);
      if (sign != "(") return sign == "-" ? -inner : ~inner;
      put(")");
      return inner;
    }
    const std::uint64_t left = integer(level, depth - 1);
    if (level == kShift) {
      const std::uint64_t bits = choices_.up_to(63);
      put(fmt::format("<< {}", bits));
      return left << bits;
    }
    const char sign = put(level == kSum ? choices_.one_of({"+", "-"}) : std::string(1, "|^&  *"[level])).front();
    const std::uint64_t right = integer(level + 1, depth - 1);
    switch (sign) {
      case '|': return left | right;
      case '^': return left ^ right;
      case '&': return left & right;
      case '+': return left + right;
      case '-': return left - right;
      default: return left * right;
    }
  }

  // A literal in any base, or an immediate operand of the asm statement.
  std::uint64_t number() {
    const std::uint64_t value = choices_.up_to(choices_.flip() ? UINT64_MAX : 20);
    const std::string form = choices_.one_of({"{}", "{}U", "0x{:x}", "0X{:X}", "0{:o}", "0b{:b}", "${1}"});
    put(fmt::format(fmt::runtime(form), value, constants.size()));
    constants.emplace_back(static_cast<std::int64_t>(value));
    return value;
  }

  Choices& choices_;
};

// NOLINTEND(misc-no-recursion)

void written_statements_read_back(Choices& choices) {
  PtxWriter writer(choices);
  std::vector<Statement> expected(choices.up_to(4));
  for (Statement& statement : expected) statement = writer.statement();
  require(std::ranges::equal(ptx::parse(writer.text, writer.constants), expected, same_statement),
          "spacing, comments and the spelling of numbers do not change the statements", writer.text);
}

// The parser never throws: a statement that it cannot read is reported only if a kernel reaches it.
void any_text_gives_statements_or_reasons(Choices& choices) {
  const std::string text = choices.noise_with(
      {"add ", ".reg ", ".pragma", ".u32", " ",  "a",  "@", "!",  ",",  ";", ":",     "{",
       "}",    "[",     "]",       "(",    ")",  "<",  ">", "<<", ">>", "|", "-",     "/",
       "*",    "$",     "$$",      "${",   "$0", "$1", "0", "0x", "0f", "1", "1e999", "99999999999999999999"},
      24);
  for (const Statement& statement : ptx::parse(text, {INT64_MIN, -1})) {
    const bool is_scope =
        statement.kind == Statement::Kind::open_scope || statement.kind == Statement::Kind::close_scope;
    require(is_scope || !statement.name.empty(), "a statement has a name, or a reason why it is malformed", text);
  }
}

}  // namespace

std::vector<Property> ptx_properties() { return {written_statements_read_back, any_text_gives_statements_or_reasons}; }

}  // namespace warpsan::properties
