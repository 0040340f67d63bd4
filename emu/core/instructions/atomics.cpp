#include "emu/core/instructions/atomics.h"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include "emu/abi/entry_points.h"
#include "emu/core/events/hooks.h"
#include "emu/core/instructions/warp_moves.h"
#include "emu/support/assertion.h"

namespace warpsan::emu {
namespace {

// Halves are added as floats. binary32 has over twice binary16's precision, so rounding twice gives the same result.
float from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  float magnitude =
      std::ldexp(static_cast<float>(exponent == 0 ? fraction : fraction + 1024), std::max(exponent, 1) - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

std::uint16_t to_half(float value) {
  if (std::isnan(value)) return 0x7fff;
  const unsigned sign = std::signbit(value) ? 0x8000 : 0;
  if (std::fabs(value) >= 65520.0F) return sign | 0x7c00;
  const int exponent = value == 0 ? -14 : std::max(std::ilogb(value), -14);
  return sign | (((exponent + 14) << 10) + std::lrint(std::ldexp(std::fabs(value), 10 - exponent)));
}

std::uint16_t add_halves(std::uint16_t a, std::uint16_t b) { return to_half(from_half(a) + from_half(b)); }

std::uint16_t add_bfloats(std::uint16_t a, std::uint16_t b) {
  const std::uint32_t sum = add_floats(std::uint32_t{a} << 16, std::uint32_t{b} << 16);
  return std::isnan(std::bit_cast<float>(sum)) ? 0x7fff : (sum + 0x7fff + (sum >> 16 & 1)) >> 16;
}

template <class Bits>
Bits by_halves(Bits a, Bits b, std::uint16_t (*add)(std::uint16_t, std::uint16_t)) {
  const std::uint32_t high = sizeof(Bits) > 2 ? add(std::uint64_t{a} >> 16, std::uint64_t{b} >> 16) : 0;
  return static_cast<Bits>(high << 16 | add(a, b));
}

template <class Bits, class Operation>
Bits on_floats(Bits a, Bits b, Operation operation) {
  if constexpr (sizeof(Bits) <= 2) {
    return static_cast<Bits>(to_half(operation(from_half(a), from_half(b))));
  } else {
    using Float = std::conditional_t<sizeof(Bits) == 4, float, double>;
    return std::bit_cast<Bits>(operation(std::bit_cast<Float>(a), std::bit_cast<Float>(b)));
  }
}

std::uint32_t flushed(std::uint32_t bits) { return (bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits; }

template <class Bits>
[[gnu::always_inline]] inline Bits updated(AtomicOp op, Bits old, Bits value, Bits expected) {
  using Signed = std::make_signed_t<Bits>;
  switch (op) {
    case AtomicOp::load: return old;
    case AtomicOp::store:
    case AtomicOp::exchange: return value;
    case AtomicOp::compare_exchange: return old == expected ? value : old;
    case AtomicOp::add: return old + value;
    case AtomicOp::bit_and: return old & value;
    case AtomicOp::bit_or: return old | value;
    case AtomicOp::bit_xor: return old ^ value;
    case AtomicOp::min_signed: return std::min<Signed>(old, value);
    case AtomicOp::max_signed: return std::max<Signed>(old, value);
    case AtomicOp::min_unsigned: return std::min(old, value);
    case AtomicOp::max_unsigned: return std::max(old, value);
    case AtomicOp::increment: return old >= value ? 0 : old + 1;
    case AtomicOp::decrement: return old == 0 || old > value ? value : old - 1;
    case AtomicOp::add_float: return on_floats(old, value, [](auto a, auto b) { return a + b; });
    case AtomicOp::min_float: return on_floats(old, value, [](auto a, auto b) { return std::fmin(a, b); });
    case AtomicOp::max_float: return on_floats(old, value, [](auto a, auto b) { return std::fmax(a, b); });
    case AtomicOp::add_half2: return by_halves(old, value, add_halves);
    case AtomicOp::add_bfloat16: return by_halves(old, value, add_bfloats);
  }
  return old;
}

// Outside shared memory, a GPU's addition of floats flushes subnormal operands and results to zero.
template <class Bits>
[[gnu::always_inline]] inline Bits updated_in_global(AtomicOp op, Bits old, Bits value, Bits expected) {
  return sizeof(Bits) == 4 && op == AtomicOp::add_float
             ? static_cast<Bits>(flushed(add_floats(flushed(old), flushed(value))))
             : updated(op, old, value, expected);
}

// Replaces the location's value with change(value), and returns the one that it has replaced.
template <class Bits, class Change>
[[gnu::always_inline]] inline Bits change_atomically(Bits* location, Change change) {
  Bits old = __atomic_load_n(location, __ATOMIC_SEQ_CST);
  while (true) {
    const Bits next = change(old);
    if (next == old || __atomic_compare_exchange_n(location, &old, next, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
      return old;
  }
}

template <class Bits>
[[gnu::always_inline]] inline Bits perform(void* address, AtomicOp op, Bits value, Bits expected, bool shared) {
  auto* location = static_cast<Bits*>(address);
  if (shared) return std::exchange(*location, updated(op, *location, value, expected));
  if (op == AtomicOp::add) return __atomic_fetch_add(location, value, __ATOMIC_SEQ_CST);
  return change_atomically(location, [&](Bits old) { return updated_in_global(op, old, value, expected); });
}

void update_lane_by_lane(const WarpAddresses& addresses, unsigned size, AtomicOp op, WarpOperands& operands,
                         Space space) {
  for (const unsigned id : SetBits(addresses.active)) {
    const Atomic atomic{addresses.of(id), wide_value(operands, WarpOperands::kValue, id),
                        wide_value(operands, WarpOperands::kExpected, id), size, op};
    set_wide_value(operands, WarpOperands::kValue, id, atomic.execute(space));
  }
}

// A locked instruction costs much the same for any size, so one serves as many lanes as it can.
[[gnu::always_inline]] inline void update_global_words(const WarpAddresses& addresses, AtomicOp op,
                                                       WarpOperands& operands) {
  Row& results = operands.rows[WarpOperands::kValue];
  const Row values = results;
  const Row& expected = operands.rows[WarpOperands::kExpected];
  const auto update = [&](unsigned id, std::uint32_t old) __attribute__((always_inline)) {
    results[id] = old;
    return updated_in_global(op, old, values[id], expected[id]);
  };
  if (addresses.pattern.stride == 0) {
    change_atomically(reinterpret_cast<std::uint32_t*>(addresses.first), [&](std::uint32_t word) {
      for (const unsigned id : SetBits(addresses.active)) word = update(id, word);
      return word;
    });
  } else if (addresses.pattern.stride == kWordBytes && addresses.active == kAllLanes &&
             reinterpret_cast<std::uintptr_t>(addresses.first) % sizeof(std::uint64_t) == 0) {
    for (unsigned id = 0; id < kWarpSize; id += 2) {
      change_atomically(reinterpret_cast<std::uint64_t*>(addresses.first) + id / 2, [&](std::uint64_t pair) {
        return std::uint64_t{update(id + 1, pair >> 32)} << 32 | update(id, pair);
      });
    }
  } else {
    for (const unsigned id : SetBits(addresses.active))
      results[id] = perform(addresses.of(id), op, values[id], expected[id], false);
  }
}

// The processor has only a compare-exchange of this size. Returns the old value's low half.
std::uint64_t perform_wide(void* address, AtomicOp op, WideOperands& operands) {
  auto* const place = static_cast<unsigned __int128*>(address);
  if (op == AtomicOp::load) {
    operands.old = __sync_val_compare_and_swap(place, 0, 0);
  } else if (op == AtomicOp::compare_exchange) {
    operands.old = __sync_val_compare_and_swap(place, operands.expected, operands.value);
  } else {
    for (unsigned __int128 guess = 0;
         (operands.old = __sync_val_compare_and_swap(place, guess, operands.value)) != guess;)
      guess = operands.old;
  }
  return static_cast<std::uint64_t>(operands.old);
}

}  // namespace

std::uint64_t Atomic::execute(Space space) const {
  WARPSAN_DCHECK(is_aligned() && std::has_single_bit(size) && (size <= 8 || wide != nullptr));
  if (wide != nullptr) return perform_wide(address, op, *wide);
  const bool shared = space == Space::shared;
  switch (size) {
    case 1: return perform<std::uint8_t>(address, op, value, expected, shared);
    case 2: return perform<std::uint16_t>(address, op, value, expected, shared);
    case 4: return perform<std::uint32_t>(address, op, value, expected, shared);
    default: return perform<std::uint64_t>(address, op, value, expected, shared);
  }
}

void update_shared_memory(const WarpAddresses& addresses, unsigned size, AtomicOp op, WarpOperands& operands) {
  Row& values = operands.rows[WarpOperands::kValue];
  const auto update_words = [&](AtomicOp known) __attribute__((always_inline)) {
    moves::for_lanes(addresses.active, false, [&](unsigned id) __attribute__((always_inline)) {
      values[id] =
          perform<std::uint32_t>(addresses.of(id), known, values[id], operands.rows[WarpOperands::kExpected][id], true);
    });
  };
  if (size == kWordBytes && op == AtomicOp::add) return update_words(AtomicOp::add);
  if (size == kWordBytes) return update_words(op);
  update_lane_by_lane(addresses, size, op, operands, Space::shared);
}

void update_global_memory(const WarpAddresses& addresses, unsigned size, AtomicOp op, WarpOperands& operands) {
  if (size != kWordBytes) return update_lane_by_lane(addresses, size, op, operands, Space::global);
  if (op == AtomicOp::add) return update_global_words(addresses, AtomicOp::add, operands);
  if (op == AtomicOp::add_float) return update_global_words(addresses, AtomicOp::add_float, operands);
  update_global_words(addresses, op, operands);
}

std::uint64_t __warpsan_rt_atomic(Lane* lane, const Site* site, Object* object, void* address, std::uint64_t value,
                                  std::uint64_t expected, AtomicOp op, Order order) {
  return hooks::on_atomic(*lane, *site, *object, {address, value, expected, site->size, op, order});
}

std::uint64_t __warpsan_rt_wide_atomic(Lane* lane, const Site* site, Object* object, void* address, std::uint64_t low,
                                       std::uint64_t high, std::uint64_t expected_low, std::uint64_t expected_high,
                                       AtomicOp op, Order order) {
  using Wide = unsigned __int128;
  WideOperands operands{Wide{high} << 64 | low, Wide{expected_high} << 64 | expected_low};
  const std::uint64_t old = hooks::on_atomic(
      *lane, *site, *object, {.address = address, .size = sizeof(Wide), .op = op, .order = order, .wide = &operands});
  lane->result = operands.old >> 64;
  return old;
}

std::uint64_t __warpsan_rt_high_half(Lane* lane, const Site* /*site*/) { return lane->result; }

// Every access takes effect at once, so a fence matters only to the race detector.
void __warpsan_rt_fence(Lane* lane, const Site* /*site*/, Order order, Scope scope) {
  hooks::on_fence(*lane, order, scope);
}

void __warpsan_rt_grid_dependency_wait(Lane* lane, const Site* /*site*/) { hooks::on_grid_dependency_wait(*lane); }

}  // namespace warpsan::emu
