#include "emu/core/memory/host_stacks.h"

#include <unwind.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "emu/support/spin_lock.h"

namespace warpsan::emu {
namespace {

constexpr std::size_t kMostFrames = 48;
// A recursive function has ever new stacks. Beyond this many for one site and depth, or in all, sites go without.
constexpr std::size_t kMostStacksAtOneDepth = 64;
constexpr std::size_t kMostStacks = std::size_t{1} << 16;

struct SiteWithStack : Site {
  std::vector<std::uintptr_t> return_addresses;
  std::vector<const std::uintptr_t*> slots;  // where on the stack each was found

  // Unwinding takes ten times as long as a whole launch. But if the stack pointer is the same, and each slot still has
  // its return address, then the stack is the same.
  [[clang::no_sanitize("address")]] [[nodiscard]] bool is_current() const {
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (*slots[i] != return_addresses[i]) return false;
    }
    return true;
  }
};

struct KnownStacks {
  SpinLock lock;
  std::deque<SiteWithStack> all;
  // By the plain site, and the frame of with_host_stack(). Threads' stacks are apart, so that also tells the thread.
  std::map<std::pair<const Site*, const void*>, std::vector<const SiteWithStack*>> by_depth;
};

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* argument) {
  auto& site = *static_cast<SiteWithStack*>(argument);
  int was_interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
  if (address == 0 || was_interrupted != 0 || site.slots.size() == kMostFrames) return _URC_END_OF_STACK;
  // The unwinder gives the canonical frame address of the callee, just below which x86-64 keeps the return address.
  site.return_addresses.push_back(address);
  site.slots.push_back(reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context)) - 1);
  return _URC_NO_REASON;
}

}  // namespace

[[gnu::noinline]] const Site* with_host_stack(const Site* site) {
  if (site == nullptr || (site->flags & Site::kHasHostStack) != 0) return site;
  auto& known = immortal<KnownStacks>();
  std::unique_lock guard(known.lock);
  if (known.all.size() == kMostStacks) return site;
  std::vector<const SiteWithStack*>& candidates = known.by_depth[{site, __builtin_frame_address(0)}];
  if (const auto found = std::ranges::find_if(candidates, &SiteWithStack::is_current); found != candidates.end())
    return *found;
  if (candidates.size() == kMostStacksAtOneDepth) return site;

  guard.unlock();
  SiteWithStack made{*site};
  made.flags |= Site::kHasHostStack;
  _Unwind_Backtrace(add_frame, &made);
  // The first frame is this function's own, whose callee differs from call to call.
  made.return_addresses.erase(made.return_addresses.begin());
  made.slots.erase(made.slots.begin());
  guard.lock();
  return candidates.emplace_back(&known.all.emplace_back(std::move(made)));
}

std::span<const std::uintptr_t> host_stack_of(const Site& site) {
  if ((site.flags & Site::kHasHostStack) == 0) return {};
  return static_cast<const SiteWithStack&>(site).return_addresses;
}

}  // namespace warpsan::emu
