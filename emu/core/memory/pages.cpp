#include "emu/core/memory/pages.h"

#include <sys/mman.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <string>

#include "emu/core/events/hooks.h"

namespace warpsan::emu {
namespace {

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

void* reserve_pages(std::size_t bytes) { return map(nullptr, bytes, 0); }

void reserve_pages_at(void* address, std::size_t bytes) { map(address, bytes, MAP_FIXED_NOREPLACE); }

void release_pages(void* address, std::size_t bytes) { munmap(address, bytes); }

// Mapping afresh also frees the page tables, which MADV_DONTNEED keeps.
void reset_pages(void* address, std::size_t bytes) { map(address, bytes, MAP_FIXED); }

void prefer_huge_pages(void* address, std::size_t bytes) {
  const auto start = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t first = round_up(start, kHugePageBytes);
  const std::uintptr_t last = (start + bytes) / kHugePageBytes * kHugePageBytes;
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
}

void GrowingPages::reserve(std::size_t bytes) {
  if (bytes <= bytes_) return;
  if (data_ != nullptr) release_pages(data_, bytes_);
  bytes_ = round_up(bytes, std::size_t{64} << 10);
  data_ = static_cast<std::byte*>(reserve_pages(bytes_));
}

}  // namespace warpsan::emu
