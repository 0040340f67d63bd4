// Fiber stacks. They have no guard pages, which run out near 32,000: each device function checks its own frame.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace warpsan::emu {

// Kept free at the low end of every stack, for the runtime and the reports that it builds.
constexpr std::size_t kStackReserveBytes = std::size_t{128} << 10;

// One worker's spare stacks. A stack may be returned to a pool other than the one that it came from.
class StackPool {
 public:
  // All calls until the next select() are about stacks of `bytes`.
  void select(std::size_t bytes) {
    bytes_ = bytes;
    spare_ = &by_size_[bytes];
  }

  std::byte* take() {
    if (spare_->empty()) grow();
    std::byte* stack = spare_->back();
    spare_->pop_back();
    return stack;
  }
  void give_back(std::byte* stack) { spare_->push_back(stack); }

 private:
  void grow();

  std::size_t bytes_ = 0;
  std::vector<std::byte*>* spare_ = nullptr;
  std::map<std::size_t, std::vector<std::byte*>> by_size_;
};

}  // namespace warpsan::emu
