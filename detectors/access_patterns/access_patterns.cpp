// THE RULE. A warp's access should take no more wavefronts of shared memory, or sectors of global memory, than its
// bytes need (costs.h). Breaking it only costs time, so it is a warning.
//
// THE METHOD. As under the debugger, each lane pauses at the start of a line until the rest of its warp has caught up.
// The lanes that then run the line together are those that a GPU would have active. Verdicts do not depend on that.
//
// WHAT IT MISSES. It counts the accesses of the source. A GPU's compiler keeps some in registers and widens others, and
// a cache may hide what a request wastes. The table names each kind of access that it leaves out.
#include "detectors/access_patterns/access_patterns.h"

#include <mutex>
#include <set>

#include "detectors/access_patterns/warp_requests.h"
#include "detectors/findings/words.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::patterns {
namespace {

struct BlockRequests {
  bool is_measured = false, has_hooks = false, has_matrix_fragments = false;
  std::vector<WarpRequests> warps;
  Totals totals;
};

// <mma.h> gives each lane other elements than a GPU does.
bool moves_matrix_fragment(const emu::Site& site) {
  const emu::Frame* frame = site.frame;
  return frame != nullptr && frame->library && std::string_view(frame->function).ends_with("_matrix_sync");
}

class Measurement final : public detect::Observer {
 public:
  explicit Measurement(Convergence convergence) : convergence_(convergence) {}

  report::AccessPatterns table() {
    const std::scoped_lock lock(mutex_);
    report::AccessPatterns table{.measured = true, .gaps = {gaps_.begin(), gaps_.end()}};
    for (const report::AccessPattern& line : totals_.lines()) table.add(line);
    return table;
  }

 private:
  static BlockRequests& requests_of(emu::Block& block) { return block.attachments.get<BlockRequests>(); }

  [[nodiscard]] bool follows_lanes() const override { return true; }

  void on_begin(const emu::Operation& operation, const emu::Execution* /*execution*/) override {
    const auto& call = detect::state_of(operation).call;
    const std::scoped_lock lock(mutex_);
    if (call != nullptr && !call->internal)
      gaps_.insert("Thrust's and CUB's algorithms are left out: a GPU would share out their elements differently");
    if (std::holds_alternative<emu::LibraryCall>(operation.work)) gaps_.insert("cuBLAS and cuRAND are left out");
  }

  void on_block_begin(emu::Block& block) override {
    const bool is_measured = detect::state_of(block.execution->operation).call == nullptr;
    requests_of(block) = {.is_measured = is_measured,
                          .warps = std::vector<WarpRequests>(is_measured ? block.warp_count() : 0)};
  }

  void on_block_end(emu::Block& block) override {
    BlockRequests& requests = requests_of(block);
    if (!requests.is_measured) return;
    flush(block);
    const std::scoped_lock lock(mutex_);
    totals_.add(requests.totals);
    if (!requests.has_hooks && !block.execution->has_failed())
      gaps_.insert(
          fmt::format("kernel '{}' is left out: it was built without -G", block.execution->launch.kernel->name));
    if (requests.has_matrix_fragments) gaps_.insert("wmma's load_matrix_sync and store_matrix_sync are left out");
  }

  static void flush(emu::Block& block) {
    BlockRequests& requests = requests_of(block);
    for (std::size_t warp = 0; warp < requests.warps.size(); ++warp)
      requests.warps[warp].flush(block.lanes()[warp * emu::kWarpSize], requests.totals);
  }

  void on_barrier(emu::Block& block, std::span<emu::Lane* const> waiting) override {
    if (!waiting.empty() && waiting.front()->state != emu::LaneState::counted_barrier) flush(block);
  }

  void on_line(emu::Lane& lane, const emu::Site& site, emu::CodePoint /*point*/) override {
    if (!requests_of(*lane.block).is_measured) return;
    if (convergence_ == Convergence::own) {
      emu::suspend(lane, lane.block->converge(lane, site));
      lane.state = emu::LaneState::running;
    }
    BlockRequests& requests = requests_of(*lane.block);
    requests.warps[lane.warp()].begin_visit(lane, site, requests.totals);
  }

  void on_position(emu::Lane& lane, const emu::Site& site, emu::CodePoint point) override {
    // A long loop on one line, or in a library, must not keep all its requests open.
    constexpr std::size_t kLongestVisit = 1024;
    BlockRequests& requests = requests_of(*lane.block);
    requests.has_hooks = true;
    if (requests.is_measured && convergence_ == Convergence::own && site.kind != emu::SiteKind::other &&
        requests.warps[lane.warp()].accesses_in_visit(lane) >= kLongestVisit)
      on_line(lane, site, point);
  }

  void on_access(emu::Lane& lane, const emu::AccessEvent& access) override {
    BlockRequests& requests = requests_of(*lane.block);
    if (!requests.is_measured || access.local != nullptr || detect::is_muted(lane)) return;
    const emu::Object& object = emu::object_at(lane, access.address);
    const bool is_global =
        object.space == Space::global || object.space == Space::managed || object.space == Space::pinned;
    if (!is_global && object.space != Space::shared) return;
    if (!object.contains(reinterpret_cast<std::uintptr_t>(access.address), access.size)) return;
    if (moves_matrix_fragment(*access.site)) {
      requests.has_matrix_fragments = true;
    } else {
      requests.warps[lane.warp()].add(lane, access, !is_global);
    }
  }

  void on_exit() override {
    std::unique_lock lock(mutex_);
    const Totals totals = totals_;
    lock.unlock();  // a finding may end the run, whose report needs the table
    totals.warn_of_waste();
  }

  Convergence convergence_;
  std::mutex mutex_;  // guards the rest
  Totals totals_;
  std::set<std::string> gaps_;
};

Measurement* measurement = nullptr;

}  // namespace

std::unique_ptr<detect::Observer> make_observer(Convergence convergence) {
  auto observer = std::make_unique<Measurement>(convergence);
  measurement = observer.get();
  return observer;
}

report::AccessPatterns collect_table() {
  return measurement != nullptr ? measurement->table() : report::AccessPatterns();
}

}  // namespace warpsan::patterns
