// Hints to the processor's cache. The address need not be valid.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpsan {

constexpr std::size_t kCacheLineBytes = 64;

// Into the second level. The rows of a matrix mostly fall into one set of the first.
[[gnu::always_inline]] inline void prefetch_for_read(std::uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
}
[[gnu::always_inline]] inline void prefetch_for_read(const void* address) {
  prefetch_for_read(reinterpret_cast<std::uintptr_t>(address));
}

// It also takes the line from the other cores. The builtin does not, for any of the generic x86-64 processors.
[[gnu::always_inline]] inline void prefetch_for_write(std::uintptr_t address) {
  asm("prefetchw (%0)" : : "r"(address));
}
[[gnu::always_inline]] inline void prefetch_for_write(const void* address) {
  prefetch_for_write(reinterpret_cast<std::uintptr_t>(address));
}

}  // namespace warpsan
