// The __nv_atomic_* functions, which take a memory order and a scope.
#pragma once

#include <warpsan/device/common.h>

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST,
};

// Types and not numbers, so that a scope is a constant however it is passed on.
namespace warpsan {
namespace device {

template <Scope>
struct ScopeName {};

template <AtomicOp op, Scope scope, class T>
WARPSAN_DEVICE T ordered_atomic(const volatile T* address, T value, int order, T expected = T()) {
  return device::from_bits<T>(__warpsan_atomic(address, device::to_bits(value), device::to_bits(expected), op,
                                               sizeof(T), static_cast<Order>(order), scope));
}

template <class T>
constexpr AtomicOp by_type(AtomicOp if_float, AtomicOp if_signed, AtomicOp if_unsigned) {
  return T(0.5) != T(0) ? if_float : T(-1) < T(0) ? if_signed : if_unsigned;
}

}  // namespace device
}  // namespace warpsan

#define __NV_THREAD_SCOPE_THREAD (warpsan::device::ScopeName<warpsan::Scope::thread>{})
#define __NV_THREAD_SCOPE_BLOCK (warpsan::device::ScopeName<warpsan::Scope::block>{})
#define __NV_THREAD_SCOPE_CLUSTER (warpsan::device::ScopeName<warpsan::Scope::cluster>{})
#define __NV_THREAD_SCOPE_DEVICE (warpsan::device::ScopeName<warpsan::Scope::device>{})
#define __NV_THREAD_SCOPE_SYSTEM (warpsan::device::ScopeName<warpsan::Scope::system>{})

#define WARPSAN_ORDERED(Result, name, ...)                          \
  template <class T, warpsan::Scope scope = warpsan::Scope::system> \
  WARPSAN_DEVICE Result __nv_atomic_##name(__VA_ARGS__, int order, warpsan::device::ScopeName<scope> = {})
#define WARPSAN_UPDATE(name, if_float, if_signed, if_unsigned, operand)                          \
  WARPSAN_ORDERED(T, name, T* address, warpsan::device::NotDeduced<T> value) {                   \
    using Op = warpsan::AtomicOp;                                                                \
    constexpr Op op = warpsan::device::by_type<T>(Op::if_float, Op::if_signed, Op::if_unsigned); \
    return warpsan::device::ordered_atomic<op, scope, T>(address, operand, order);               \
  }
#define WARPSAN_UPDATES(name, ...)          \
  WARPSAN_UPDATE(fetch_##name, __VA_ARGS__) \
  WARPSAN_UPDATE(name, __VA_ARGS__)

WARPSAN_UPDATES(add, add_float, add, add, value)
WARPSAN_UPDATES(sub, add_float, add, add, -value)
WARPSAN_UPDATES(min, min_float, min_signed, min_unsigned, value)
WARPSAN_UPDATES(max, max_float, max_signed, max_unsigned, value)
WARPSAN_UPDATES(and, bit_and, bit_and, bit_and, value)
WARPSAN_UPDATES(or, bit_or, bit_or, bit_or, value)
WARPSAN_UPDATES(xor, bit_xor, bit_xor, bit_xor, value)

WARPSAN_ORDERED(T, load_n, const T* address) {
  return warpsan::device::ordered_atomic<warpsan::AtomicOp::load, scope>(address, T(), order);
}
WARPSAN_ORDERED(void, store_n, T* address, warpsan::device::NotDeduced<T> value) {
  warpsan::device::ordered_atomic<warpsan::AtomicOp::store, scope>(address, value, order);
}
WARPSAN_ORDERED(T, exchange_n, T* address, warpsan::device::NotDeduced<T> value) {
  return warpsan::device::ordered_atomic<warpsan::AtomicOp::exchange, scope>(address, value, order);
}

template <class T, warpsan::Scope scope = warpsan::Scope::system>
WARPSAN_DEVICE bool __nv_atomic_compare_exchange_n(T* address, T* expected, warpsan::device::NotDeduced<T> value,
                                                   bool /*weak*/, int order, int /*failure_order*/,
                                                   warpsan::device::ScopeName<scope> = {}) {
  const T wanted = *expected;
  const T old =
      warpsan::device::ordered_atomic<warpsan::AtomicOp::compare_exchange, scope>(address, value, order, wanted);
  if (warpsan::device::to_bits(old) == warpsan::device::to_bits(wanted)) return true;
  *expected = old;
  return false;
}

// The forms that pass values by address also take 16-byte types.
#define WARPSAN_UP_TO_64_BITS(statement)      \
  if constexpr (sizeof(T) > 8) {              \
    __warpsan_unsupported("128-bit atomics"); \
  } else {                                    \
    statement;                                \
  }
WARPSAN_ORDERED(void, load, const T* address, T* result){
    WARPSAN_UP_TO_64_BITS(*result = (__nv_atomic_load_n<T, scope>(address, order)))} WARPSAN_ORDERED(void, store,
                                                                                                     T* address,
                                                                                                     const T* value){
    WARPSAN_UP_TO_64_BITS((__nv_atomic_store_n<T, scope>(address, *value, order)))} WARPSAN_ORDERED(void, exchange,
                                                                                                    T* address,
                                                                                                    const T* value,
                                                                                                    T* result){
    WARPSAN_UP_TO_64_BITS(*result = (__nv_atomic_exchange_n<T, scope>(address, *value,
                                                                      order)))} WARPSAN_ORDERED(bool, compare_exchange,
                                                                                                T* address, T* expected,
                                                                                                const T* value,
                                                                                                bool weak,
                                                                                                int success_order) {
  WARPSAN_UP_TO_64_BITS(
      return (__nv_atomic_compare_exchange_n<T, scope>(address, expected, *value, weak, success_order, order)))
}
#undef WARPSAN_UP_TO_64_BITS

template <warpsan::Scope scope = warpsan::Scope::system>
WARPSAN_DEVICE void __nv_atomic_thread_fence(int order, warpsan::device::ScopeName<scope> = {}) {
  __warpsan_fence(static_cast<warpsan::Order>(order), scope);
}

#undef WARPSAN_UPDATES
#undef WARPSAN_UPDATE
#undef WARPSAN_ORDERED
