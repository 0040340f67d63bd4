#include "thrust_shim/fields.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "thrust_shim/numbers.h"

namespace warpsan::thrust_shim {
namespace {

template <class T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

double from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  return (bits >> 15) != 0 ? -size : size;
}

// Far above one rounding, since an operator may take many steps, or compute a double with float functions. An operator
// that is really not associative is off by about as much as its operands.
double tolerance_of(Scalar type) {
  if (type.kind != Scalar::Kind::real) return type.kind == Scalar::Kind::half ? 1.0 / 64 : 1.0 / 16;
  return type.bytes == sizeof(float) ? 1e-4 : 1e-6;
}

}  // namespace

Fields::Fields(const Values& values, Index index)
    : bytes_(static_cast<const std::byte*>(values.data) + index * values.stride, values.stride) {
  values.list_fields(*this, bytes_.data());
}

void Fields::add(const void* address, Scalar type) {
  const auto offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(bytes_.data());
  if (offset >= bytes_.size()) return;
  if (type.kind == Scalar::Kind::half) {
    fields_.emplace_back(Real{from_half(load<std::uint16_t>(address)), type});
  } else if (type.kind == Scalar::Kind::bfloat16) {
    fields_.emplace_back(Real{std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(address)} << 16U), type});
  } else {
    with_type(type, [&]<class T>(T*) {
      if constexpr (std::is_floating_point_v<T>) {
        fields_.emplace_back(Real{load<T>(address), type});
      } else {
        fields_.emplace_back(std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>{load<T>(address)});
      }
    });
  }
}

std::string Fields::text() const {
  constexpr std::size_t kMostShown = 8;
  const auto show = []<class T>(const T& field) {
    if constexpr (std::is_same_v<T, Real>) {
      if (field.type.bytes == sizeof(double)) return fmt::format("{}", field.value);
      return fmt::format("{}", static_cast<float>(field.value));
    } else {
      return std::to_string(field);
    }
  };
  std::string list;
  for (std::size_t i = 0; i < std::min(fields_.size(), kMostShown); ++i) {
    list += (i == 0 ? "" : ", ") + std::visit(show, fields_[i]);
  }
  if (fields_.size() > kMostShown) list += ", ...";
  return fields_.size() > 1 ? "{" + list + "}" : list;
}

double Fields::magnitude() const {
  double largest = 0;
  for (const auto& field : fields_) {
    if (const Real* real = std::get_if<Real>(&field)) {
      largest = std::isfinite(real->value) ? std::max(largest, std::abs(real->value)) : HUGE_VAL;
    }
  }
  return largest;
}

bool Fields::agrees_with(const Fields& other, double scale) const {
  return std::ranges::equal(fields_, other.fields_, [&](const auto& mine, const auto& theirs) {
    const Real* a = std::get_if<Real>(&mine);
    const Real* b = std::get_if<Real>(&theirs);
    if (a == nullptr || b == nullptr) return mine == theirs;
    return std::isinf(scale) || std::abs(a->value - b->value) <= tolerance_of(a->type) * scale;
  });
}

std::string with_value(std::string place, const Values& values, Index index) {
  const std::string text = Fields(values, index).text();
  if (!text.empty()) place += fmt::format(" ({})", text);
  return place;
}

void add_field(Fields& fields, const volatile void* address, Scalar type) {
  fields.add(const_cast<const void*>(address), type);
}

void add_bit_field(Fields& fields, long long value) { fields.add(value); }

}  // namespace warpsan::thrust_shim
