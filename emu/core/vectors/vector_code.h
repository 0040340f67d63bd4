// Runs a function of the runtime with the widest vectors that the machine has.
//
//   [[gnu::always_inline]] inline int body(int x) { ... }
//   int function(int x) { return vector_code<body>(x); }
//
// The body is compiled once for each kind of processor. Whatever it calls for vector work must be inlined into it.
#pragma once

#include <cstdint>
#include <type_traits>

namespace warpsan::emu {

enum class VectorWidth : std::uint8_t { sse2, avx2, avx512 };
// What the machine has, but no more than the processor in WARPSAN_PROCESSOR, if that is set.
VectorWidth widest_vectors();

template <class Function>
struct VectorCode;

template <class Result, class... Parameters>
struct VectorCode<Result (*)(Parameters...)> {
  template <auto kBody>
  [[gnu::target("arch=x86-64-v4"), clang::min_vector_width(512)]] static Result with_avx512(Parameters... arguments) {
    return kBody(arguments...);
  }
  template <auto kBody>
  [[gnu::target("arch=x86-64-v3")]] static Result with_avx2(Parameters... arguments) {
    return kBody(arguments...);
  }
  template <auto kBody>
  static Result with_sse2(Parameters... arguments) {
    return kBody(arguments...);
  }

  template <auto kForSse2, auto kForAvx2, auto kForAvx512>
  static auto best() {
    const VectorWidth width = widest_vectors();
    return width == VectorWidth::avx512 ? with_avx512<kForAvx512>
           : width == VectorWidth::avx2 ? with_avx2<kForAvx2>
                                        : with_sse2<kForSse2>;
  }
};

// It is chosen as the runtime is loaded. A body that must know its VectorWidth is a template, given once for each.
template <auto kBody, auto kForAvx2 = kBody, auto kForAvx512 = kBody>
[[gnu::visibility("hidden")]] inline const auto vector_code =
    VectorCode<decltype(kBody)>::template best<kBody, kForAvx2, kForAvx512>();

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
[[gnu::visibility("hidden")]] inline const auto vector_member = [] {
  constexpr auto kCall = &MemberCall<kMember>::call;
  return VectorCode<std::remove_const_t<decltype(kCall)>>::template best<kCall, kCall, kCall>();
}();

}  // namespace warpsan::emu
