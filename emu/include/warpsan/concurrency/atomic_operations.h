// The operations that cuda::atomic and cuda::atomic_ref share. Device code reaches the emulator with each operation's
// order and scope and the object's true size; host code uses the compiler's own atomics.
#pragma once

#include <stddef.h>
#include <warpsan/concurrency/polling.h>
#include <warpsan/concurrency/scopes.h>
#ifdef __CUDA__
#include <warpsan/device/atomics.h>
#endif

#include <type_traits>

namespace warpsan {
namespace concurrency {

// Atomic access to the bits of a T.
template <class T, Scope scope, bool fits = sizeof(T) <= 8 && (sizeof(T) & (sizeof(T) - 1)) == 0>
struct Cell {
  using Word = device::Bits<T>;

  template <AtomicOp op>
  static WARPSAN_HOST_DEVICE T apply(T* address, cuda::memory_order order, const T& value, const T& expected) {
#ifdef __CUDA_ARCH__
    return device::from_bits<T>(__warpsan_atomic(address, device::to_bits(value), device::to_bits(expected), op,
                                                 sizeof(T), static_cast<Order>(order), scope));
#else
    Word* const word = reinterpret_cast<Word*>(address);
    const int host_order = static_cast<int>(order);
    const Word operand = device::to_bits(value);
    Word old = device::to_bits(expected);
    if (op == AtomicOp::store) __atomic_store_n(word, operand, host_order);
    if (op == AtomicOp::exchange) old = __atomic_exchange_n(word, operand, host_order);
    if (op == AtomicOp::compare_exchange) {
      const int failure_order = host_order == __ATOMIC_ACQ_REL   ? __ATOMIC_ACQUIRE
                                : host_order == __ATOMIC_RELEASE ? __ATOMIC_RELAXED
                                                                 : host_order;
      __atomic_compare_exchange_n(word, &old, operand, false, host_order, failure_order);
    }
    return device::from_bits<T>(old);
#endif
  }

  static WARPSAN_HOST_DEVICE T load(T* address, cuda::memory_order order) {
#ifdef __CUDA_ARCH__
    return device::from_bits<T>(
        __warpsan_atomic(address, 0, 0, AtomicOp::load, sizeof(T), static_cast<Order>(order), scope));
#else
    return device::from_bits<T>(__atomic_load_n(reinterpret_cast<Word*>(address), static_cast<int>(order)));
#endif
  }

  static WARPSAN_HOST_DEVICE bool same(const T& a, const T& b) { return device::to_bits(a) == device::to_bits(b); }
};

// Both sides can only exchange 16 bytes.
template <class T, Scope scope>
struct Cell<T, scope, false> {
  static_assert(sizeof(T) == 16, "warpsan does not support atomics whose size is not 1, 2, 4, 8 or 16 bytes");
  using Word = unsigned __int128;

  template <AtomicOp op>
  static WARPSAN_HOST_DEVICE T apply(T* address, __attribute__((unused)) cuda::memory_order order, const T& value,
                                     const T& expected) {
#ifdef __CUDA_ARCH__
    return device::wide_atomic(address, op, static_cast<Order>(order), scope, value, expected);
#else
    // The compiler's own would need libatomic, which the program does not link.
    const Word operand = __builtin_bit_cast(Word, value);
    Word old = __builtin_bit_cast(Word, expected);
    for (bool has_stored = false; !has_stored;) {
      auto low = static_cast<unsigned long long>(old), high = static_cast<unsigned long long>(old >> 64);
      asm volatile("lock cmpxchg16b %1"
                   : "=@ccz"(has_stored), "+m"(*reinterpret_cast<Word*>(address)), "+a"(low), "+d"(high)
                   : "b"(static_cast<unsigned long long>(operand)), "c"(static_cast<unsigned long long>(operand >> 64))
                   : "memory");
      old = Word{high} << 64 | low;
      if (op == AtomicOp::compare_exchange || op == AtomicOp::load) break;
    }
    return __builtin_bit_cast(T, old);
#endif
  }

