#include "emu/compiler/ptx/parser.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>

namespace warpsan::ptx {
namespace {

constexpr std::uint64_t kMaxRegistersInArray = 4096;
constexpr int kMaxNesting = 64;

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }
bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }
bool is_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%'; }

// Drops comments, pastes in constants, and reduces ${0:x} to $0. A literal dollar becomes %, which names may also hold.
std::string expand(std::string_view text, const std::vector<std::optional<std::int64_t>>& constants) {
  std::string result;
  const auto skip_past = [&](std::string_view end) {
    const std::size_t found = text.find(end);
    text.remove_prefix(found == std::string_view::npos ? text.size() : found + end.size());
  };
  while (!text.empty()) {
    if (text.starts_with("//") || text.starts_with("/*")) {
      const std::string_view end = text[1] == '/' ? "\n" : "*/";
      text.remove_prefix(2);
      skip_past(end);
      result += ' ';
    } else if (text.starts_with("$$")) {
      skip_past("$$");
      result += '%';
    } else if (text.starts_with("${:")) {
      skip_past("}");  // a number that makes labels unique, which here they are already
    } else if (text.starts_with('$')) {
      const bool braced = text.starts_with("${");
      std::size_t index = 0;
      const char* end = std::from_chars(text.begin() + (braced ? 2 : 1), text.end(), index).ptr;
      text.remove_prefix(end - text.begin());
      if (braced) skip_past("}");
      result += index < constants.size() && constants[index] ? std::to_string(*constants[index])
                                                             : "$" + std::to_string(index);
    } else {
      result += text.front();
      text.remove_prefix(1);
    }
  }
  return result;
}

// Reads one statement, without its semicolon.
class StatementParser {
 public:
  explicit StatementParser(std::string_view text) : rest_(text) {}

  void parse(Statement& statement) {
    if (accept("@")) statement.guard = named();
    const bool directive = accept(".");
    statement.name = word();
    while (accept(".")) statement.modifiers.push_back(modifier());
    if (directive && statement.name != "reg") throw Unsupported("the only directive known is .reg");
    if (directive) statement.kind = Statement::Kind::registers;
    if (at_end()) return;
    do {
      if (directive) {
        declare(statement.operands);
      } else {
        statement.operands.push_back(operand());
      }
    } while (accept(","));
    if (!at_end()) throw Unsupported("unexpected '" + std::string(rest_) + "'");
  }

 private:
  bool at_end() {
    while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
    return rest_.empty();
  }

  bool accept(std::string_view token) {
    if (at_end() || !rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) throw Unsupported("expected '" + std::string(token) + "'");
  }

  std::string word() {
    if (at_end() || !is_word(rest_.front())) throw Unsupported("expected a name");
    const auto length = std::ranges::find_if_not(rest_, is_word) - rest_.begin();
    std::string result(rest_.substr(0, length));
    rest_.remove_prefix(length);
    return result;
  }

  std::string modifier() {
    std::string result = word();
    while (accept("::")) result += "::" + word();
    return result;
  }

  static Operand name_operand(std::string name) {
    Operand result;
    result.name = std::move(name);
    return result;
  }

  // r<3> declares r0, r1 and r2.
  void declare(std::vector<Operand>& names) {
    const std::string name = word();
    if (!accept("<")) return names.push_back(name_operand(name));
    const std::uint64_t count = primary();
    expect(">");
    if (count > kMaxRegistersInArray) throw Unsupported("too many registers");
    for (std::uint64_t i = 0; i < count; ++i) names.push_back(name_operand(name + std::to_string(i)));
  }

  bool at_name() { return !at_end() && is_word(rest_.front()) && !is_digit(rest_.front()); }

  Operand named() {
    const bool negated = accept("!");
    Operand result = name_operand(word());
    result.negated = negated;
    if (accept(".")) result.selector = word();
    return result;
  }

  Operand scalar() { return at_name() || rest_.starts_with('!') ? named() : literal(); }

  std::vector<Operand> rest_of_vector() {
    std::vector<Operand> elements;
    do {
      elements.push_back(scalar());
    } while (accept(","));
    expect("}");
    return elements;
  }

  Operand operand() {
    Operand result;
    if (accept("[")) {
      if (at_name()) result = named();
      result.kind = Operand::Kind::address;
      if (!at_end() && rest_.front() != ']' && rest_.front() != ',') result.value = expression();
      if (accept(",")) result.elements = accept("{") ? rest_of_vector() : std::vector{scalar()};
      expect("]");
    } else if (accept("{")) {
      result.kind = Operand::Kind::vector;
      result.elements = rest_of_vector();
    } else {
      result = scalar();
      if (accept("|")) result = {Operand::Kind::pair, {}, {}, 0, false, {result, named()}};
    }
    return result;
  }

