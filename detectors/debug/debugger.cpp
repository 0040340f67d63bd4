// Left alone, the emulator runs a lane to its next barrier before it starts another, so by the time one lane reached a
// breakpoint its neighbours would be gone. Under a debugger each lane therefore pauses at the start of every line until
// the rest of its warp has caught up. Verdicts do not depend on this, since order comes from CUDA's rules.
//
// A line's breakpoint comes just before that pause. So when it is hit, no lane of the warp has run the line yet.
#include "detectors/debug/debugger.h"

#include <algorithm>
#include <charconv>
#include <set>
#include <unordered_map>

#include "detectors/debug/async_views.h"
#include "detectors/debug/clock.h"
#include "detectors/debug/protocol.h"
#include "detectors/happens_before/block_state.h"
#include "detectors/trace/catalog.h"
#include "emu/core/events/hooks.h"
#include "emu/core/events/observer.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/support/bits.h"

namespace warpsan::debug {
namespace {

using emu::Lane;
using emu::LaneState;

Control& control = __warpsan_debug_control;

// Time slices that a polling lane is given before it is shown as waiting.
constexpr unsigned kPatience = 64;

// How far into its code a lane is, in terms that can be compared between lanes.
struct Depth {
  std::ptrdiff_t stack_bytes = 0;
  unsigned inlined_calls = 0;
  std::uint32_t position = 0;

  Depth() = default;
  explicit Depth(const LaneView& view)
      : stack_bytes(view.lane->stack - static_cast<const std::byte*>(view.frame)), position(view.line->id) {
    for (const emu::Frame* frame = view.line->frame; frame != nullptr; frame = frame->caller) ++inlined_calls;
  }
};

std::uint64_t detail(const report::Finding& finding, const std::string& key) {
  std::uint64_t number = AccessId::kAny;
  const auto found = finding.details.find(key);
  if (found != finding.details.end())
    std::from_chars(found->second.data(), found->second.data() + found->second.size(), number);
  return number;
}

// Its split wait is over, but it has yielded and does not know yet.
bool is_left_behind(const LaneView& view) {
  const LaneState state = view.lane->state;
  return view.split_wait == SplitWait::over && (state == LaneState::polling || state == LaneState::stuck);
}

class Debugger final : public detect::Observer {
 public:
  explicit Debugger(Preview preview) : preview_(preview) {}

  [[nodiscard]] bool follows_lanes() const override { return true; }

  void stop(Stop reason) {
    clock_.stop(reason);
    polling_time_slices_ = 0;
  }

  void on_finding(const report::Finding& finding) override {
    // Whether a volatile location is a flag, and so no fault, is known only when the run ends.
    if (finding.kind == report::Kind::race && finding.severity != report::Severity::error) return;
    finding_ = preview_(finding);
    if (finding_.empty()) return;
    control.finding = finding_.c_str();
    identify_earlier_access(finding);
    stop(Stop::finding);
  }

 private:
  struct Resident {
    BlockView view;
    std::vector<LaneView> lanes;
  };

  // Which blocks of a launch have started.
  struct Starts {
    std::uint64_t first_unstarted = 0;
    std::set<std::uint64_t> ahead;
  };

  BlockView& view_of(const emu::Block& block) { return residents_.at(&block).view; }
  LaneView& view_of(const Lane& lane) { return view_of(*lane.block).lanes[lane.rank]; }

  static bool is_chosen(const BlockView& block) {
    return block.launch == control.launch && block.block->number == control.block;
  }
  bool is_chosen(const Lane& lane) { return lane.warp() == control.warp && is_chosen(view_of(*lane.block)); }

  static std::span<LaneView> warp_of(const BlockView& block, std::size_t warp) {
    const std::size_t first = std::min<std::size_t>(warp * emu::kWarpSize, block.lane_count);
    return {block.lanes + first, std::min<std::size_t>(emu::kWarpSize, block.lane_count - first)};
  }

