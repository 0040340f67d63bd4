#include "detectors/happens_before/vector_clock.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>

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
  std::array<Twins, 6> all;
  for (int step = 0; step < 5000; ++step) {
    Twins& one = all[random() % all.size()];
    const Twins other = all[random() % all.size()];
    if (random() % 50 == 0) one = {};
    if (random() % 3 == 0) {
      one.clock.join(other.clock);
      for (const auto& [key, value] : other.plain) one.plain[key] = std::max(one.plain[key], value);
    } else {
      const std::uint64_t key = keys[random() % keys.size()], value = 1 + random() % (step + 1);
      one.clock.raise(key, value);
      one.plain[key] = std::max(one.plain[key], value);
    }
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

}  // namespace
