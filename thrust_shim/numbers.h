// Numbers whose type is known only at run time.
#pragma once

#include <warpsan/thrust/runtime.h>

#include <cstdint>
#include <type_traits>

namespace warpsan::thrust_shim {

// Calls `action` with a null pointer to the C++ type that an integer or real `type` describes.
template <class Action>
auto with_type(Scalar type, Action action) {
  if (type.kind == Scalar::Kind::real) {
    return type.bytes == sizeof(float) ? action(static_cast<float*>(nullptr)) : action(static_cast<double*>(nullptr));
  }
  const auto either = [&]<class Signed>(Signed* pointer) {
    if (type.kind == Scalar::Kind::signed_integer) return action(pointer);
    return action(static_cast<std::make_unsigned_t<Signed>*>(nullptr));
  };
  switch (type.bytes) {
    case 1: return either(static_cast<std::int8_t*>(nullptr));
    case 2: return either(static_cast<std::int16_t*>(nullptr));
    case 4: return either(static_cast<std::int32_t*>(nullptr));
    default: return either(static_cast<std::int64_t*>(nullptr));
  }
}

bool holds_nan(const void* keys, Scalar type, Index count);
bool numbers_are_sorted(const void* keys, NumberOrder how, Index begin, Index end);
bool number_precedes(const void* keys, NumberOrder how, Index a, Index b);

}  // namespace warpsan::thrust_shim
