// The checking build's second shadow of an object: a plain History for every byte. See race/cross_check.h.
#pragma once

#include <map>

#include "detectors/shadow/history.h"
#include "emu/support/assertion.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {

class Mirror {
 public:
  // Bytes that have one history.
  struct Span {
    History history;
    bool raced_in_mirror = false, raced_in_shadow = false;
  };

  // Calls visit(address, size, Span&) for the spans that make up the range, in order.
  template <class Visit>
  void for_each_span(std::uintptr_t address, std::size_t bytes, Visit visit) {
    const auto end = split_at(address + bytes);
    for (auto span = split_at(address); span != end; ++span)
      visit(span->first, std::next(span)->first - span->first, span->second);
  }
  template <class Visit>
  void for_each_history(Visit visit) {
    for (auto& [address, span] : spans_) visit(span.history);
  }
  void clear() { spans_.clear(); }

 private:
  std::map<std::uintptr_t, Span>::iterator split_at(std::uintptr_t address) {
    const auto next = spans_.upper_bound(address);
    if (next == spans_.begin()) return spans_.emplace_hint(next, address, Span());
    return spans_.try_emplace(next, address, std::prev(next)->second);
  }

  // Each reaches to the next.
  std::map<std::uintptr_t, Span> spans_;
};

// Hold it from before a change to shadow memory until the mirror has had the same, so that both see one order. In an
// ordinary build it is nothing.
class MirrorLock {
 public:
  [[gnu::always_inline]] MirrorLock() {
    if constexpr (kIsCheckingBuild) shared_lock().lock();
  }
  [[gnu::always_inline]] ~MirrorLock() {
    if constexpr (kIsCheckingBuild) shared_lock().unlock();
  }
  MirrorLock(const MirrorLock&) = delete;
  MirrorLock& operator=(const MirrorLock&) = delete;

 private:
  static SpinLock& shared_lock();
};

}  // namespace warpsan::detect
