#include "tools/trace/steps.h"

#include <algorithm>
#include <tuple>

namespace warpsan::trace {
namespace {

// How far ahead a lane is searched for an instruction at which others already stand.
constexpr std::size_t kLookAhead = 64;

class Aligner {
 public:
  Aligner(const TraceFile& trace, std::span<const Event* const> events) : trace_(trace) {
    for (const Event* event : events) lanes_.at(event->thread % kLanes).events.push_back(event);
  }

  // Empty when all events have been taken.
  Step take() {
    const Lane* leader = choose_leader();
    if (leader == nullptr) return {};
    const Event& model = *leader->head();
    Step step;
    for (Lane& lane : lanes_) {
      if (lane.head() == nullptr || !together(*lane.head(), model)) continue;
      step.push_back(lane.head());
      ++lane.next;
      if (model.meeting != 0) lane.laps = 0;
      if (lane.head() != nullptr && position(*lane.head()) <= position(model)) ++lane.laps;
    }
    return step;
  }

 private:
  struct Lane {
    std::vector<const Event*> events;
    std::size_t next = 0;
    unsigned laps = 0;  // how often it has gone backwards in the code since it last met others

    [[nodiscard]] const Event* head() const { return next < events.size() ? events[next] : nullptr; }
  };

  static bool together(const Event& one, const Event& other) {
    return one.meeting == other.meeting && (one.meeting != 0 || one.site == other.site);
  }

  [[nodiscard]] std::int64_t position(const Event& event) const { return trace_.site(event.site).position; }

  // Whether some lane that is elsewhere will come to this instruction before it next meets others.
  [[nodiscard]] bool is_awaited(const Event& event) const {
    return std::ranges::any_of(lanes_, [&](const Lane& lane) {
      if (lane.head() == nullptr || together(*lane.head(), event)) return false;
      const std::size_t end = std::min(lane.events.size(), lane.next + kLookAhead);
      for (std::size_t at = lane.next; at < end; ++at) {
        if (together(*lane.events[at], event)) return true;
        if (lane.events[at]->meeting != 0) break;
      }
      return false;
    });
  }

  // Accesses go before meetings, and meetings in the order in which they took place, so every member has arrived.
  [[nodiscard]] const Lane* choose_leader() const {
    const Lane* leader = nullptr;
    std::tuple<Id, bool, unsigned, std::int64_t> best;
    const Event* previous = nullptr;
    for (const Lane& lane : lanes_) {
      const Event* head = lane.head();
      if (head == nullptr || (previous != nullptr && together(*previous, *head))) continue;
      previous = head;
      const std::tuple rank(head->meeting, head->meeting == 0 && is_awaited(*head), lane.laps, position(*head));
      if (leader == nullptr || rank < best) std::tie(leader, best) = std::pair(&lane, rank);
    }
    return leader;
  }

  const TraceFile& trace_;
  std::array<Lane, kLanes> lanes_;
};

// Gives columns to a block's events, from one block barrier to the next. A wait at a split barrier goes to the right of
// the arrivals and copies of the phase that it waited for.
class Layout {
 public:
  Layout(const TraceFile& trace, std::span<const Event> events)
      : trace_(trace), events_(events), columns_(events.size()) {}

  void add_phase(const std::map<unsigned, std::vector<const Event*>>& events_by_warp) {
    std::vector<Warp> warps;
    for (const auto& [number, events] : events_by_warp) {
      warps.push_back({.steps = steps_of_warp(trace_, events), .column = end_});
      for (const Event* event : events) {
        if (const std::optional<SplitPhase> phase = signalled_by(*event)) ++signals_[*phase].unplaced;
      }
    }
    closing_.clear();
    const auto has_steps = [](const Warp& warp) { return warp.next < warp.steps.size(); };
    while (std::ranges::any_of(warps, has_steps)) {
      bool has_moved = false;
      for (Warp& warp : warps) {
        for (; has_steps(warp) && !must_wait(warp.steps[warp.next]); has_moved = true) place_next(warp);
      }
      // Lining up a warp's lanes can put a wait ahead of an arrival that it needs.
      if (!has_moved) place_next(*std::ranges::find_if(warps, has_steps));
    }
    for (const Event* event : closing_) columns_[event - events_.data()] = end_;
    if (!closing_.empty()) ++end_;
  }