  void on_block_begin(emu::Block& block) override {
    clock_.tick();
    clock_.note_new_block(block);
    Resident& resident = residents_[&block];
    resident.lanes.clear();
    for (Lane& lane : block.lanes()) {
      lane.state = LaneState::running;
      resident.lanes.push_back({.lane = &lane});
    }
    const emu::Operation& operation = block.execution->operation;
    const auto& call = detect::state_of(operation).call;
    resident.view = {.next = control.blocks,
                     .block = &block,
                     .lanes = resident.lanes.data(),
                     .kernel = call != nullptr ? call->contract->algorithm : block.execution->launch.kernel->name,
                     .launch = block.execution->serial,
                     .lane_count = static_cast<std::uint32_t>(resident.lanes.size()),
                     .stream = operation.stream->kind == emu::Stream::Kind::legacy ? 0 : operation.stream->id,
                     .cluster = block.execution->launch.cluster,
                     .rank_in_cluster = block.rank_in_cluster,
                     .shared_memory = block.shared_window,
                     .shared_bytes = block.execution->shared_window_bytes};
    async_.begin(block);
    Starts& starts = starts_[&operation];
    starts.ahead.insert(block.number);
    while (starts.ahead.erase(starts.first_unstarted) != 0) ++starts.first_unstarted;
    resident.view.first_unstarted = starts.first_unstarted;
    resident.view.blocks_started = starts.first_unstarted + starts.ahead.size();
    if (control.mode == Mode::seeking && is_chosen(resident.view)) control.mode = Mode::holding;
    control.blocks = &resident.view;
  }

  void on_block_end(emu::Block& block) override {
    BlockView& view = view_of(block);
    for (LaneView& lane : residents_.at(&block).lanes) split_waiters_.erase(&lane);
    BlockView** link = &control.blocks;
    while (*link != &view) link = &(*link)->next;
    *link = view.next;
  }

  void on_begin(const emu::Operation& operation, const emu::Execution* /*execution*/) override {
    clock_.tick();
    const auto note_rows = [&](const emu::Region& region, const emu::Extent& extent) {
      for (std::size_t row = 0; control.watched_bytes != 0 && row < extent.height * extent.depth; ++row)
        clock_.note_write(region.row(row % extent.height, row / extent.height, extent.width).data(), extent.width);
    };
    if (const auto* copy = std::get_if<emu::Copy>(&operation.work)) note_rows(copy->destination, copy->extent);
    if (const auto* fill = std::get_if<emu::Fill>(&operation.work)) note_rows(fill->destination, fill->extent);
  }

  // The block that gdb waits for may have finished long ago, or its launch may have failed.
  void on_end(const emu::Operation& operation) override {
    starts_.erase(&operation);
    clock_.tick();
    if (control.mode != Mode::free && std::holds_alternative<emu::Launch>(operation.work) &&
        control.blocks == nullptr) {
      stop(Stop::settled);
    }
  }

  void on_time_slice_begin(emu::Block& block) override {
    emu::__warpsan_debug_lane = control.running_lane = &__warpsan_current_lane;
    view_of(block).has_held_lanes = false;
  }

  bool on_time_slice_end(emu::Block& block) override {
    clock_.tick();
    const BlockView& view = view_of(block);
    if (control.mode == Mode::free || control.mode == Mode::seeking) return view.has_held_lanes;
    if (!is_chosen(view)) return false;
    const std::span<const LaneView> warp = warp_of(view, control.warp);
    const auto any_is = [&](LaneState state) {
      return std::ranges::any_of(warp, [&](const LaneView& each) { return !each.held && each.lane->state == state; });
    };
    if (control.mode == Mode::alone) {
      const auto can_move = [](const LaneView& each) {
        return each.lane->state == LaneState::computing || is_left_behind(each);
      };
      if (std::ranges::none_of(warp, can_move)) control.mode = Mode::free;
      return view.has_held_lanes;
    }
    const bool has_exited = block.warp(control.warp).live == 0;
    if (control.mode == Mode::waking && !has_exited) return false;
    if (!has_exited && (any_is(LaneState::computing) || std::ranges::any_of(warp, is_left_behind) ||
                        (any_is(LaneState::polling) && ++polling_time_slices_ < kPatience)))
      return true;
    stop(Stop::settled);
    return view.has_held_lanes || !has_exited;
  }

  void on_barrier(emu::Block& /*block*/, std::span<Lane* const> waiting) override {
    clock_.tick();
    for (const Lane* lane : waiting) {
      // Other blocks have yet to reach a grid barrier.
      if (lane->state == LaneState::grid_barrier) continue;
      view_of(*lane).released = true;
      if (control.mode == Mode::waking && is_chosen(*lane)) control.mode = Mode::holding;
    }
  }

  void on_warp_primitive(const Lane* warp, std::uint32_t members) override {
    for (const unsigned index : SetBits(members)) view_of(warp[index]).released = true;
  }

  void on_sync_step(Lane& lane, const emu::SyncStep& step) override {
    async_.take(view_of(lane), step);
    const bool may_end_a_phase = step.op < SyncOp::wait_for_phase || step.op == SyncOp::cluster_arrive;
    if (may_end_a_phase) release_split_waits(lane.block->cluster);
  }

