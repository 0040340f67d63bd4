// Follows mbarriers through their phases, and asynchronous operations from their issue to the wait that covers them.
//
// The engine moves a copy's bytes at once, and keeps only the parity of a phase. A person thinks as the program must:
// the copy is *in flight* until some thread has waited for it. The tracer and the debugger show that picture. It
// decides nothing; detectors/happens_before says what is ordered.
#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "emu/core/instructions/bulk_copies.h"
#include "emu/core/instructions/matrix_products.h"
#include "emu/core/instructions/mbarrier.h"
#include "emu/core/instructions/sync_steps.h"

namespace warpsan::trace {

// `rows` of `width` bytes, `pitch` apart.
struct Rows {
  const std::byte* start = nullptr;
  std::size_t width = 0, rows = 1, pitch = 0;
};

// A bulk copy to one block, an asynchronous store, or one warpgroup's product.
struct Flight {
  enum class Kind : std::uint8_t { bulk_copy, async_store, product };

  std::int64_t id = 0;  // counts from 1
  Kind kind = Kind::bulk_copy;
  const emu::Block* block = nullptr;  // that issued it
  unsigned thread = 0;                // of a product, its warpgroup's first
  const emu::Site* site = nullptr;
  std::uint32_t bytes = 0;  // that a copy moves
  std::string shape;        // of a product, such as "m64n16k16"
  std::vector<Rows> reads, writes;

  // It ends with this phase of an mbarrier; or, without one, with a group.
  const void* barrier = nullptr;
  std::uint64_t phase = 0;
  // How many groups its thread had committed before it. For a product, the same for each of its warps.
  std::array<std::uint64_t, emu::kWarpsPerWarpgroup> groups{};
  bool is_committed = false;
  bool has_read_source = false;  // a wait for the reads of its group has succeeded
};

const char* name_of(Flight::Kind kind);

struct WatchedMbarrier {
  const emu::Block* block = nullptr;  // whose shared memory holds it
  const emu::Object* object = nullptr;
  std::uint64_t phase = 0;  // the open one, counted from 0 at its initialisation
  emu::Mbarrier state{};
};

struct StepEffects {
  // The phase that an arrival was in, or that a wait saw ended. It is -1 for a wait that passes a new mbarrier, as a
  // producer's first does. For a commit, the number of its group.
  std::optional<std::int64_t> phase;
  std::optional<emu::Mbarrier> state;  // after the step
  std::vector<Flight> landed;          // that this is the first wait to cover
  std::vector<std::int64_t> sources_read;
};

// Not thread-safe.
class Flights {
 public:
  // The object now stands for another block.
  void begin(const emu::Block& block);
  // These bytes have been written as an mbarrier's first state, or as anything else.
  void initialise(const emu::Lane& lane, const void* barrier);
  void overwrite(const void* address, std::size_t size);

  StepEffects take(const emu::Lane& lane, const emu::SyncStep& step);
  // The phase whose end a wait at an mbarrier or at the cluster's barrier needs.
  std::int64_t awaited_phase(const emu::Lane& lane, const emu::SyncStep& step);
  // A multicast is a flight for each of its blocks.
  std::vector<const Flight*> start(const emu::Lane& lane, const emu::BulkCopy& copy);
  // The four quarters come in turn, and make one flight.
  const Flight& start(const emu::Lane& lane, const emu::WarpProduct& quarter);

  [[nodiscard]] const std::list<Flight>& in_flight() const { return flights_; }
  [[nodiscard]] const std::map<const void*, WatchedMbarrier>& mbarriers() const { return mbarriers_; }

 private:
  struct Counts {
    std::uint64_t cluster_arrivals = 0, bulk_groups = 0;
    std::uint64_t product_groups = 0;  // under the first rank of a warp
  };

  Counts& counts_of(const emu::Lane& lane) { return counts_[lane.block][lane.rank]; }
  Counts& counts_of_warp(const emu::Lane& lane) { return counts_[lane.block][lane.warp() * emu::kWarpSize]; }
  // Null unless the address can be an mbarrier's. The result is as it was before the latest step.
  WatchedMbarrier* watch(const emu::Lane& lane, const void* barrier);
  void take_mbarrier_step(const emu::Lane& lane, const emu::SyncStep& step, StepEffects& effects);
  void take_group_step(const emu::Lane& lane, const emu::SyncStep& step, StepEffects& effects);
  template <typename Covers>
  void land(StepEffects& effects, Covers covers);

  std::list<Flight> flights_;  // in the order of their issue
  std::int64_t issued_ = 0;
  std::map<const void*, WatchedMbarrier> mbarriers_;
  std::map<const emu::Block*, std::map<unsigned, Counts>> counts_;  // then by rank
};

}  // namespace warpsan::trace