  static WARPSAN_HOST_DEVICE T load(T* address, cuda::memory_order order) {
    const T zero = __builtin_bit_cast(T, Word{0});
    return apply<AtomicOp::load>(address, order, zero, zero);
  }

  static WARPSAN_HOST_DEVICE bool same(const T& a, const T& b) {
    return __builtin_bit_cast(Word, a) == __builtin_bit_cast(Word, b);
  }
};

// An order for a compare-exchange that is at least as strong as both of the caller's.
WARPSAN_HOST_DEVICE cuda::memory_order strongest(cuda::memory_order success, cuda::memory_order failure) {
  if (success == cuda::memory_order_release && failure != cuda::memory_order_relaxed) return cuda::memory_order_acq_rel;
  return success < failure ? failure : success;
}

template <class T>
struct Stride : std::integral_constant<size_t, 1> {};
template <class T>
struct Stride<T*> : std::integral_constant<size_t, sizeof(T)> {};

// `Derived::address()` gives the object. Every member is const and volatile, so that one overload serves all callers.
template <class Derived, class T, cuda::thread_scope thread_scope>
class AtomicOperations {
  using Access = Cell<T, to_scope(thread_scope)>;
  using MemoryOrder = cuda::memory_order;
  static constexpr MemoryOrder seq_cst = cuda::memory_order_seq_cst;
  static constexpr bool is_float = std::is_floating_point<T>::value;
  static constexpr bool is_signed = std::is_signed<T>::value;

 public:
  using value_type = T;
  using difference_type = typename std::conditional<std::is_pointer<T>::value, ptrdiff_t, T>::type;
  static constexpr bool is_always_lock_free = true;

  WARPSAN_HOST_DEVICE bool is_lock_free() const volatile noexcept { return true; }

  WARPSAN_HOST_DEVICE T load(MemoryOrder order = seq_cst) const volatile noexcept {
    return Access::load(object(), order);
  }
  WARPSAN_HOST_DEVICE operator T() const volatile noexcept { return load(); }
  WARPSAN_HOST_DEVICE void store(T value, MemoryOrder order = seq_cst) const volatile noexcept {
    Access::template apply<AtomicOp::store>(object(), order, value, value);
  }
  WARPSAN_HOST_DEVICE T exchange(T value, MemoryOrder order = seq_cst) const volatile noexcept {
    return Access::template apply<AtomicOp::exchange>(object(), order, value, value);
  }

  WARPSAN_HOST_DEVICE bool compare_exchange_strong(T& expected, T value, MemoryOrder order = seq_cst) const
      volatile noexcept {
    const T wanted = expected;
    const T old = Access::template apply<AtomicOp::compare_exchange>(object(), order, value, wanted);
    if (Access::same(old, wanted)) return true;
    expected = old;
    return false;
  }
  WARPSAN_HOST_DEVICE bool compare_exchange_strong(T& expected, T value, MemoryOrder success, MemoryOrder failure) const
      volatile noexcept {
    // The builtin has one order for both outcomes, so an attempt that is bound to fail only loads.
    if (failure == cuda::memory_order_relaxed) {
      const T old = load(failure);
      if (!Access::same(old, expected)) {
        expected = old;
        return false;
      }
    }
    return compare_exchange_strong(expected, value, strongest(success, failure));
  }
  template <class... Orders>
  WARPSAN_HOST_DEVICE bool compare_exchange_weak(T& expected, T value, Orders... orders) const volatile noexcept {
    return compare_exchange_strong(expected, value, orders...);
  }

  WARPSAN_HOST_DEVICE void wait(T old, MemoryOrder order = seq_cst) const volatile noexcept {
    while (Access::same(load(order), old)) let_others_run();
  }
  // Waiting threads poll, so there is nobody to wake.
  WARPSAN_HOST_DEVICE void notify_one() const volatile noexcept {}
  WARPSAN_HOST_DEVICE void notify_all() const volatile noexcept {}

