// Turns what the engine announces into the rows of a trace. Not thread-safe; members throw DatabaseError.
#pragma once

#include <chrono>
#include <set>

#include "detectors/happens_before/block_state.h"
#include "detectors/report/outcome.h"
#include "detectors/trace/catalog.h"
#include "detectors/trace/flights.h"
#include "detectors/trace/options.h"
#include "detectors/trace/store.h"
#include "emu/core/events/observer.h"

namespace warpsan::trace {

class Recording {
 public:
  Recording(const std::string& path, const TraceOptions& options, std::uint64_t seed);

  // recording.cpp: what the host queues
  void begin(const detect::Call& call);
  void end(const detect::Call& call);
  void begin(const emu::Operation& operation, const emu::Execution* execution);
  void end(const emu::Operation& operation);
  void release(const emu::Object& object) { catalog_.forget(object); }
  // `lane` is the one that is running, if any is.
  void sight(const report::Finding& finding, const emu::Lane* lane);
  void finish(const report::Outcome& outcome);

  // lane_events.cpp: what lanes do
  void begin(const emu::Block& block);
  void barrier(const emu::Block& block, std::span<emu::Lane* const> waiting);
  void warp_primitive(const emu::Lane* warp, std::uint32_t members);
  void warp_operand(const emu::Site& site, emu::ValueType type) { warp_operands_[&site] = type; }
  void position(const emu::Lane& lane);
  void access(emu::Lane& lane, const emu::AccessEvent& access);
  void written();
  void binding(emu::Lane& lane, const emu::Binding& binding);

  // async_events.cpp: mbarriers, the cluster's barrier, bulk copies and matrix products
  void sync_step(emu::Lane& lane, const emu::SyncStep& step);
  void failed_wait(emu::Lane& lane, const emu::SyncStep& step);
  void bulk_copy(emu::Lane& lane, const emu::BulkCopy& copy);
  void matrix_product(emu::Lane& lane, const emu::WarpProduct& quarter);

 private:
  struct Launch {
    std::int64_t id = 0;
    const emu::Frame* site = nullptr;
    bool wanted = false;
    bool has_hooks = false;
    std::int64_t events = 0, dropped = 0;
    std::set<std::tuple<const void*, const char*, const char*, const char*, Row>> variables;  // that have their rows
    std::set<std::int64_t> chosen_objects;                                                    // by --trace-variable
  };

  struct Event {
    Launch* launch = nullptr;
    const emu::Lane* lane = nullptr;
    Row site, object, offset, size;
    Value value, result;
    Row mask, source, meeting, owner, position;
  };

  // What an event's row in `steps` holds.
  struct Step {
    Row phase, count, bytes, pending_arrivals, pending_bytes;
    Value outcome;
    Row flight;
  };

  // A wait that has failed so far. It gets its row only if it never succeeds.
  struct Wait {
    Event event;
    std::uint64_t block;
    unsigned thread;
    std::int64_t phase;
    Step step;
  };

  // A write waits here for its value.
  struct Write {
    Event event;
    std::uint64_t block;
    unsigned thread;
    std::int64_t phase;
    emu::AccessEvent access;
    bool readable;
  };

  struct Place {
    const char* space = "none";
    Row object, offset, owner;
    bool readable = false;
    const emu::Variable* variable = nullptr;
  };

  [[nodiscard]] std::int64_t now() const;
  void add_transfer(std::int64_t operation, const char* role, const emu::Region& region, const emu::Extent& extent);
  void update(const Launch& launch, Row ended);

  // Null if the filters leave out the lane.
  Launch* launch_of(const emu::Lane& lane);
  std::optional<Event> event_at(const emu::Lane& lane, const emu::Site& site, const char* kind,
                                const char* role = nullptr);
  Place place_of(emu::Lane& lane, const void* address, std::size_t size);
  void add_variable(Launch& launch, const emu::Binding& binding, const char* relation, const Place& place);
  // These return the event's row, or none if the trace is full.
  Row add(const Event& event);
  Row add(const Event& event, std::uint64_t block, unsigned thread, std::int64_t phase);
  void flush_write();

  std::optional<Event> event_at_step(emu::Lane& lane, const emu::SyncStep& step);
  void add_step(Row event, const Step& step);
  void add_flight(emu::Lane& lane, const Flight& flight, const Event& issue, Row event);
  void add_initialisation(const Write& write, Row event);
  void flush_waits(const Launch& launch);

  TraceOptions options_;
  std::string directory_;
  Store store_;
  Catalog catalog_;
  Statement add_call_, end_call_, add_stream_, add_operation_, update_operation_, add_wait_, add_transfer_,
      add_variable_, add_event_, add_sighting_, add_step_, add_flight_, add_operand_, add_landing_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::int64_t call_count_ = 0, operation_count_ = 0, event_count_ = 0, meeting_count_ = 0;

  // An address that is used again simply gets a new entry.
  std::unordered_map<const detect::Call*, Row> calls_;
  std::unordered_map<const emu::Operation*, Row> operations_;
  std::unordered_map<const emu::Block*, std::int64_t> phases_;
  std::unordered_map<const emu::Operation*, Launch> launches_;  // that are running
  std::unordered_map<const emu::Site*, emu::ValueType> warp_operands_;
  std::optional<Write> write_;

  Flights flights_;
  std::set<std::int64_t> recorded_flights_;       // that have a row, and have not landed
  std::optional<std::pair<Event, Row>> product_;  // the first event of the product whose quarters are coming
  std::map<const emu::Lane*, Wait> waits_;
};

}  // namespace warpsan::trace
