// The rules of docs/checks.md, written to be obviously right. This file has those of the host, of streams and of
// kernels, but for the ones in cluster_rules.h.
#include "tests/reference/reference_detector.h"

#include <algorithm>
#include <map>

#include "tests/reference/cluster_rules.h"
#include "tests/reference/memory.h"

namespace reference {
namespace {

struct SplitBarrier {
  unsigned arrivals = 0;  // in the open phase
  Thread open, ended;     // what that phase and those before it have gathered
};

class Detector {
 public:
  explicit Detector(const Program& program) : program_(program), memory_(program) {}

  Verdict judge() {
    for (; step_ < program_.size(); ++step_) {
      memory_.move_to(step_, 0);
      run(program_[step_]);
    }
    return memory_.finish();
  }

 private:
  static Range global(unsigned offset, unsigned size) { return {Range::kInGlobalMemory, offset, size}; }

  void run(const Step& step) {
    using enum Step::Kind;
    if (step.kind == host_read || step.kind == host_write) {
      return memory_.touch(host_, global(step.offset, step.size), {.writes = step.kind == host_write});
    }
    if (step.kind == elapsed_time) return;
    if (step.kind == synchronize) return wait_for_stream(step.stream);
    if (step.kind == upload || step.kind == download) return copy_with_pageable_memory(step);

    VectorClock& stream = streams_[step.stream];
    stream.join(host_.clock);
    if (step.stream < 2) stream.join(streams_[1 - step.stream]);
    if (step.kind == record) events_[step.event] = stream;
    if (step.kind == wait) stream.join(events_[step.event]);
    if (step.kind == launch) run_launch(step, stream);
    if (step.kind == fill || step.kind == copy) {
      Thread engine{.id = ++threads_, .clock = stream};
      if (step.kind == copy) memory_.touch(engine, global(step.source, step.size), {.writes = false});
      memory_.touch(engine, global(step.offset, step.size), {.writes = true});
      stream = engine.clock;
    }
  }

  void wait_for_stream(unsigned stream) {
    if (stream == 0) host_.clock.join(streams_[1]);
    host_.clock.join(streams_[stream]);
  }

  // Both wait for earlier work. But an upload's write may still be under way when the call returns.
  void copy_with_pageable_memory(const Step& step) {
    wait_for_stream(0);
    Thread engine{.id = ++threads_, .clock = host_.clock};
    memory_.touch(engine, global(step.offset, step.size), {.writes = step.kind == Step::Kind::upload});
    streams_[0] = engine.clock;
    if (step.kind == Step::Kind::download) host_.clock = engine.clock;
  }

  void run_launch(const Step& step, VectorClock& stream) {
    const unsigned first_block = std::exchange(blocks_, blocks_ + step.grid.count()) + 1;
    Grid grid;
    for (const Event& event : step.events) {
      if (grid.contains({event.block, event.thread})) continue;
      const Place place{first_block + event.block,
                        first_block + event.block - event.block % std::max(step.cluster, 1U)};
      grid[{event.block, event.thread}] = {
          .id = ++threads_, .place = place, .warp = event.thread / kWarpSize, .clock = stream};
    }
    ClusterRules clusters(step, grid, memory_, threads_);
    passed_barriers_.clear();
    grid_arrivals_.clear();

    for (const Event& event : step.events) {
      const Instruction& instruction = step.code[event.instruction];
      memory_.move_to(step_, event.instruction);
      Thread& thread = grid.at({event.block, event.thread});
      switch (instruction.op) {
        case Op::async_copy: start_copy(thread, event, instruction.size); break;
        case Op::async_commit: ++thread.committed_groups; break;
        case Op::async_wait: wait_for_copies(thread, instruction.pending_groups); break;
        case Op::fence: fence(thread, instruction.order, instruction.scope); break;
        case Op::arrive_counted: share(arrivals_[{thread.place.block, instruction.barrier}], thread); break;
        case Op::split_arrive: arrive_at_split_barrier(thread, instruction); break;
        case Op::split_add_copies: hand_over_copies(thread, instruction); break;
        case Op::split_wait: share(thread, split_barriers_[{thread.place.block, instruction.barrier}].ended); break;
        case Op::grid_arrive: share(grid_arrivals_[instruction.phase], thread); break;
        case Op::grid_wait: share(thread, grid_arrivals_[instruction.phase]); break;
        case Op::tag: thread.tag = {step.call.get(), instruction.role, event.offset, ++tags_}; break;
        case Op::exit: thread.exited = true; break;
        default:
          if (clusters.try_run(event)) break;
          if (is_access(instruction.op)) {
            const unsigned owner = first_block + step.peer_of(event.block, instruction.peer);
            access(thread, instruction,
                   {instruction.shared ? owner : Range::kInGlobalMemory, event.offset, instruction.size});
          }
          if (waits_at_barrier(instruction.op)) leave_barrier(grid, instruction, event);
      }
    }
    for (const auto& [place, thread] : grid) stream.join(thread.clock);
    // A launch ends only when its copies have.
    for (const CopyInFlight copy : std::exchange(copies_, {})) copy.end_before(stream);
    stream.join(clusters.all_operations());
  }

