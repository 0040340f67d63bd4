// Assertions on warpsan's own invariants. A fault in the user's program is never one: that is a finding.
#pragma once

namespace warpsan {

// The sanitizer build is one.
#ifdef WARPSAN_DEBUG_CHECKS
constexpr bool kIsCheckingBuild = true;
#else
constexpr bool kIsCheckingBuild = false;
#endif

struct FailedAssertion {
  const char* condition;
  const char* file;
  unsigned line;
};

// Replaces the default handler, which prints the assertion and aborts. `handler` must not return.
void set_assertion_handler(void (*handler)(const FailedAssertion&));

// In the checking build, the checks that are inlined into programs call it too.
[[noreturn, gnu::cold, gnu::visibility("default")]] void fail_assertion(const FailedAssertion& assertion);

}  // namespace warpsan

// Checked in every build, like ThreadSanitizer's CHECK: a detector whose state is wrong must not go on to say "clean".
#define WARPSAN_CHECK(condition)                        \
  (__builtin_expect(static_cast<bool>(condition), true) \
       ? void()                                         \
       : ::warpsan::fail_assertion({#condition, __FILE_NAME__, __LINE__}))

// For code that runs once for each access or lane. Checked only in the checking build.
#define WARPSAN_DCHECK(condition) WARPSAN_CHECK(!::warpsan::kIsCheckingBuild || (condition))
