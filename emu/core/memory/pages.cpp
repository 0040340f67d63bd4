#include "emu/core/memory/pages.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "emu/core/events/hooks.h"
#include "emu/support/spin_lock.h"

namespace warpsan::emu {
namespace {

// Linux lets a process have about 65,000 mappings. Neighbours with the same flags count as one, so what uses them up is
// a hole, or a range with other advice. Released pages therefore stay mapped until they are wanted again, and only so
// many ranges have huge pages at a time.
constexpr std::size_t kMostHugeRanges = 1024;

struct PagePool {
  SpinLock lock;
  std::map<std::size_t, std::vector<void*>> spare;  // by size
  std::set<std::uintptr_t> huge_ranges;             // by their start
};

// Four sizes to each power of two, so that a released range is likely to serve again.
std::size_t pooled_size(std::size_t bytes) { return round_up(bytes, std::max(kPageBytes, std::bit_floor(bytes) / 4)); }

void* map(void* address, std::size_t bytes, int flags) {
  void* result =
      mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
  if (result == MAP_FAILED) {
    hooks::on_limit("cannot reserve " + std::to_string(bytes >> 20) + " MiB of address space (" + std::strerror(errno) +
                    "); warpsan needs `ulimit -v unlimited` and vm.overcommit_memory 0 or 1");
  }
  madvise(result, bytes, MADV_DONTDUMP);
  // Where huge pages are the system's default, they would make every sparse range dense.
  madvise(result, bytes, MADV_NOHUGEPAGE);
  return result;
}

}  // namespace

void* reserve_pages(std::size_t bytes) {
  auto& pool = immortal<PagePool>();
  std::unique_lock guard(pool.lock);
  std::vector<void*>& spare = pool.spare[pooled_size(bytes)];
  if (spare.empty()) {
    guard.unlock();
    return map(nullptr, pooled_size(bytes), 0);
  }
  void* pages = spare.back();
  spare.pop_back();
  return pages;
}

void reserve_pages_at(void* address, std::size_t bytes) { map(address, bytes, MAP_FIXED_NOREPLACE); }

void release_pages(void* address, std::size_t bytes) {
  reset_pages(address, pooled_size(bytes));
  auto& pool = immortal<PagePool>();
  const std::scoped_lock guard(pool.lock);
  pool.spare[pooled_size(bytes)].push_back(address);
}

// Mapping afresh also frees the page tables, which MADV_DONTNEED keeps.
void reset_pages(void* address, std::size_t bytes) {
  map(address, bytes, MAP_FIXED);
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  auto& pool = immortal<PagePool>();
  const std::scoped_lock guard(pool.lock);
  pool.huge_ranges.erase(pool.huge_ranges.lower_bound(start), pool.huge_ranges.lower_bound(start + bytes));
}

// The advice is refused if the program has locked the pages.
void discard_pages(void* address, std::size_t bytes) {
  if (madvise(address, bytes, MADV_DONTNEED) != 0) reset_pages(address, bytes);
}

void prefer_huge_pages(void* address, std::size_t bytes) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t first = round_up(start, kHugePageBytes);
  const std::uintptr_t last = (start + bytes) / kHugePageBytes * kHugePageBytes;
  if (first >= last) return;
  {
    auto& pool = immortal<PagePool>();
    const std::scoped_lock guard(pool.lock);
    if (pool.huge_ranges.size() == kMostHugeRanges) return;
    pool.huge_ranges.insert(first);
  }
  madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
}

void GrowingPages::reserve(std::size_t bytes) {
  if (bytes <= bytes_) return;
  if (data_ != nullptr) release_pages(data_, bytes_);
  bytes_ = round_up(bytes, std::size_t{64} << 10);
  data_ = static_cast<std::byte*>(reserve_pages(bytes_));
}

}  // namespace warpsan::emu
