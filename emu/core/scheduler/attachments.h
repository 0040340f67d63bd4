// State that a detector or an observer keeps for each block, without the engine knowing its type.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace warpsan::emu {

// Holds at most one object of each type.
class Attachments {
 public:
  // Makes the object on first use.
  template <class State>
  State& get() {
    static const std::size_t kSlot = slots_in_use++;
    if (kSlot >= slots_.size()) slots_.resize(kSlot + 1);
    if (slots_[kSlot] == nullptr) slots_[kSlot] = std::make_shared<State>();
    return *static_cast<State*>(slots_[kSlot].get());
  }

 private:
  static inline std::atomic<std::size_t> slots_in_use = 0;
  std::vector<std::shared_ptr<void>> slots_;
};

}  // namespace warpsan::emu
