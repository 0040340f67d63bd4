#include "detectors/trace/values.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <cstring>

namespace warpsan::trace {
namespace {

using Kind = emu::ValueType::Kind;

constexpr std::size_t kLongestValue = 16;

template <typename Number>
Number load(const void* address) {
  Number number{};
  std::memcpy(&number, address, sizeof number);
  return number;
}

float from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10U) & 0x1F;
  const auto fraction = static_cast<float>(bits & 0x3FFU);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 0x1F) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

std::int64_t integer_at(const void* address, std::size_t size) {
  switch (size) {
    case 1: return load<std::uint8_t>(address);
    case 2: return load<std::int16_t>(address);
    case 4: return load<std::int32_t>(address);
    default: return load<std::int64_t>(address);
  }
}

std::string text_at(const void* address, Kind kind, std::size_t size) {
  if (kind == Kind::integer) return std::to_string(integer_at(address, size));
  if (kind == Kind::floating) {
    if (size == sizeof(double)) return fmt::format("{}", load<double>(address));
    return fmt::format("{}", size == sizeof(float) ? load<float>(address) : from_half(load<std::uint16_t>(address)));
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, address, size);
  return fmt::format("{:#x}", bits);
}

}  // namespace

Value value_at(const void* address, std::size_t size, emu::ValueType type) {
  if (size == 0 || size > kLongestValue) return {};
  if (type.size == 0 || size % type.size != 0)
    type = {Kind::bytes, static_cast<std::uint8_t>(std::min<std::size_t>(size & -size, 4))};
  if (size == type.size && type.kind == Kind::integer) return integer_at(address, size);

  std::string text;
  for (std::size_t at = 0; at < size; at += type.size) {
    text += (at == 0 ? "" : ",") + text_at(static_cast<const std::byte*>(address) + at, type.kind, type.size);
  }
  if (size > type.size) return '{' + text + '}';
  // Going through the shortest decimal form stores 0.1f as 0.1 and not as 0.10000000149.
  double number = NAN;
  if (type.kind == Kind::floating) std::from_chars(text.data(), text.data() + text.size(), number);
  return std::isfinite(number) ? Value(number) : Value(text);
}

Value mask_value(std::uint64_t bits) { return fmt::format("{:#x}", bits); }

}  // namespace warpsan::trace
