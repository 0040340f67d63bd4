// Virtual memory that costs nothing until it is touched.
#pragma once

#include <cstddef>

namespace warpsan::emu {

constexpr std::size_t kPageBytes = 4096;
constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

constexpr std::size_t round_up(std::size_t value, std::size_t step) { return (value + step - 1) / step * step; }

// Zero-filled. Ends the run if the system refuses.
void* reserve_pages(std::size_t bytes);
void reserve_pages_at(void* address, std::size_t bytes);
// `bytes` is what reserve_pages() was asked for.
void release_pages(void* address, std::size_t bytes);

// Gives the pages back to the system, and keeps the range, now zero-filled.
void reset_pages(void* address, std::size_t bytes);
// The same, at a third of the cost, for a range that is mapped as it was reserved. It keeps its page tables.
void discard_pages(void* address, std::size_t bytes);

// For a range that is about to be used densely.
void prefer_huge_pages(void* address, std::size_t bytes);

// Pages that are replaced, and their contents lost, whenever more are needed.
class GrowingPages {
 public:
  GrowingPages() = default;
  ~GrowingPages() {
    if (data_ != nullptr) release_pages(data_, bytes_);
  }
  GrowingPages(const GrowingPages&) = delete;
  GrowingPages& operator=(const GrowingPages&) = delete;

  void reserve(std::size_t bytes);
  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  std::byte* data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace warpsan::emu
