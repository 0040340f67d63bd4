// GoogleTest assertions about findings:
//
//   WARPSAN_EXPECT_FINDING("race", transpose<<<grid, block>>>(in, out));
//   WARPSAN_EXPECT_CLEAN(thrust::sort(keys.begin(), keys.end()));
//
// A finding that a test expects does not fail the process. Neither macro synchronises, since that would hide races.
#pragma once

#include <gtest/gtest.h>
#include <warpsan/watch.h>

#include <string>

namespace warpsan {

// Watches from its construction until one of its two questions is asked.
class FindingWatch {
 public:
  FindingWatch() : watch_(warpsan_watch_begin()) {}
  FindingWatch(const FindingWatch&) = delete;
  FindingWatch& operator=(const FindingWatch&) = delete;
  ~FindingWatch() { finish(); }

  // Whether there was a finding of this kind, and no error of another kind.
  ::testing::AssertionResult found(const std::string& kind) {
    expected_kind_ = kind;
    finish();
    if (expected_ > 0 && unexpected_.empty()) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "expected a '" << kind << "' finding" << (expected_ > 0 ? " alone" : "")
                                         << ", but warpsan found " << (unexpected_.empty() ? "none" : "this:\n")
                                         << unexpected_;
  }

  // Whether there was no error.
  ::testing::AssertionResult clean() {
    finish();
    if (unexpected_.empty()) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "expected no error, but warpsan found this:\n" << unexpected_;
  }

 private:
  static bool visit(const WarpsanFinding* finding, void* context) {
    FindingWatch& self = *static_cast<FindingWatch*>(context);
    const bool expected = self.expected_kind_ == finding->kind;
    if (expected) ++self.expected_;
    if (!expected && finding->is_error) self.unexpected_ += finding->text;
    return expected;
  }

  void finish() {
    if (watch_ != nullptr) warpsan_watch_end(watch_, visit, this);
    watch_ = nullptr;
  }

  WarpsanWatch* watch_;
  std::string expected_kind_;
  std::string unexpected_;
  int expected_ = 0;
};

}  // namespace warpsan

// The statement comes last and is variadic, because a launch has commas outside any parentheses.
#define WARPSAN_WATCH(assertion, question, ...) \
  do {                                          \
    ::warpsan::FindingWatch warpsan_watch;      \
    {                                           \
      __VA_ARGS__;                              \
    }                                           \
    assertion(warpsan_watch.question);          \
  } while (false)

#define WARPSAN_EXPECT_FINDING(kind, ...) WARPSAN_WATCH(EXPECT_TRUE, found(kind), __VA_ARGS__)
#define WARPSAN_ASSERT_FINDING(kind, ...) WARPSAN_WATCH(ASSERT_TRUE, found(kind), __VA_ARGS__)
#define WARPSAN_EXPECT_CLEAN(...) WARPSAN_WATCH(EXPECT_TRUE, clean(), __VA_ARGS__)
#define WARPSAN_ASSERT_CLEAN(...) WARPSAN_WATCH(ASSERT_TRUE, clean(), __VA_ARGS__)
