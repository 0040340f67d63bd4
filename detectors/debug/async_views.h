// Keeps the lists of mbarriers and flights that gdb reads up to date, since it may stop the program anywhere.
#pragma once

#include <vector>

#include "detectors/debug/protocol.h"
#include "detectors/trace/flights.h"
#include "emu/core/events/observer.h"

namespace warpsan::debug {

class AsyncViews {
 public:
  explicit AsyncViews(Control& control) : control_(control) {}

  void begin(const emu::Block& block);
  // Before an access, and after it if it is a write.
  void access(const emu::AccessEvent& access);
  void written(emu::Lane& lane);
  void take(LaneView& view, const emu::SyncStep& step);
  void fail(LaneView& view, const emu::SyncStep& step);
  void start(emu::Lane& lane, const emu::BulkCopy& copy);
  void start(emu::Lane& lane, const emu::WarpProduct& quarter);
  // For a lane whose last attempt to wait has failed.
  [[nodiscard]] bool would_pass(const LaneView& view) const;

 private:
  void add(emu::Lane& lane, const trace::Flight& flight, const void* first, const void* second);
  void publish();

  Control& control_;
  trace::Flights flights_;
  const void* initialised_ = nullptr;                                     // by the write that is about to happen
  std::map<std::int64_t, std::pair<OperandView, OperandView>> operands_;  // by flight
  std::vector<MbarrierView> mbarrier_views_;
  std::vector<FlightView> flight_views_;
};

}  // namespace warpsan::debug
