// The process's own status is part of this test: every finding below is expected, so it must exit with 0.
#include <gtest/gtest-spi.h>
#include <warpsan/gtest.h>

#include "tests/report/fake_runtime.h"

namespace {

using warpsan::report::Kind;
using warpsan::report::Severity;

void race() { fake_runtime::find(Kind::race, Severity::error, 1); }

TEST(Helper, SeesAFindingEachTimeItIsCaused) {
  WARPSAN_EXPECT_FINDING("race", race());
  WARPSAN_EXPECT_CLEAN(fake_runtime::launch());
  WARPSAN_ASSERT_FINDING("race", fake_runtime::launch(), race());
}

TEST(Helper, FailsWhenTheFindingIsMissing) {
  EXPECT_NONFATAL_FAILURE(WARPSAN_EXPECT_FINDING("race", fake_runtime::launch()), "but warpsan found none");
}

TEST(Helper, ShowsTheFindingThatItDidNotExpect) {
  warpsan::FindingWatch outer;
  EXPECT_NONFATAL_FAILURE(WARPSAN_EXPECT_CLEAN(race()), "kernel.cu:1:3: error: a made-up fault [race]");
  EXPECT_NONFATAL_FAILURE(WARPSAN_EXPECT_FINDING("misaligned", race()), "a made-up fault [race]");
  EXPECT_TRUE(outer.found("race"));
}

TEST(Helper, AWarningIsClean) { WARPSAN_EXPECT_CLEAN(fake_runtime::find(Kind::leak, Severity::warning, 2)); }

}  // namespace
