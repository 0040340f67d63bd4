// Blocks are kept in tables that addresses index, one for each range of sizes. A table has an entry for each *granule*
// of the address space, which is no larger than the table's smallest block, so at most one block starts in it. Its
// largest block is 64 granules long, so the block around an address is found in at most 65 entries of each table.
#include "detectors/memory/heap_blocks.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "emu/core/memory/pages.h"

namespace warpsan::detect {
namespace {

constexpr unsigned kAddressBits = 47;
constexpr unsigned kSpanBits = 6;
constexpr unsigned kLevels = 6;

constexpr unsigned granule_bits(unsigned level) { return 4 + level * kSpanBits; }

// A block of level 0 starts where its granule does, since that is malloc's alignment.
using SmallEntry = std::atomic<std::uint16_t>;  // one more than the size, or 0
struct LargeEntry {
  std::atomic<std::uintptr_t> begin;  // or 0
  std::atomic<std::size_t> size;
};

constinit std::atomic<bool> is_tracking = false;
constinit SmallEntry* small_entries = nullptr;
constinit std::array<LargeEntry*, kLevels> large_entries{};  // from level 1

bool is_tracked(std::uintptr_t address) {
  return is_tracking.load(std::memory_order_acquire) && address >> kAddressBits == 0;
}

bool may_start_a_block(std::uintptr_t address) {
  return address != 0 && address % (1U << granule_bits(0)) == 0 && is_tracked(address);
}

std::optional<HostRange> block_starting_in(unsigned level, std::uintptr_t granule) {
  if (level == 0) {
    const std::size_t entry = small_entries[granule].load(std::memory_order_relaxed);
    return entry != 0 ? std::optional(HostRange{granule << granule_bits(0), entry - 1}) : std::nullopt;
  }
  // Another thread may be replacing the block.
  const LargeEntry& entry = large_entries[level][granule];
  const HostRange block{entry.begin, entry.size};
  return block.begin != 0 && block.begin == entry.begin ? std::optional(block) : std::nullopt;
}

// The last of this level that starts at or before the address, if it is near enough to reach it.
std::optional<HostRange> block_before(unsigned level, std::uintptr_t address) {
  const std::uintptr_t granule = address >> granule_bits(level);
  for (std::uintptr_t back = 0; back <= std::min<std::uintptr_t>(granule, 1U << kSpanBits); ++back) {
    const std::optional<HostRange> block = block_starting_in(level, granule - back);
    if (block && block->begin <= address) return block;
  }
  return std::nullopt;
}

}  // namespace

void start_tracking_heap_blocks() {
  small_entries = static_cast<SmallEntry*>(emu::reserve_pages(sizeof(SmallEntry) << (kAddressBits - granule_bits(0))));
  for (unsigned level = 1; level < kLevels; ++level)
    large_entries[level] =
        static_cast<LargeEntry*>(emu::reserve_pages(sizeof(LargeEntry) << (kAddressBits - granule_bits(level))));
  is_tracking = true;
}

void add_heap_block(const void* begin, std::size_t size) {
  const auto address = reinterpret_cast<std::uintptr_t>(begin);
  if (!may_start_a_block(address)) return;
  if (size >> granule_bits(1) == 0)
    return small_entries[address >> granule_bits(0)].store(size + 1, std::memory_order_relaxed);
  const unsigned level = (std::bit_width(size) - 1 - granule_bits(0)) / kSpanBits;
  if (level >= kLevels) return;
  LargeEntry& entry = large_entries[level][address >> granule_bits(level)];
  entry.size.store(size, std::memory_order_relaxed);
  entry.begin.store(address, std::memory_order_release);
}

std::optional<std::size_t> remove_heap_block(const void* begin) {
  const auto address = reinterpret_cast<std::uintptr_t>(begin);
  if (!may_start_a_block(address)) return std::nullopt;
  for (unsigned level = 0; level < kLevels; ++level) {
    const std::uintptr_t granule = address >> granule_bits(level);
    const std::optional<HostRange> block = block_starting_in(level, granule);
    if (!block || block->begin != address) continue;
    if (level == 0) {
      small_entries[granule].store(0, std::memory_order_relaxed);
    } else {
      large_entries[level][granule].begin.store(0, std::memory_order_release);
    }
    return block->size;
  }
  return std::nullopt;
}

std::optional<HostRange> heap_block_at(std::uintptr_t address) {
  if (!is_tracked(address)) return std::nullopt;
  std::optional<HostRange> ending_here;
  for (unsigned level = 0; level < kLevels; ++level) {
    const std::optional<HostRange> block = block_before(level, address);
    if (block && block->contains(address)) return block;
    if (block && block->begin + block->size == address) ending_here = block;
  }
  return ending_here;
}

}  // namespace warpsan::detect
