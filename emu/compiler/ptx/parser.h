// Parses the text of one asm statement, in the form that LLVM keeps it: operands are written $0, $1 and so on.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace warpsan::ptx {

// Thrown for PTX that is malformed, or beyond the translator. Says what was wrong with it.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Operand {
  enum class Kind : std::uint8_t {
    name,     // a register or label, or _ for a result that is dropped
    integer,  // `value`
    float32,  // `value` holds the bits
    float64,
    address,  // [name + value], or for a tensor, [name + value, {elements}]
    vector,   // {elements}
    pair,     // elements[0]|elements[1]
  };

  Kind kind = Kind::name;
  std::string name;
  std::string selector;  // what follows the name's dot, as in %tid.x or a.b0
  std::uint64_t value = 0;
  bool negated = false;  // !name
  std::vector<Operand> elements;
};

struct Statement {
  enum class Kind : std::uint8_t { instruction, registers, label, open_scope, close_scope, malformed };

  Kind kind = Kind::instruction;
  std::string text;
  std::string name;  // the opcode or label; for a malformed statement, what is wrong with it
  std::vector<std::string> modifiers;
  std::vector<Operand> operands;  // for `.reg`, the names declared
  std::optional<Operand> guard;
};

// `constants[n]` is the value of operand n if it is an immediate. Those are pasted in, as a compiler would.
std::vector<Statement> parse(std::string_view text, const std::vector<std::optional<std::int64_t>>& constants = {});

}  // namespace warpsan::ptx
