// A set of an object's bytes that only grows, and that can tell quickly when it has whole pages.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace warpsan::detect {

class Coverage {
 public:
  // Until this is called it is empty, and costs nothing.
  void prepare(std::size_t object_bytes) {
    if (!bytes_.empty()) return;
    const std::size_t pages = object_bytes / kPageBytes + 1;
    bytes_.resize(pages * kBits);
    full_words_.resize(pages);
    pages_.resize(pages / kBits + 1);
    add(object_bytes, pages * kPageBytes);
  }

  // These take offsets. The first returns whether any of the bytes is new.
  [[gnu::always_inline]] bool add(std::size_t begin, std::size_t end) {
    bool is_new = false;
    for_each_word(begin, end, [&](std::size_t index, std::uint64_t bits) __attribute__((always_inline)) {
      const std::uint64_t before = bytes_[index];
      is_new |= (before & bits) != bits;
      bytes_[index] = before | bits;
      if (~before != 0 && ~(before | bits) == 0 && ++full_words_[index / kBits] == kBits)
        pages_[index / kBits / kBits] |= std::uint64_t{1} << index / kBits % kBits;
      return true;
    });
    return is_new;
  }
  [[nodiscard, gnu::always_inline]] bool has_pages(std::size_t begin, std::size_t end) const {
    return !pages_.empty() &&
           for_each_word(begin / kPageBytes, (end - 1) / kPageBytes + 1,
                         [&](std::size_t index, std::uint64_t bits) { return (pages_[index] & bits) == bits; });
  }

 private:
  static constexpr std::size_t kBits = 64, kPageBytes = kBits * kBits;

  // Calls visit(index, the range's bits in that word) for as long as it returns true.
  template <class Visit>
  [[gnu::always_inline]] static bool for_each_word(std::size_t begin, std::size_t end, Visit visit) {
    for (std::size_t count = 0; begin < end; begin += count) {
      count = std::min(end - begin, kBits - begin % kBits);
      if (!visit(begin / kBits, ~std::uint64_t{0} >> (kBits - count) << begin % kBits)) return false;
    }
    return true;
  }

  std::vector<std::uint64_t> bytes_, pages_;  // a bit for each
  std::vector<std::uint8_t> full_words_;      // of `bytes_`, in each page
};

}  // namespace warpsan::detect
