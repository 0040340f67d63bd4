#include "detectors/trace/values.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace warpsan::trace {
namespace {

using Kind = emu::ValueType::Kind;

constexpr std::size_t kLongestValue = 64, kLongestUntypedValue = 16;

float from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10U) & 0x1F;
  const auto fraction = static_cast<float>(bits & 0x3FFU);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 0x1F) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

// E4M3 has no infinity, and one NaN of each sign.
float from_e4m3(std::uint8_t bits) {
  if ((bits & 0x7FU) == 0x7F) return NAN;
  return 256 * from_half((bits & 0x80U) << 8U | (bits & 0x7FU) << 7U);
}

std::uint64_t bits_at(const void* address, std::size_t size) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, address, size);
  return bits;
}

std::int64_t signed_at(const void* address, std::size_t size) {
  const std::size_t spare = 64 - 8 * size;
  return static_cast<std::int64_t>(bits_at(address, size) << spare) >> spare;
}

std::string text_at(const void* address, emu::ValueType type) {
  const std::uint64_t bits = bits_at(address, type.size);
  switch (type.kind) {
    case Kind::integer: return std::to_string(signed_at(address, type.size));
    case Kind::unsigned_integer: return std::to_string(bits);
    case Kind::brain_floating:
      return fmt::format("{:.4g}", std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16U)));
    case Kind::e4m3: return fmt::format("{}", from_e4m3(bits));
    case Kind::e5m2: return fmt::format("{}", from_half(bits << 8U));
    case Kind::floating:
      if (type.size == 2) return fmt::format("{:.5g}", from_half(bits));
      if (type.size == 4) return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
      return fmt::format("{}", std::bit_cast<double>(bits));
    default: return fmt::format("{:#x}", bits);
  }
}

}  // namespace

Value value_at(const void* address, std::size_t size, emu::ValueType type) {
  if (size == 0 || size > kLongestValue) return {};
  if (type.size == 0 && size > kLongestUntypedValue) return {};
  if (type.size == 0 || size % type.size != 0)
    type = {Kind::bytes, static_cast<std::uint8_t>(std::min<std::size_t>(size & -size, 4))};
  if (size == type.size && type.kind == Kind::integer) return signed_at(address, size);
  if (size == type.size && type.kind == Kind::unsigned_integer && bits_at(address, size) <= INT64_MAX)
    return static_cast<std::int64_t>(bits_at(address, size));

  std::string text;
  for (std::size_t at = 0; at < size; at += type.size) {
    text += (at == 0 ? "" : ",") + text_at(static_cast<const std::byte*>(address) + at, type);
  }
  if (size > type.size) return '{' + text + '}';
  // Going through the shortest decimal form stores 0.1f as 0.1 and not as 0.10000000149.
  double number = NAN;
  if (type.kind == Kind::floating || type.kind == Kind::brain_floating || type.kind == Kind::e4m3 ||
      type.kind == Kind::e5m2)
    std::from_chars(text.data(), text.data() + text.size(), number);
  return std::isfinite(number) ? Value(number) : Value(text);
}

Value value_of(const emu::AccessEvent& access) {
  if (access.fields == nullptr) return value_at(access.address, access.size, access.type);
  std::string text;
  for (const emu::ValueField* field = access.fields;
       field->type.size != 0 && field->offset + field->type.size <= access.size; ++field)
    text +=
        (text.empty() ? "" : ",") + text_at(static_cast<const std::byte*>(access.address) + field->offset, field->type);
  return '{' + text + '}';
}

Value mask_value(std::uint64_t bits) { return fmt::format("{:#x}", bits); }

}  // namespace warpsan::trace
