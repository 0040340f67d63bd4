// An allocator for a vector that may grow to many megabytes, and is filled from its start. Long ones get huge pages,
// which cost a tenth as much to touch for the first time.
#pragma once

#include <memory>

#include "emu/core/memory/pages.h"

namespace warpsan::emu {

template <class T>
struct PageAllocator {
  using value_type = T;

  bool operator==(const PageAllocator&) const = default;

  static T* allocate(std::size_t count) {
    if (count * sizeof(T) < 2 * kHugePageBytes) return std::allocator<T>().allocate(count);
    void* pages = reserve_pages(count * sizeof(T));
    prefer_huge_pages(pages, count * sizeof(T));
    return static_cast<T*>(pages);
  }

  static void deallocate(T* elements, std::size_t count) {
    if (count * sizeof(T) < 2 * kHugePageBytes) return std::allocator<T>().deallocate(elements, count);
    release_pages(elements, count * sizeof(T));
  }
};

}  // namespace warpsan::emu
