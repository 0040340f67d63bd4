// atomicAdd() and its kin. All are relaxed; the plain names have device scope.
#pragma once

#include <vector_types.h>
#include <warpsan/device/common.h>

namespace warpsan {
namespace device {

template <class T>
WARPSAN_DEVICE T relaxed_atomic(T* address, AtomicOp op, Scope scope, T value, T expected = T()) {
  return device::from_bits<T>(__warpsan_atomic(address, device::to_bits(value), device::to_bits(expected), op,
                                               sizeof(T), Order::relaxed, scope));
}

// For any type of 16 bytes that can be copied bit by bit.
template <class T>
WARPSAN_DEVICE T wide_atomic(const volatile void* address, AtomicOp op, Order order, Scope scope, const T& value,
                             const T& expected) {
  struct Halves {
    unsigned long long low, high;
  };
  const auto with = __builtin_bit_cast(Halves, value), without = __builtin_bit_cast(Halves, expected);
  Halves old = {__warpsan_wide_atomic(address, with.low, with.high, without.low, without.high, op, order, scope), 0};
  old.high = __warpsan_high_half();
  return __builtin_bit_cast(T, old);
}

}  // namespace device
}  // namespace warpsan

// Expands DEFINE(name, scope, ...) for each of a function's three names.
#define WARPSAN_IN_EACH_SCOPE(DEFINE, name, ...)           \
  DEFINE(name, warpsan::Scope::device, __VA_ARGS__)        \
  DEFINE(name##_block, warpsan::Scope::block, __VA_ARGS__) \
  DEFINE(name##_system, warpsan::Scope::system, __VA_ARGS__)

#define WARPSAN_UPDATE(name, scope, T, op, operand)                                            \
  WARPSAN_DEVICE T name(T* address, T value) {                                                 \
    return warpsan::device::relaxed_atomic<T>(address, warpsan::AtomicOp::op, scope, operand); \
  }
#define WARPSAN_ATOMIC(name, T, op) WARPSAN_IN_EACH_SCOPE(WARPSAN_UPDATE, name, T, op, value)
#define WARPSAN_CAS(name, scope, T)                                                                               \
  WARPSAN_DEVICE T name(T* address, T expected, T value) {                                                        \
    return warpsan::device::relaxed_atomic(address, warpsan::AtomicOp::compare_exchange, scope, value, expected); \
  }
#define WARPSAN_INTEGER_ATOMICS(T, sign)   \
  WARPSAN_ATOMIC(atomicMin, T, min_##sign) \
  WARPSAN_ATOMIC(atomicMax, T, max_##sign) \
  WARPSAN_ATOMIC(atomicAnd, T, bit_and)    \
  WARPSAN_ATOMIC(atomicOr, T, bit_or)      \
  WARPSAN_ATOMIC(atomicXor, T, bit_xor)
#define WARPSAN_WORD_ATOMICS(T, sign)     \
  WARPSAN_INTEGER_ATOMICS(T, sign)        \
  WARPSAN_ATOMIC(atomicAdd, T, add)       \
  WARPSAN_ATOMIC(atomicExch, T, exchange) \
  WARPSAN_IN_EACH_SCOPE(WARPSAN_CAS, atomicCAS, T)

// Exactly CUDA's overloads, because programs define the missing ones (atomicMax on float, say) themselves.
WARPSAN_WORD_ATOMICS(int, signed)
WARPSAN_WORD_ATOMICS(unsigned, unsigned)
WARPSAN_WORD_ATOMICS(unsigned long long, unsigned)
WARPSAN_INTEGER_ATOMICS(long long, signed)
WARPSAN_IN_EACH_SCOPE(WARPSAN_UPDATE, atomicSub, int, add, 0U - value)
WARPSAN_IN_EACH_SCOPE(WARPSAN_UPDATE, atomicSub, unsigned, add, 0U - value)
WARPSAN_IN_EACH_SCOPE(WARPSAN_CAS, atomicCAS, unsigned short)
WARPSAN_ATOMIC(atomicInc, unsigned, increment)
WARPSAN_ATOMIC(atomicDec, unsigned, decrement)
WARPSAN_ATOMIC(atomicExch, float, exchange)
WARPSAN_ATOMIC(atomicAdd, float, add_float)
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
WARPSAN_ATOMIC(atomicAdd, double, add_float)
#endif

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
// Each element is atomic by itself.
#define WARPSAN_VECTOR_ADD(name, scope, ...)                                                    \
  WARPSAN_DEVICE float2 name(float2* address, float2 value) {                                   \
    __warpsan_require(address, sizeof(float2), warpsan::Window::global);                        \
    return {name(&address->x, value.x), name(&address->y, value.y)};                            \
  }                                                                                             \
  WARPSAN_DEVICE float4 name(float4* address, float4 value) {                                   \
    __warpsan_require(address, sizeof(float4), warpsan::Window::global);                        \
    return {name(&address->x, value.x), name(&address->y, value.y), name(&address->z, value.z), \
            name(&address->w, value.w)};                                                        \
  }
#define WARPSAN_WIDE_EXCHANGE(name, scope, ...)                                                                      \
  template <class T, char(*)[sizeof(T) == 16 ? 1 : -1] = nullptr>                                                    \
  WARPSAN_DEVICE T name(T* address, T value) {                                                                       \
    return warpsan::device::wide_atomic(address, warpsan::AtomicOp::exchange, warpsan::Order::relaxed, scope, value, \
                                        value);                                                                      \
  }
#define WARPSAN_WIDE_CAS(name, scope, ...)                                                                            \
  template <class T, char(*)[sizeof(T) == 16 ? 1 : -1] = nullptr>                                                     \
  WARPSAN_DEVICE T name(T* address, T expected, T value) {                                                            \
    return warpsan::device::wide_atomic(address, warpsan::AtomicOp::compare_exchange, warpsan::Order::relaxed, scope, \
                                        value, expected);                                                             \
  }
WARPSAN_IN_EACH_SCOPE(WARPSAN_VECTOR_ADD, atomicAdd, )
WARPSAN_IN_EACH_SCOPE(WARPSAN_WIDE_EXCHANGE, atomicExch, )
WARPSAN_IN_EACH_SCOPE(WARPSAN_WIDE_CAS, atomicCAS, )
#undef WARPSAN_WIDE_CAS
#undef WARPSAN_WIDE_EXCHANGE
#undef WARPSAN_VECTOR_ADD
#endif

#undef WARPSAN_WORD_ATOMICS
#undef WARPSAN_INTEGER_ATOMICS
#undef WARPSAN_CAS
#undef WARPSAN_ATOMIC
#undef WARPSAN_UPDATE
#undef WARPSAN_IN_EACH_SCOPE