  Operand literal() {
    Operand result;
    const std::string_view start = rest_;
    const bool negative = accept("-");
    const bool single = accept("0f") || accept("0F");
    double decimal = 0;
    const char* decimal_end = std::from_chars(rest_.begin(), rest_.end(), decimal).ptr;
    if (single || accept("0d") || accept("0D")) {
      result.kind = single ? Operand::Kind::float32 : Operand::Kind::float64;
      result.value = digits(16);
    } else if (!rest_.starts_with('-') && !std::all_of(rest_.begin(), decimal_end, is_digit)) {
      result.kind = Operand::Kind::float64;
      result.value = std::bit_cast<std::uint64_t>(decimal);
      rest_.remove_prefix(decimal_end - rest_.begin());
    } else {
      rest_ = start;
      result.kind = Operand::Kind::integer;
      result.value = expression();
      return result;
    }
    if (negative) result.value ^= std::uint64_t{1} << (single ? 31 : 63);
    return result;
  }

  std::uint64_t digits(int base) {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value, base);
    if (error != std::errc{}) throw Unsupported("expected a number");
    rest_.remove_prefix(end - rest_.begin());
    return value;
  }

  std::uint64_t primary() {
    if (++depth_ > kMaxNesting) throw Unsupported("an expression is nested too deeply");
    const std::uint64_t value = unguarded_primary();
    --depth_;
    return value;
  }

  std::uint64_t unguarded_primary() {
    if (accept("+")) return primary();
    if (accept("-")) return -primary();
    if (accept("~")) return ~primary();
    if (accept("(")) {
      const std::uint64_t value = expression();
      expect(")");
      return value;
    }
    int base = rest_.starts_with('0') ? 8 : 10;
    if (accept("0x") || accept("0X")) {
      base = 16;
    } else if (accept("0b") || accept("0B")) {
      base = 2;
    }
    const std::uint64_t value = digits(base);
    accept("U");
    return value;
  }

  static std::uint64_t apply(char op, std::uint64_t x, std::uint64_t y) {
    switch (op) {
      case '|': return x | y;
      case '^': return x ^ y;
      case '&': return x & y;
      case '<': return x << (y % 64);
      case '>': return static_cast<std::int64_t>(x) >> (y % 64);
      case '+': return x + y;
      case '-': return x - y;
      case '*': return x * y;
      default:
        if (static_cast<std::int64_t>(y) <= 0) throw Unsupported("a divisor is not positive");
        return static_cast<std::int64_t>(x) / static_cast<std::int64_t>(y);
    }
  }

  // Integer constant expressions, with C's precedence.
  std::uint64_t expression(std::size_t level = 0) {
    static constexpr std::array<std::array<std::string_view, 2>, 6> kLevels = {
        {{"|", "|"}, {"^", "^"}, {"&", "&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/"}}};
    if (level == kLevels.size()) return primary();
    std::uint64_t value = expression(level + 1);
    while (true) {
      const auto* op = std::ranges::find_if(kLevels[level], [&](std::string_view token) { return accept(token); });
      if (op == kLevels[level].end()) return value;
      value = apply(op->front(), value, expression(level + 1));
    }
  }

  std::string_view rest_;
  int depth_ = 0;
};

// Takes the next statement off the front of `text`, which starts with neither a space nor a semicolon.
Statement next_statement(std::string_view& text) {
  Statement statement;
  if (text.starts_with('{') || text.starts_with('}')) {
    statement.kind = text.front() == '{' ? Statement::Kind::open_scope : Statement::Kind::close_scope;
    text.remove_prefix(1);
    return statement;
  }
  const auto* word_end = std::ranges::find_if_not(text, is_word);
  const auto* colon = std::find_if_not(word_end, text.end(), is_space);
  if (word_end != text.begin() && colon != text.end() && *colon == ':') {
    statement.kind = Statement::Kind::label;
    statement.name.assign(text.begin(), word_end);
    text.remove_prefix(colon + 1 - text.begin());
    return statement;
  }
  statement.text = text.substr(0, text.find(';'));
  text.remove_prefix(statement.text.size());
  try {
    StatementParser(statement.text).parse(statement);
  } catch (const Unsupported& problem) {
    statement.kind = Statement::Kind::malformed;
    statement.name = problem.what();
  }
  return statement;
}

}  // namespace

std::vector<Statement> parse(std::string_view text, const std::vector<std::optional<std::int64_t>>& constants) {
  const std::string expanded = expand(text, constants);
  std::vector<Statement> statements;
  for (std::string_view rest = expanded; !rest.empty();) {
    if (is_space(rest.front()) || rest.front() == ';') {
      rest.remove_prefix(1);
    } else if (rest.starts_with(".pragma")) {  // a hint to NVIDIA's code generator
      rest.remove_prefix(std::min(rest.find(';'), rest.size()));
    } else {
      statements.push_back(next_statement(rest));
    }
  }
  return statements;
}

}  // namespace warpsan::ptx
