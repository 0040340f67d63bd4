// The live blocks of the host's heap, with the sizes that the program asked for. The interceptors of malloc and its kin
// keep this up to date, so it must be quick, take no lock and allocate nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace warpsan::detect {

struct HostRange {
  std::uintptr_t begin = 0;
  std::size_t size = 0;

  [[nodiscard]] bool contains(std::uintptr_t address) const { return address - begin < size; }
  [[nodiscard]] bool overlaps(HostRange other) const { return contains(other.begin) || other.contains(begin); }
};

// Blocks that were allocated before this call stay unknown.
void start_tracking_heap_blocks();

void add_heap_block(const void* begin, std::size_t size);
// Before the block is freed. Returns its size, if it was known.
std::optional<std::size_t> remove_heap_block(const void* begin);

// The block that holds the address, or else one that ends just before it.
std::optional<HostRange> heap_block_at(std::uintptr_t address);

}  // namespace warpsan::detect
