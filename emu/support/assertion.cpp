#include "emu/support/assertion.h"

#include <cstdio>
#include <cstdlib>

namespace warpsan {
namespace {

void (*assertion_handler)(const FailedAssertion&) = nullptr;

}  // namespace

void set_assertion_handler(void (*handler)(const FailedAssertion&)) { assertion_handler = handler; }

void fail_assertion(const FailedAssertion& assertion) {
  if (assertion_handler != nullptr) assertion_handler(assertion);
  std::fprintf(stderr, "warpsan: %s:%u: the assertion `%s` failed\n", assertion.file, assertion.line,
               assertion.condition);
  std::abort();
}

}  // namespace warpsan
