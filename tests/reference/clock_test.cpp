#include "detectors/happens_before/vector_clock.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <vector>

static std::uint64_t calls = 0;  // in vector_clock.cpp

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): -finstrument-functions calls these
extern "C" void __cyg_profile_func_enter(void* /*function*/, void* /*caller*/) { ++calls; }
extern "C" void __cyg_profile_func_exit(void* /*function*/, void* /*caller*/) {}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

using warpsan::detect::VectorClock;

struct Twins {
  VectorClock clock;
  std::map<std::uint64_t, std::uint64_t> plain;
};

TEST(VectorClock, AgreesWithAPlainMap) {
  std::mt19937_64 random(1);
  std::array<std::uint64_t, 40> keys{};
  for (std::uint64_t& key : keys) key = random() >> (1 + random() % 63);
  const auto near_a_key = [&] { return keys[random() % keys.size()] + random() % 2; };
  std::array<Twins, 6> all;
  for (int step = 0; step < 5000; ++step) {
    Twins& one = all[random() % all.size()];
    const Twins other = all[random() % all.size()];
    if (random() % 50 == 0) one = {};
    if (random() % 20 == 0) {
      const auto [first, end] = std::minmax({near_a_key(), near_a_key()});
      one.clock.erase_keys(first, end);
      one.plain.erase(one.plain.lower_bound(first), one.plain.lower_bound(end));
    } else if (random() % 3 == 0) {
      one.clock.join(other.clock);
      for (const auto& [key, value] : other.plain) one.plain[key] = std::max(one.plain[key], value);
    } else {
      const std::uint64_t key = keys[random() % keys.size()], value = 1 + random() % (step + 1);
      one.clock.raise(key, value);
      one.plain[key] = std::max(one.plain[key], value);
    }
    const std::uint64_t from = near_a_key();
    const auto next = one.plain.lower_bound(from);
    ASSERT_EQ(one.clock.first_key_from(from), next != one.plain.end() ? std::optional(next->first) : std::nullopt);
    for (const std::uint64_t key : keys) {
      ASSERT_EQ(one.clock.at(key), one.plain.contains(key) ? one.plain[key] : 0) << "at step " << step;
      if (one.clock.includes(other.clock)) {
        ASSERT_GE(one.clock.at(key), other.clock.at(key)) << "at step " << step;
      }
    }
  }
}

TEST(VectorClock, KnowsThatItIncludesItsAncestorAndLeavesItAlone) {
  VectorClock ancestor;
  for (std::uint64_t key = 0; key < 100; ++key) ancestor.raise(key, 5);
  VectorClock descendant = ancestor;
  descendant.raise(7, 6);
  EXPECT_TRUE(descendant.includes(ancestor));
  EXPECT_FALSE(ancestor.includes(descendant));
  EXPECT_EQ(ancestor.at(7), 5U);
}

// In each round, every stream follows the host and its own last operation, and then the host waits for them all.
std::uint64_t calls_for_rounds_of(std::uint64_t stream_count) {
  const std::uint64_t before = calls;
  VectorClock host;
  std::vector<VectorClock> streams(stream_count);
  for (std::uint64_t round = 1; round <= 3; ++round) {
    for (std::uint64_t key = 0; key < stream_count; ++key) {
      VectorClock operation = host;
      operation.join(streams[key]);
      operation.raise(key, round);
      streams[key] = operation;
    }
    for (const VectorClock& stream : streams) host.join(stream);
  }
  return calls - before;
}

TEST(VectorClock, JoinsTheClocksOfManyStreamsInLessThanQuadraticWork) {
  const std::uint64_t few = calls_for_rounds_of(128);
  ASSERT_GT(few, 0U);
  EXPECT_LT(calls_for_rounds_of(1024), 16 * few);
}

}  // namespace
