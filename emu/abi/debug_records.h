// What code built with -G tells the runtime about its values and variables.
#pragma once

#include <cstdint>

#include "emu/abi/records.h"

namespace warpsan::emu {

// How to show a value, as far as the code that handles it tells.
struct ValueType {
  enum class Kind : std::uint8_t {
    bytes,
    integer,
    unsigned_integer,
    floating,
    brain_floating,
    pointer,
    mbarrier,  // the state with which one is initialised
    e4m3,
    e5m2,
  };

  Kind kind = Kind::bytes;
  std::uint8_t size = 0;  // of one number; an access may hold several

  [[nodiscard]] bool is_integer() const { return kind == Kind::integer || kind == Kind::unsigned_integer; }
  bool operator==(const ValueType&) const = default;
};

// One of the numbers in a struct. A list of them ends with one whose type has no size.
struct ValueField {
  std::uint8_t offset = 0;
  ValueType type;
};

// The type that a floating-point operation rounds its result to.
enum class FloatFormat : std::uint8_t { f64, f32, f16, bf16, e4m3, e5m2 };

// So many bytes after a call that tells observers where a lane stands, on the same line, lies a *stop pad*: a `nop`,
// and a call through r11. The lane jumps over it. The runtime can run it with the lane's frame pointer, and a
// breakpoint there is then a true stop in the lane's own code.
constexpr unsigned kStopPadOffset = 2;

// Follows a scalar's slot, at the next multiple of 8 bytes, if the slot is only a copy for a debugger to show.
constexpr std::uint64_t kCopyMark = 0x59504f4350524157;  // "WARPCOPY"

// A name of the user's has been given to some memory.
struct Binding {
  enum Flag : std::uint32_t {
    kPointer = 1,
    kFromParameters = 2,  // a copy of part of the kernel's parameters
    kUniform = 4,         // holds what the launch passed
  };

  const char* name;
  const Frame* declared;
  const void* address;
  std::uint32_t element_size;  // of what a pointer points to; 0 if unknown
  std::uint32_t flags;
};

}  // namespace warpsan::emu
