// Assertions on warpsan's own invariants. A fault in the user's program is never one: that is a finding.
#pragma once

namespace warpsan {

struct FailedAssertion {
  const char* condition;
  const char* file;
  unsigned line;
};

// Replaces the default handler, which prints the assertion and aborts. `handler` must not return.
void set_assertion_handler(void (*handler)(const FailedAssertion&));

[[noreturn, gnu::cold]] void fail_assertion(const FailedAssertion& assertion);

}  // namespace warpsan

// Checked in every build, like ThreadSanitizer's CHECK: a detector whose state is wrong must not go on to say "clean".
#define WARPSAN_CHECK(condition)                        \
  (__builtin_expect(static_cast<bool>(condition), true) \
       ? void()                                         \
       : ::warpsan::fail_assertion({#condition, __FILE_NAME__, __LINE__}))

// For code that runs once for each access or lane. Checked only where the build defines WARPSAN_DEBUG_CHECKS, as the
// sanitizer build does.
#ifdef WARPSAN_DEBUG_CHECKS
#define WARPSAN_DCHECK(condition) WARPSAN_CHECK(condition)
#else
#define WARPSAN_DCHECK(condition) static_cast<void>(false && (condition))
#endif