  // When the first thread leaves a barrier, all its members have arrived and none that waits has gone on.
  void leave_barrier(Grid& grid, const Instruction& barrier, const Event& event) {
    const auto group_of = [&](unsigned block, unsigned thread) {
      return std::array{event.instruction, barrier.op == Op::sync_grid ? 0 : block,
                        barrier.op == Op::sync_warp ? thread / kWarpSize : 0};
    };
    const auto group = group_of(event.block, event.thread);
    if (!passed_barriers_.insert(group).second) return;

    Thread all;
    if (barrier.op == Op::sync_counted)
      all = std::exchange(arrivals_[{grid.at({event.block, event.thread}).place.block, barrier.barrier}], {});
    std::vector<Thread*> members;
    for (auto& [place, thread] : grid) {
      if (group_of(place.first, place.second) == group && barrier.is_run_by(place.first, place.second))
        members.push_back(&thread);
    }
    for (const Thread* member : members) share(all, *member);
    for (Thread* member : members) {
      if (!member->exited) share(*member, all);
    }
  }

  void arrive_at_split_barrier(const Thread& thread, const Instruction& instruction) {
    SplitBarrier& barrier = split_barriers_[{thread.place.block, instruction.barrier}];
    share(barrier.open, thread);
    if (++barrier.arrivals < instruction.barrier_threads) return;
    barrier.arrivals = 0;
    share(barrier.ended, std::exchange(barrier.open, {}));
  }

  // The phase waits for all of the thread's copies so far, and for nothing else that the thread did.
  void hand_over_copies(Thread& thread, const Instruction& instruction) {
    for (const CopyInFlight copy : std::exchange(thread.copies, {})) thread.handed_over.push_back(copy);
    for (const CopyInFlight copy : thread.handed_over)
      copy.end_before(split_barriers_[{thread.place.block, instruction.barrier}].open.clock);
  }

  void start_copy(Thread& thread, const Event& event, unsigned size) {
    Thread copy{.id = ++threads_, .place = thread.place, .clock = thread.clock};
    memory_.touch(copy, global(event.source, size), {.writes = false, .agent = Agent::async_copy});
    memory_.touch(copy, {thread.place.block, event.offset, size}, {.writes = true, .agent = Agent::async_copy});
    thread.copies.push_back({copy.id, thread.committed_groups});
    copies_.push_back(thread.copies.back());
  }

  static void wait_for_copies(Thread& thread, unsigned pending_groups) {
    const auto is_covered = [&](CopyInFlight copy) { return copy.group + pending_groups < thread.committed_groups; };
    for (const CopyInFlight copy : thread.copies) {
      if (is_covered(copy)) copy.end_before(thread.clock);
    }
    std::erase_if(thread.copies, is_covered);
  }

  void access(Thread& thread, const Instruction& instruction, Range range) {
    const Op op = instruction.op;
    const bool writes = op != Op::read && op != Op::volatile_read && op != Op::atomic_load;
    const bool reads = op != Op::write && op != Op::volatile_write && op != Op::atomic_store;
    const bool relaxed = op != Op::read && op != Op::write;
    std::vector<Release>& sequence = memory_.release_sequence_at(range);
    if (relaxed && reads && !instruction.is_reduction) {
      ScopedClocks found;
      for (const Release& each : sequence) {
        for (const auto& [scope, clock] : each.clocks) {
          if (scope <= std::min(each.scope, instruction.scope) && covers(scope, each.place, thread.place))
            found[scope].join(clock);
        }
      }
      join(thread.observed, found);
      acquire(thread, found, instruction.order, instruction.scope);
    }
    memory_.touch(thread, range,
                  {.writes = writes,
                   .relaxed = relaxed,
                   .is_volatile = is_volatile(op),
                   .observes = relaxed && reads && op != Op::atomic_add,
                   .scope = instruction.scope,
                   .non_coherent = instruction.non_coherent});
    if (relaxed && writes) {
      ScopedClocks& own = thread.released_at[{range.block, range.offset}];
      release(thread, own, instruction.order, instruction.scope);
      Release released{thread.place, instruction.scope, own};
      join(released.clocks, thread.fenced);
      if (!reads) sequence.clear();
      if (!released.clocks.empty()) sequence.push_back(released);
    }
  }

  const Program& program_;
  Memory memory_;
  unsigned step_ = 0;
  unsigned threads_ = 0, blocks_ = 0, tags_ = 0;
  Thread host_;
  std::array<VectorClock, kStreams> streams_;
  std::array<VectorClock, kEvents> events_;
  std::set<std::array<unsigned, 3>> passed_barriers_;
  std::map<std::pair<unsigned, unsigned>, Thread> arrivals_;              // at counted barriers, by block and number
  std::map<std::pair<unsigned, unsigned>, SplitBarrier> split_barriers_;  // likewise
  std::map<unsigned, Thread> grid_arrivals_;                              // by phase
  std::vector<CopyInFlight> copies_;                                      // all of this launch
};

// Lists the bytes of `locations` that `is_wrong` picks, as ranges.
template <class Predicate>
std::string list_ranges(const std::string& what, const Locations& locations, Predicate is_wrong) {
  std::string text;
  const auto is_listed = [&](unsigned step, unsigned offset) {
    return locations.contains({step, offset}) && is_wrong(std::pair(step, offset));
  };
  for (const auto& [step, offset] : locations) {
    if (!is_listed(step, offset)) continue;
    if (!is_listed(step, offset - 1)) {
      text += what + (step == kGlobal ? " in global memory" : " in the shared memory of step " + std::to_string(step));
      text += ", bytes " + std::to_string(offset);
    }
    if (!is_listed(step, offset + 1)) text += ".." + std::to_string(offset) + '\n';
  }
  return text;
}

}  // namespace

std::string Verdict::differences_from(const Locations& found) const {
  return list_ranges("missed race", racing, [&](auto byte) { return !found.contains(byte); }) +
         list_ranges("false alarm", found,
                     [&](auto byte) { return !racing.contains(byte) && !undecided.contains(byte); });
}

Verdict judge(const Program& program) { return Detector(program).judge(); }

}  // namespace reference
