// How cuRAND's host interface draws one series of values from many device generators.
//
// A GPU runs a generator in each of a fixed number of threads, on that thread's subsequence. The threads take turns to
// fill the output, a group of values each: one with XORWOW (two if they are normal), and four with Philox. A call
// starts at the thread after the one at which the last call stopped. This layout is what makes the values a GPU's.
#pragma once

#include <curand_kernel.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

namespace warpsan::libraries::random {

// A place in the series. With XORWOW it counts groups, and with Philox values.
using Position = std::uint64_t;

template <class State>
class Subsequences {
 public:
  static constexpr bool kIsPhilox = std::is_same_v<State, curandStatePhilox4_32_10>;
  static constexpr Position kThreads = kIsPhilox ? 65536 : 4096;
  static constexpr Position kPositionsPerGroup = kIsPhilox ? 4 : 1;

  Subsequences(std::uint64_t seed, Position start) : seed_(seed), start_(start) {}

  // `draw` makes a std::array of values from a State.
  template <class T, class Draw>
  void fill(Position position, T* out, std::size_t count, const Draw& draw) {
    constexpr std::size_t kWidth = std::tuple_size_v<decltype(draw(std::declval<State*>()))>;
    constexpr std::size_t kGroup = kIsPhilox ? kPositionsPerGroup : kWidth;
    std::size_t skipped = position % kPositionsPerGroup;
    for (Position group = position / kPositionsPerGroup; count != 0; ++group, skipped = 0) {
      State& kept = state_of(group % kThreads);
      State state = kept;
      std::array<T, kGroup> values;
      for (std::size_t i = 0; i < kGroup; i += kWidth) std::ranges::copy(draw(&state), values.begin() + i);

      const std::size_t taken = std::min(count, kGroup - skipped);
      out = std::copy_n(values.begin() + skipped, taken, out);
      count -= taken;
      // The next call makes an unfinished group again, and takes the rest of it.
      if (skipped + taken == kGroup) kept = state;
    }
  }

 private:
  // A thread starts as if each position before `start_` had used one word.
  State& state_of(Position thread) {
    if (states_.empty()) states_.resize(kThreads);
    if (!states_[thread]) {
      const Position groups = start_ / kPositionsPerGroup;
      const Position turns = groups / kThreads + (thread < groups % kThreads ? 1 : 0);
      curand_init(seed_, thread, turns * kPositionsPerGroup, &states_[thread].emplace());
    }
    return *states_[thread];
  }

  std::uint64_t seed_;
  Position start_;
  std::vector<std::optional<State>> states_;
};

}  // namespace warpsan::libraries::random
