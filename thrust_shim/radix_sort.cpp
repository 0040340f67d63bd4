// Sorts numbers in scratch memory: a stable radix sort from the least significant digit, shared among the workers.
#include <warpsan/thrust/runtime.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <new>
#include <utility>
#include <vector>

#include "emu/support/assertion.h"
#include "thrust_shim/chunks.h"
#include "thrust_shim/numbers.h"

namespace warpsan::thrust_shim {
namespace {

// An unsigned number that orders as the key does. The two zeros get the same.
template <class Key>
std::uint64_t rank_of(Key key) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << (8 * sizeof(Key) - 1);
  constexpr std::uint64_t kAll = kSign | (kSign - 1);
  if constexpr (std::is_floating_point_v<Key>) {
    using Bits = std::conditional_t<sizeof(Key) == 4, std::uint32_t, std::uint64_t>;
    const std::uint64_t bits = key == 0 ? 0 : std::bit_cast<Bits>(key);
    return bits ^ ((bits & kSign) != 0 ? kAll : kSign);
  } else {
    return static_cast<std::make_unsigned_t<Key>>(key) ^ (std::is_signed_v<Key> ? kSign : 0);
  }
}

// The bits of a rank by which one pass sorts.
struct Digit {
  static constexpr int kMostBits = 11;

  int shift;
  std::uint32_t mask;

  template <class Key>
  [[nodiscard]] std::uint32_t of(Key key) const {
    return (rank_of(key) >> shift) & mask;
  }
};

// Covers the bits in which ranks differ. A pass is faster with fewer buckets, so the digits share those bits evenly.
std::vector<Digit> digits_for(std::uint64_t differing) {
  std::vector<Digit> digits;
  while (differing != 0) {
    const int shift = std::countr_zero(differing);
    const auto span = static_cast<int>(std::bit_width(differing >> shift));
    const int passes = (span + Digit::kMostBits - 1) / Digit::kMostBits;
    const int bits = (span + passes - 1) / passes;
    digits.push_back({shift, (1U << bits) - 1});
    differing &= ~(std::uint64_t{digits.back().mask} << shift);
  }
  return digits;
}

template <class T>
T* spare_array(Index count) {
  void* memory = __warpsan_call_scratch(count * sizeof(T));
  if (memory == nullptr) throw std::bad_alloc();
  return static_cast<T*>(memory);
}

struct NoValue {};

template <class Key, class Value>
class RadixSort {
 public:
  RadixSort(Key* keys, Value* values, Index count, bool descending)
      : given_{keys, values}, count_(count), descending_(descending), chunks_(count), next_(chunks_.count()) {}

  void run() {
    const std::vector<Digit> digits = digits_for(differing_bits());
    if (digits.empty()) return;
    Arrays from = given_;
    Arrays to{spare_array<Key>(count_), kHasValues ? spare_array<Value>(count_) : nullptr};
    for (const Digit digit : digits) {
      place_buckets(from.keys, digit);
      scatter(from, to, digit);
      std::swap(from, to);
    }
    if (from.keys != given_.keys) copy_back(from);
  }

 private:
  static constexpr bool kHasValues = !std::is_same_v<Value, NoValue>;

  struct Arrays {
    Key* keys;
    Value* values;
  };
  using Buckets = std::array<Index, std::size_t{1} << Digit::kMostBits>;

  [[nodiscard]] std::uint64_t differing_bits() const {
    std::atomic<std::uint64_t> all = 0;
    chunks_.each([&all, keys = given_.keys](Chunk chunk) {
      std::uint64_t differing = 0;
      for (Index i = chunk.begin; i < chunk.end; ++i) differing |= rank_of(keys[i]) ^ rank_of(keys[0]);
      all |= differing;
    });
    return all;
  }

  // Within a bucket, each chunk's keys follow those of the chunks before it, which keeps the sort stable.
  void place_buckets(const Key* keys, Digit digit) {
    chunks_.each([=, this](Chunk chunk) {
      Buckets& sizes = next_[chunk.number];
      std::fill_n(sizes.begin(), digit.mask + 1, 0);
      for (Index i = chunk.begin; i < chunk.end; ++i) ++sizes[digit.of(keys[i])];
    });
    Index placed = 0;
    for (std::uint32_t k = 0; k <= digit.mask; ++k) {
      for (Buckets& buckets : next_) placed += std::exchange(buckets[descending_ ? digit.mask - k : k], placed);
    }
    WARPSAN_CHECK(placed == count_);
  }

  void scatter(Arrays from, Arrays to, Digit digit) {
    chunks_.each([=, this](Chunk chunk) { scatter_chunk(chunk, from, to, digit, next_[chunk.number]); });
  }

  // Its operands are copies, which no store can change, so they stay in registers.
  static void scatter_chunk(Chunk chunk, Arrays from, Arrays to, Digit digit, Buckets& next) {
    for (Index i = chunk.begin; i < chunk.end; ++i) {
      const Key key = from.keys[i];
      const Index place = next[digit.of(key)]++;
      to.keys[place] = key;
      if constexpr (kHasValues) to.values[place] = from.values[i];
    }
  }

  void copy_back(Arrays from) const {
    chunks_.each([&](Chunk chunk) {
      std::copy(from.keys + chunk.begin, from.keys + chunk.end, given_.keys + chunk.begin);
      if constexpr (kHasValues)
        std::copy(from.values + chunk.begin, from.values + chunk.end, given_.values + chunk.begin);
    });
  }

  Arrays given_;
  Index count_;
  bool descending_;
  Chunks chunks_;
  std::vector<Buckets> next_;  // for each chunk, where its next key with each digit goes
};

template <class Value>
void radix_sort(void* keys, NumberOrder how, void* values, Index count) {
  with_type(how.type, [&]<class Key>(Key*) {
    RadixSort(static_cast<Key*>(keys), static_cast<Value*>(values), count, how.descending).run();
  });
}

}  // namespace

void sort_numbers(const void* keys, NumberOrder how, Index* order, Index count) {
  void* in_order = with_type(how.type, [&]<class Key>(Key*) -> void* {
    Key* copy = spare_array<Key>(count);
    for (Index k = 0; k < count; ++k) copy[k] = static_cast<const Key*>(keys)[order[k]];
    return copy;
  });
  radix_sort<Index>(in_order, how, order, count);
}

bool sort_without_order(const Algorithm& algorithm, void* keys, NumberOrder how, Payload payload, Index count) {
  const bool shuffles_ties = (algorithm.terms & kUnstable) != 0 && __warpsan_seed() != 0;
  if (shuffles_ties || holds_nan(keys, how.type, count)) return false;
  if (payload.data == nullptr) {
    radix_sort<NoValue>(keys, how, nullptr, count);
  } else if (payload.is_plain && payload.stride == sizeof(std::uint32_t)) {
    radix_sort<std::uint32_t>(keys, how, payload.data, count);
  } else if (payload.is_plain && payload.stride == sizeof(std::uint64_t)) {
    radix_sort<std::uint64_t>(keys, how, payload.data, count);
  } else {
    return false;
  }
  return true;
}

}  // namespace warpsan::thrust_shim
