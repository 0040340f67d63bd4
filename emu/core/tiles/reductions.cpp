#include "emu/core/tiles/reductions.h"

#include <warpsan/math_calls.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "emu/core/tiles/elements.h"
#include "emu/support/assertion.h"

namespace warpsan::emu {
namespace {

// The elements of one reduction.
struct ReducedBytes {
  std::byte* destination;
  const std::byte* source;
  std::size_t bytes;

  // Replaces each element of the destination with combine(that element, the source's).
  template <class T, class Combine>
  void update(Combine combine) const {
    WARPSAN_CHECK(bytes % sizeof(T) == 0 && reinterpret_cast<std::uintptr_t>(destination) % sizeof(T) == 0);
    for (std::size_t offset = 0; offset < bytes; offset += sizeof(T)) {
      T operand;
      std::memcpy(&operand, source + offset, sizeof operand);
      const std::atomic_ref element(*reinterpret_cast<T*>(destination + offset));
      T old = element.load(std::memory_order_relaxed);
      while (!element.compare_exchange_weak(old, combine(old, operand), std::memory_order_relaxed)) {
      }
    }
  }
};

template <class T>
T reduced_integer(Reduction reduction, T old, T operand) {
  using Unsigned = std::make_unsigned_t<T>;
  switch (reduction) {
    case Reduction::add: return static_cast<T>(static_cast<Unsigned>(old) + static_cast<Unsigned>(operand));
    case Reduction::min: return std::min(old, operand);
    case Reduction::max: return std::max(old, operand);
    case Reduction::increment: return old >= operand ? 0 : old + 1;
    case Reduction::decrement: return old == 0 || old > operand ? operand : old - 1;
    case Reduction::bit_and: return old & operand;
    case Reduction::bit_or: return old | operand;
    case Reduction::bit_xor: return old ^ operand;
    case Reduction::none: break;
  }
  return operand;
}

template <class T>
void reduce_integers(const ReducedBytes& elements, Reduction reduction) {
  elements.update<T>([=](T old, T operand) { return reduced_integer(reduction, old, operand); });
}

// A minimum or maximum ignores a NaN, and takes -0 to be below +0.
double reduced_narrow(Reduction reduction, double old, double operand) {
  if (reduction == Reduction::add) return old + operand;
  if (std::isnan(old)) return operand;
  if (std::isnan(operand)) return old;
  const bool old_is_lower = old == operand ? std::signbit(old) : old < operand;
  return old_is_lower == (reduction == Reduction::min) ? old : operand;
}

void reduce_narrow_floats(const ReducedBytes& elements, Reduction reduction, Narrow format) {
  elements.update<std::uint16_t>([=](std::uint16_t old, std::uint16_t operand) {
    const double result =
        reduced_narrow(reduction, __warpsan_math_widen(old, format), __warpsan_math_widen(operand, format));
    return static_cast<std::uint16_t>(__warpsan_math_narrow(result, format, Rounding::rn));
  });
}

void add_floats(const ReducedBytes& elements, bool flushes) {
  const auto flushed = [=](float x) { return flushes && !std::isnormal(x) && std::isfinite(x) ? x * 0 : x; };
  elements.update<float>([=](float old, float operand) {
    const float sum = flushed(flushed(old) + flushed(operand));
    return std::isnan(sum) ? std::bit_cast<float>(0x7fffffff) : sum;
  });
}

// A NaN among doubles keeps its bits.
void add_doubles(const ReducedBytes& elements) {
  elements.update<double>([](double old, double operand) {
    if (std::isnan(operand)) return operand;
    return std::isnan(old) ? old : old + operand;
  });
}

}  // namespace

bool has_reduction(ElementType type, Reduction reduction) {
  using enum ElementType;
  const bool has_all_but_counting = type == u32 || type == s32 || type == u64;
  switch (reduction) {
    case Reduction::none: return true;
    case Reduction::add: return has_all_but_counting || (is_floating(type) && bits_of(type) >= 16);
    case Reduction::min:
    case Reduction::max: return has_all_but_counting || type == s64 || type == f16 || type == bf16;
    case Reduction::increment:
    case Reduction::decrement: return type == u32;
    case Reduction::bit_and:
    case Reduction::bit_or:
    case Reduction::bit_xor: return has_all_but_counting;
  }
  return false;
}

void reduce_bytes(std::byte* destination, const std::byte* source, std::size_t bytes, Reduction reduction,
                  ElementType type) {
  if (reduction == Reduction::none) {
    std::memmove(destination, source, bytes);
    return;
  }
  WARPSAN_CHECK(has_reduction(type, reduction));
  const ReducedBytes elements{destination, source, bytes};
  using enum ElementType;
  switch (type) {
    case u32: reduce_integers<std::uint32_t>(elements, reduction); break;
    case s32: reduce_integers<std::int32_t>(elements, reduction); break;
    case u64: reduce_integers<std::uint64_t>(elements, reduction); break;
    case s64: reduce_integers<std::int64_t>(elements, reduction); break;
    case f16: reduce_narrow_floats(elements, reduction, Narrow::half); break;
    case bf16: reduce_narrow_floats(elements, reduction, Narrow::bfloat16); break;
    case f64: add_doubles(elements); break;
    default: add_floats(elements, type == f32_ftz || type == tf32_ftz); break;
  }
}

}  // namespace warpsan::emu