  WARPSAN_HOST_DEVICE T fetch_add(difference_type step, MemoryOrder order = seq_cst) const volatile noexcept {
    if constexpr (sizeof(T) == 16) {
      return modify<AtomicOp::add>(step, order, [step](T old) { return static_cast<unsigned __int128>(old) + step; });
    } else if constexpr (std::is_integral<T>::value || std::is_pointer<T>::value) {
      const T bytes = device::from_bits<T>(static_cast<unsigned long long>(step) * Stride<T>::value);
      return modify<AtomicOp::add>(bytes, order, [bytes](T old) { return wrapping_sum(old, bytes); });
    } else {
      return modify<AtomicOp::add_float>(step, order, [step](T old) { return old + step; });
    }
  }
  WARPSAN_HOST_DEVICE T fetch_sub(difference_type step, MemoryOrder order = seq_cst) const volatile noexcept {
    if constexpr (std::is_integral<difference_type>::value) {
      return fetch_add(static_cast<difference_type>(0ULL - step), order);
    } else {
      return fetch_add(-step, order);
    }
  }

#define WARPSAN_EXTREME(name, keeps_old)                                                             \
  WARPSAN_HOST_DEVICE T fetch_##name(T value, MemoryOrder order = seq_cst) const volatile noexcept { \
    constexpr AtomicOp op = is_float    ? AtomicOp::name##_float                                     \
                            : is_signed ? AtomicOp::name##_signed                                    \
                                        : AtomicOp::name##_unsigned;                                 \
    return modify<op>(value, order, [value](T old) { return keeps_old ? old : value; });             \
  }
  WARPSAN_EXTREME(min, old < value)
  WARPSAN_EXTREME(max, value < old)
#undef WARPSAN_EXTREME

#define WARPSAN_BITWISE(name, op)                                                                    \
  WARPSAN_HOST_DEVICE T fetch_##name(T value, MemoryOrder order = seq_cst) const volatile noexcept { \
    return modify<AtomicOp::bit_##name>(value, order, [value](T old) { return old op value; });      \
  }                                                                                                  \
  WARPSAN_HOST_DEVICE T operator op##=(T value) const volatile noexcept { return fetch_##name(value) op value; }
  WARPSAN_BITWISE(and, &)
  WARPSAN_BITWISE(or, |)
  WARPSAN_BITWISE(xor, ^)
#undef WARPSAN_BITWISE

#define WARPSAN_ADDITIVE(name, op)                                                           \
  WARPSAN_HOST_DEVICE T operator op##=(difference_type step) const volatile noexcept {       \
    return fetch_##name(step) op step;                                                       \
  }                                                                                          \
  WARPSAN_HOST_DEVICE T operator op##op() const volatile noexcept { return *this op## = 1; } \
  WARPSAN_HOST_DEVICE T operator op##op(int) const volatile noexcept { return fetch_##name(1); }
  WARPSAN_ADDITIVE(add, +)
  WARPSAN_ADDITIVE(sub, -)
#undef WARPSAN_ADDITIVE

 private:
  friend Derived;
  AtomicOperations() = default;

  WARPSAN_HOST_DEVICE T* object() const volatile { return static_cast<const volatile Derived*>(this)->address(); }

  static WARPSAN_HOST_DEVICE T wrapping_sum(T a, T b) {
    return device::from_bits<T>(device::to_bits(a) + device::to_bits(b));
  }

  // Device code has `op` for the built-in types. Everything else retries `compute` until it takes effect.
  template <AtomicOp op, class Compute>
  WARPSAN_HOST_DEVICE T modify(__attribute__((unused)) T operand, MemoryOrder order, Compute compute) const volatile {
#ifdef __CUDA_ARCH__
    if (std::is_scalar<T>::value && sizeof(T) <= 8)
      return Access::template apply<op>(object(), order, operand, operand);
#endif
    T old = load(cuda::memory_order_relaxed);
    while (!compare_exchange_strong(old, static_cast<T>(compute(old)), order)) {
    }
    return old;
  }
};

}  // namespace concurrency
}  // namespace warpsan
