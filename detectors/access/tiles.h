// Taking the operands of asynchronous operations through shadow memory, a tile at a time.
#pragma once

#include <boost/container/small_vector.hpp>

#include "detectors/shadow/shadow.h"

namespace warpsan::detect {

// The parts of one object that one asynchronous access covers. Each must be valid.
class TileAccess {
 public:
  TileAccess(emu::LaneGroup lanes, const AsyncEpoch& operation, const emu::Site& site, const emu::Object& object)
      : access_(lanes, operation, site, object), judge_(access_), shadow_(shadow_of(object)) {}
  TileAccess(const TileAccess&) = delete;
  TileAccess& operator=(const TileAccess&) = delete;
  ~TileAccess() {
    if (!logged_.empty()) shadow_->tile_reads.add(access_, {logged_.data(), logged_.size()});
  }

  void add(std::uintptr_t address, std::size_t bytes);

  [[nodiscard]] const emu::Object& object() const { return *access_.object; }
  // The first part that reads bytes which nothing wrote, or 0.
  [[nodiscard]] std::uintptr_t first_unwritten() const { return first_unwritten_; }

 private:
  void add_granules(std::uintptr_t begin, std::uintptr_t end);
  void log(std::uintptr_t address, std::size_t bytes);
  void record_slowly(std::uintptr_t address, std::size_t bytes);

  CurrentAccess access_;
  TileJudge judge_;
  Shadow* shadow_;
  boost::container::small_vector<TileReadLogs::Rows, 4> logged_;
  std::uintptr_t first_unwritten_ = 0;
};

// Ends the run unless the lane's launch is one in which asynchronous operations can be checked.
void require_exposed_memory(const emu::Lane& lane, const emu::Site& site);

}  // namespace warpsan::detect
