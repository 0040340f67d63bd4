// Runs a function of the runtime with the widest vectors that the machine has.
//
//   [[gnu::always_inline]] inline int body(int x) { ... }
//   int function(int x) { return vector_code<body>(x); }
//
// The body is compiled once for each kind of processor. Whatever it calls for vector work must be inlined into it.
#pragma once

#include <cstdint>

namespace warpsan::emu {

enum class VectorWidth : std::uint8_t { sse2, avx2, avx512 };
// What the machine has, but no more than the processor in WARPSAN_PROCESSOR, if that is set.
VectorWidth widest_vectors();

template <auto kBody>
struct VectorCode;

template <class Result, class... Parameters, Result (*kBody)(Parameters...)>
struct VectorCode<kBody> {
  [[gnu::target("arch=x86-64-v4"), clang::min_vector_width(512)]] static Result with_avx512(Parameters... arguments) {
    return kBody(arguments...);
  }
  [[gnu::target("arch=x86-64-v3")]] static Result with_avx2(Parameters... arguments) { return kBody(arguments...); }
  static Result with_sse2(Parameters... arguments) { return kBody(arguments...); }

  static auto best() {
    const VectorWidth width = widest_vectors();
    return width == VectorWidth::avx512 ? with_avx512 : width == VectorWidth::avx2 ? with_avx2 : with_sse2;
  }
};

// It is chosen as the runtime is loaded.
template <auto kBody>
[[gnu::visibility("hidden")]] inline const auto vector_code = VectorCode<kBody>::best();

// The same for a member function, which takes its object first.
template <auto kMember>
struct MemberCall;
template <class Result, class Class, class... Parameters, Result (Class::*kMember)(Parameters...)>
struct MemberCall<kMember> {
  [[gnu::always_inline]] static Result call(Class& object, Parameters... arguments) {
    return (object.*kMember)(arguments...);
  }
};
template <auto kMember>
[[gnu::visibility("hidden")]] inline const auto vector_member = VectorCode<&MemberCall<kMember>::call>::best();

}  // namespace warpsan::emu
