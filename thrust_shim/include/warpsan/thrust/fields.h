// Describes the user's types to the runtime, which prints witnesses and compares results field by field.
#pragma once

#include <warpsan/thrust/call.h>

struct __half;
struct __nv_bfloat16;

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class T>
constexpr runtime::Scalar scalar_of() {
  using Kind = runtime::Scalar::Kind;
  constexpr bool fits = sizeof(T) <= sizeof(std::uint64_t);
  if constexpr (std::is_same<T, ::__half>::value) {
    return {Kind::half, 2};
  } else if constexpr (std::is_same<T, ::__nv_bfloat16>::value) {
    return {Kind::bfloat16, 2};
  } else if constexpr (std::is_enum<T>::value) {
    return scalar_of<std::underlying_type_t<T>>();
  } else if constexpr (fits && std::is_floating_point<T>::value) {
    return {Kind::real, sizeof(T)};
  } else if constexpr (fits && (std::is_integral<T>::value || std::is_pointer<T>::value)) {
    return {std::is_signed<T>::value ? Kind::signed_integer : Kind::unsigned_integer, sizeof(T)};
  } else {
    return {Kind::none, 0};
  }
}

template <class T>
void list_fields(runtime::Fields& fields, const T& value);

// C++ cannot list a class's members, but clang's __builtin_dump_struct calls a printf-like function for each of them,
// private ones and bases included. It passes a member that it can print, and the address of any other.
struct FieldPrinter {
  using Text = const char*;

  runtime::Fields& fields;

  void operator()(Text, Text = nullptr, Text = nullptr, Text = nullptr) const {}
  template <class T>
  void operator()(Text, Text, Text, Text, const T& member) const {
    checked::list_fields(fields, member);
  }
  template <class T>
  void operator()(Text, Text, Text, Text, T*&& address) const {
    checked::list_fields(fields, *address);
  }
  template <class T>
  void operator()(Text, Text, Text, Text, std::size_t /*width*/, T bit_field) const {
    runtime::add_bit_field(fields, static_cast<long long>(bit_field));
  }
};

template <class T>
void list_fields(runtime::Fields& fields, const T& value) {
  using Plain = std::remove_cv_t<T>;
  if constexpr (std::is_array<Plain>::value) {
    for (const auto& element : value) checked::list_fields(fields, element);
  } else if constexpr (scalar_of<Plain>().kind != runtime::Scalar::Kind::none) {
    runtime::add_field(fields, __builtin_addressof(value), scalar_of<Plain>());
  } else if constexpr (std::is_class<Plain>::value && !std::is_empty<Plain>::value) {
    const FieldPrinter printer{fields};
    __builtin_dump_struct(__builtin_addressof(value), printer);
  }
}

template <class T>
runtime::Values values_of(Scratch<T> scratch) {
  return {scratch.data, sizeof(T), [](runtime::Fields& fields, const void* value) {
            checked::list_fields(fields, *static_cast<const T*>(value));
          }};
}

}  // namespace checked
THRUST_NAMESPACE_END