  std::vector<std::int64_t> take() { return std::move(columns_); }

 private:
  struct Warp {
    std::vector<Step> steps;
    std::size_t next = 0;
    std::int64_t column = 0;
  };
  // The mbarrier's object and offset, which are 0 for the cluster's barrier, and the phase's number.
  using SplitPhase = std::tuple<Id, std::int64_t, std::int64_t>;
  struct Signals {
    std::int64_t unplaced = 0;
    std::int64_t end = 0;  // the column after the last of them
  };

  [[nodiscard]] std::optional<SplitPhase> awaited_by(const Event& event) const {
    if (!event.step || !event.step->phase || !trace_.site(event.site).kind.ends_with("wait")) return std::nullopt;
    return SplitPhase(event.object, event.offset, event.step->phase.value_or(0));
  }

  [[nodiscard]] std::optional<SplitPhase> signalled_by(const Event& event) const {
    if (!event.step || event.owner) return std::nullopt;
    if (const auto issued = trace_.flights.find(event.step->flight); issued != trace_.flights.end()) {
      const Region& barrier = issued->second.barrier;
      if (barrier.object == 0 || barrier.owner) return std::nullopt;
      return SplitPhase(barrier.object, barrier.offset, issued->second.phase);
    }
    const std::string& kind = trace_.site(event.site).kind;
    if (!event.step->phase || kind.ends_with("wait") || kind.ends_with("commit")) return std::nullopt;
    return SplitPhase(event.object, event.offset, event.step->phase.value_or(0));
  }

  [[nodiscard]] bool must_wait(const Step& step) {
    return std::ranges::any_of(step, [&](const Event* each) {
      const std::optional<SplitPhase> phase = awaited_by(*each);
      return phase && signals_[*phase].unplaced > 0;
    });
  }

  void place_next(Warp& warp) {
    const Step& step = warp.steps[warp.next++];
    const std::string& kind = trace_.site(step.front()->site).kind;
    if (kind == "barrier" || kind == "grid barrier") {
      closing_.insert(closing_.end(), step.begin(), step.end());
      return;
    }
    for (const Event* event : step) {
      if (const std::optional<SplitPhase> phase = awaited_by(*event))
        warp.column = std::max(warp.column, signals_[*phase].end);
    }
    for (const Event* event : step) {
      columns_[event - events_.data()] = warp.column;
      if (const std::optional<SplitPhase> phase = signalled_by(*event)) {
        Signals& signals = signals_[*phase];
        signals = {signals.unplaced - 1, std::max(signals.end, warp.column + 1)};
      }
    }
    end_ = std::max(end_, ++warp.column);
  }

  const TraceFile& trace_;
  std::span<const Event> events_;
  std::vector<std::int64_t> columns_;
  std::int64_t end_ = 0;
  std::vector<const Event*> closing_;  // the arrivals at the barrier that ends this phase
  std::map<SplitPhase, Signals> signals_;
};

}  // namespace

std::vector<Step> steps_of_warp(const TraceFile& trace, std::span<const Event* const> events) {
  Aligner aligner(trace, events);
  std::vector<Step> steps;
  for (Step step = aligner.take(); !step.empty(); step = aligner.take()) steps.push_back(std::move(step));
  return steps;
}

std::vector<std::int64_t> columns_of_block(const TraceFile& trace, std::span<const Event> events) {
  std::map<std::int64_t, std::map<unsigned, std::vector<const Event*>>> phases;
  for (const Event& event : events) phases[event.phase][event.thread / kLanes].push_back(&event);
  Layout layout(trace, events);
  for (const auto& [phase, warps] : phases) layout.add_phase(warps);
  return layout.take();
}

}  // namespace warpsan::trace
