// Shares a step that the host takes in scratch memory among the emulator's workers.
#pragma once

#include <warpsan/thrust/runtime.h>

#include <cstddef>
#include <functional>

namespace warpsan::thrust_shim {

struct Chunk {
  std::size_t number;
  Index begin, end;
};

// A range of positions, cut into a consecutive chunk for each worker, or fewer if it is short.
class Chunks {
 public:
  explicit Chunks(Index length);

  [[nodiscard]] std::size_t count() const { return count_; }
  // Returns when every chunk has been visited. Visits may overlap, and must not run the user's code.
  void each(const std::function<void(Chunk)>& visit) const;

 private:
  Index length_;
  std::size_t count_;
};

}  // namespace warpsan::thrust_shim
