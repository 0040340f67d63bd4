#include "emu/core/scheduler/stacks.h"

#include "emu/core/memory/pages.h"

namespace warpsan::emu {

void StackPool::grow() {
  constexpr std::size_t kBatch = 256;
  // Sizes are powers of two. The odd step spreads the stacks' tops over the sets of the cache and of the TLB.
  const std::size_t stride = bytes_ + kPageBytes + std::size_t{5} * 64;
  auto* batch = static_cast<std::byte*>(reserve_pages(kBatch * stride));
  for (std::size_t i = kBatch; i-- > 0;) spare_->push_back(batch + i * stride);
}

}  // namespace warpsan::emu