  void on_failed_wait(Lane& lane, const emu::SyncStep& step) override {
    async_.fail(view_of(lane), step);
    split_waiters_.insert(&view_of(lane));
  }

  void on_bulk_copy(Lane& lane, const emu::BulkCopy& copy) override {
    for (const emu::BoxPiece& piece : copy.pieces) {
      if (!copy.writes_tile()) clock_.note_write(piece.global, piece.bytes);
      for (const emu::BulkCopy::Target& target : copy.targets) {
        if (copy.writes_tile()) clock_.note_write(target.window + piece.shared, piece.bytes);
      }
    }
    async_.start(lane, copy);
    release_split_waits(lane.block->cluster);
  }

  void on_matrix_product(Lane& lane, const emu::WarpProduct& product) override {
    async_.start(lane, product);
    // The engine lets the warp go just after this.
    for (LaneView& view : warp_of(view_of(*lane.block), lane.warp())) {
      if (view.split_wait == SplitWait::warpgroup) release_split_wait(view);
    }
  }

  // A lane learns that its wait is over only when it next tries. By then the others would have run far ahead.
  void release_split_waits(const emu::Cluster& cluster) {
    std::erase_if(split_waiters_, [&](LaneView* view) {
      if (view->split_wait == SplitWait::none || view->split_wait == SplitWait::over) return true;
      if (&view->lane->block->cluster == &cluster && async_.would_pass(*view)) release_split_wait(*view);
      return false;
    });
  }

  void release_split_wait(LaneView& view) {
    view.split_wait = SplitWait::over;
    clock_.tick();
    if (control.mode == Mode::waking && is_chosen(*view.lane)) control.mode = Mode::holding;
  }

  void on_written(Lane& lane) override {
    view_of(lane).split_wait = SplitWait::none;
    async_.written(lane);
  }

  LaneView& move(Lane& lane, const emu::Site& site, emu::CodePoint point) {
    LaneView& view = view_of(lane);
    view.site = &site;
    view.return_address = point.return_address;
    view.frame = point.frame;
    view.released = view.is_ahead = false;
    const std::vector<emu::AsyncCopy>& copies = lane.block->async_copies_of(lane).in_flight;
    view.async_copies = copies.size();
    view.oldest_async_copy = copies.empty() ? nullptr : copies.front().writing;
    lane.state = LaneState::running;
    return view;
  }

  void hold(LaneView& view) {
    view.held = view_of(*view.lane->block).has_held_lanes = true;
    emu::suspend(*view.lane, view.lane->block->pause(*view.lane, *view.site, LaneState::computing));
    view.held = false;
    view.lane->state = LaneState::running;
    clock_.tick();
  }

  // Other warps are held here and not at their next line, where they would have passed its breakpoint unseen.
  void on_position(Lane& lane, const emu::Site& site, emu::CodePoint point) override {
    LaneView& view = move(lane, site, point);
    clock_.tick();
    while (must_stand_aside(lane)) hold(view);
  }

  void on_line_ahead(Lane& lane, const emu::Site& site, emu::CodePoint point) override {
    if (!control.meets_ahead) return;
    LaneView& view = move(lane, site, point);
    view.is_ahead = true;
    clock_.tick();
    if (control.mode == Mode::free || control.mode == Mode::alone) converge(lane, site);
    while (must_stand_aside(lane)) hold(view);
  }

  bool must_stand_aside(const Lane& lane) {
    return (control.mode == Mode::holding || control.mode == Mode::alone) && !is_chosen(lane);
  }

  void converge(Lane& lane, const emu::Site& site) {
    emu::suspend(lane, lane.block->converge(lane, site));
    lane.state = LaneState::running;
    clock_.tick();
  }

  void on_line(Lane& lane, const emu::Site& site, emu::CodePoint point) override {
    LaneView& view = move(lane, site, point);
    const emu::Site* previous = std::exchange(view.line, &site);
    clock_.tick();
    if (control.mode == Mode::seeking) return;
    view.at_line = true;
    if (control.mode == Mode::gathering) gather_around(view, previous);
    if (control.mode == Mode::waking && is_chosen(lane)) control.mode = Mode::holding;
    if (has_arrived(view)) view.errand = Errand::none;
    do {
      while (must_wait(view)) hold(view);
      converge(lane, site);
    } while (must_wait(view));
    view.at_line = false;
  }

