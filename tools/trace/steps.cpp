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

  std::vector<std::int64_t> columns(events.size());
  std::int64_t start = 0;
  for (const auto& [phase, warps] : phases) {
    std::int64_t end = start;
    std::vector<const Event*> closing;
    for (const auto& [warp, warp_events] : warps) {
      std::int64_t column = start;
      for (const Step& step : steps_of_warp(trace, warp_events)) {
        const std::string& kind = trace.site(step.front()->site).kind;
        if (kind == "barrier" || kind == "grid barrier") {
          closing.insert(closing.end(), step.begin(), step.end());
          continue;
        }
        for (const Event* event : step) columns[event - events.data()] = column;
        ++column;
      }
      end = std::max(end, column);
    }
    for (const Event* event : closing) columns[event - events.data()] = end;
    start = closing.empty() ? end : end + 1;
  }
  return columns;
}

}  // namespace warpsan::trace