  bool must_wait(const LaneView& view) {
    // gdb names a lane as it resumes the program, and that lane is about to move.
    if (control.goal != nullptr) goal_ = Depth(*std::exchange(control.goal, nullptr));
    if (control.mode == Mode::holding) return view.errand == Errand::none;
    // Lanes that were held rejoin at the block's next time slice, and this one must not run ahead of them.
    const BlockView& block = view_of(*view.lane->block);
    if (control.mode != Mode::free) return false;
    // Nor of lanes whose split wait is over, which rejoin then too.
    return block.has_held_lanes || std::ranges::any_of(warp_of(block, view.lane->warp()), is_left_behind);
  }

  void gather_around(const LaneView& leader, const emu::Site* previous) {
    control.mode = Mode::holding;
    goal_ = Depth(leader);
    for (LaneView& view : warp_of(view_of(*leader.lane->block), leader.lane->warp())) {
      view.errand = Errand::gather;
      // Lanes that were let go together with the leader follow it even backwards, round a loop.
      if (view.at_line && view.line != previous && has_arrived(view)) view.errand = Errand::none;
    }
  }

  [[nodiscard]] bool has_arrived(const LaneView& view) const {
    if (view.errand == Errand::none || view.errand == Errand::step) return true;
    const Depth depth(view);
    if (depth.stack_bytes != goal_.stack_bytes) return depth.stack_bytes < goal_.stack_bytes;
    return view.errand == Errand::next ? depth.inlined_calls <= goal_.inlined_calls : depth.position >= goal_.position;
  }

  void identify_earlier_access(const report::Finding& finding) {
    AccessId& earlier = control.earlier = {};
    control.earlier_file = nullptr;
    std::vector<const report::Location*> accesses;
    for (const report::Location& each : finding.locations) {
      if (is_access(each.role)) accesses.push_back(&each);
    }
    if (finding.kind != report::Kind::race || accesses.size() < 2) return;
    const report::Location& location = *accesses[1];
    earlier = {location.line,
               location.role == report::Role::atomic ? AccessId::kAny : location.role == report::Role::write,
               detail(finding, "other_launch"), detail(finding, "other_block"), detail(finding, "other_thread")};
    earlier.offset = detail(finding, "offset");
    earlier.object_bytes = detail(finding, "object_bytes");
    if (earlier.launch == AccessId::kAny) {
      earlier_file_ = location.file;
      control.earlier_file = earlier_file_.c_str();
    }
    const Lane* lane = __warpsan_current_lane;
    if (lane != nullptr && earlier.launch == lane->block->execution->serial && earlier.block == lane->block->number) {
      earlier.phase = detect::state_of(*lane).barriers_passed;
    }
  }

  void on_access(Lane& lane, const emu::AccessEvent& access) override {
    async_.access(access);
    const bool writes = access.site->kind == emu::SiteKind::write || access.site->kind == emu::SiteKind::atomic_write;
    if (writes) clock_.note_write(access.address, access.size);
    const AccessId& wanted = control.wanted;
    if (wanted.line == 0 || !emu::hooks::may_have_effects(lane)) return;
    const emu::Site* call = lane.block->execution->operation.site;
    const emu::Frame* frame = trace::user_frame(access.site->frame);
    if (frame == nullptr && call != nullptr) frame = trace::user_frame(call->frame);
    if (frame == nullptr || frame->line != wanted.line) return;

    const auto fits = [](std::uint64_t known, std::uint64_t actual) {
      return known == AccessId::kAny || known == actual;
    };
    const emu::Object& object = emu::object_at(lane, access.address);
    const std::uint64_t offset = reinterpret_cast<std::uintptr_t>(access.address) - object.begin;
    if (fits(wanted.writes, writes ? 1 : 0) && lane.block->execution->serial >= wanted.launch &&
        fits(wanted.block, lane.block->number) && fits(wanted.thread, lane.rank) &&
        fits(wanted.phase, detect::state_of(lane).barriers_passed) && fits(wanted.object_bytes, object.size) &&
        (wanted.offset == AccessId::kAny || wanted.offset - offset < access.size)) {
      control.wanted = {};
      stop(Stop::earlier_access);
    }
  }

  Preview preview_;
  Clock clock_{control};
  AsyncViews async_{control};
  std::unordered_map<const emu::Block*, Resident> residents_;
  std::unordered_map<const emu::Operation*, Starts> starts_;
  std::set<LaneView*> split_waiters_;
  Depth goal_;
  unsigned polling_time_slices_ = 0;
  std::string finding_, earlier_file_;
};

}  // namespace

std::unique_ptr<detect::Observer> make_debugger(Preview preview) {
  auto debugger = std::make_unique<Debugger>(preview);
  __warpsan_debug_layout = (new std::string(describe_layout()))->c_str();
  debugger->stop(Stop::started);
  return debugger;
}

}  // namespace warpsan::debug
