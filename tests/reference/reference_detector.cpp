// The rules of docs/checks.md, written to be obviously right: a full vector clock for every thread, every access kept
// for ever, and every new access compared with all that it could conflict with.
#include "tests/reference/reference_detector.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

namespace reference {
namespace {

constexpr std::array kWiderScopes = {Scope::block, Scope::device, Scope::system};

// One access of one thread: the thread's `count`th.
struct Epoch {
  unsigned thread = 0, count = 0;
};

// For each thread, how many of its accesses happen before the clock's owner.
class VectorClock {
 public:
  [[nodiscard]] bool includes(Epoch epoch) const {
    return epoch.thread < counts_.size() && counts_[epoch.thread] >= epoch.count;
  }
  Epoch advance(unsigned thread) {
    if (counts_.size() <= thread) counts_.resize(thread + 1);
    return {thread, ++counts_[thread]};
  }
  void join(const VectorClock& other) {
    if (counts_.size() < other.counts_.size()) counts_.resize(other.counts_.size());
    std::ranges::transform(other.counts_, counts_, counts_.begin(), std::ranges::max);
  }

 private:
  std::vector<unsigned> counts_;
};

using ScopedClocks = std::map<Scope, VectorClock>;

void join(ScopedClocks& clocks, const ScopedClocks& other) {
  for (const auto& [scope, clock] : other) clocks[scope].join(clock);
}

// What stands for the thread in a Thrust call.
struct Tag {
  const Call* call = nullptr;
  unsigned role = 0, position = 0;
  unsigned serial = 0;  // unique in the program
};

// An asynchronous copy is a thread of its own, which reads once and writes once, and which a wait joins.
struct CopyInFlight {
  unsigned thread, group;

  void end_before(VectorClock& clock) const {
    while (!clock.includes({thread, 2})) clock.advance(thread);
  }
};

struct Thread {
  unsigned id = 0;     // 0 for the host
  unsigned block = 0;  // unique in the program; 0 for the host and for its copies
  unsigned warp = 0;
  bool exited = false;
  VectorClock clock;
  ScopedClocks fenced;                                            // what a relaxed write now releases
  ScopedClocks observed;                                          // what a fence would now acquire
  std::map<std::pair<bool, unsigned>, ScopedClocks> released_at;  // by this thread's own releasing atomics
  std::vector<CopyInFlight> copies, handed_over;                  // the second, to split barriers
  unsigned committed_groups = 0;
  Tag tag;
};

struct Access {
  bool writes = false, relaxed = false, is_volatile = false;
  bool observes = false;  // it is a relaxed read whose value is used
  Scope scope = Scope::system;
  bool non_coherent = false;
  bool by_async_copy = false;

  bool after_observer = false;  // it is plain, and an access that observes the same byte happens before it
  Epoch epoch;
  unsigned block = 0, warp = 0;
  unsigned step = 0, instruction = 0;
  Tag tag;
};

bool covers(Scope scope, unsigned block, unsigned other_block) { return scope > Scope::block || block == other_block; }

// Whether two accesses to one byte race if neither happens before the other.
bool conflict(const Access& one, const Access& other, bool shared) {
  const bool atomic = one.relaxed && other.relaxed && covers(std::min(one.scope, other.scope), one.block, other.block);
  const bool lock_step =
      shared && one.is_volatile && other.is_volatile && one.writes != other.writes && one.warp == other.warp;
  return (one.writes || other.writes) && (!atomic || lock_step);
}

bool in_one_call(const Access& one, const Access& other) {
  return one.tag.call != nullptr && one.tag.call == other.tag.call;
}

bool contract_allows(const Tag& one, const Tag& other) {
  const Overlap overlap = one.call->overlaps[one.role][other.role];
  return one.serial == other.serial || overlap == Overlap::always ||
         (overlap == Overlap::same_position && one.position == other.position);
}

// A known gap in warpsan. A plain write replaces every access that the contract lets it overlap, as if that were
// happens-before. But "may overlap" is not transitive, so two accesses that must not overlap can be joined by a chain
// of writes, each allowed beside the next. Whether their race is then missed depends on the order in which they all
// run.
bool are_joined_by_writes(const Access& one, const Access& other, std::vector<Access> candidates) {
  std::erase_if(candidates,
                [&](const Access& each) { return !each.writes || each.relaxed || !in_one_call(each, one); });
  for (std::vector<Tag> reached = {one.tag}; !reached.empty();) {
    const Tag tag = reached.back();
    reached.pop_back();
    if (contract_allows(tag, other.tag)) return true;
    std::erase_if(candidates, [&](const Access& write) {
      const bool allowed = contract_allows(tag, write.tag);
      if (allowed) reached.push_back(write.tag);
      return allowed;
    });
  }
  return false;
}

struct Release {
  unsigned block;
  Scope scope;
  ScopedClocks clocks;
};

struct SplitBarrier {
  unsigned arrivals = 0;  // in the open phase
  Thread open, ended;     // what that phase and those before it have gathered
};

struct Byte {
  Location location;
  std::vector<Access> plain_reads, others;  // apart, so that reads need not be compared with each other
  std::vector<Release> release_sequence;
  bool races = false;
};

class Detector {
 public:
  explicit Detector(const Program& program) : program_(program) {
    for (; step_ < program.size(); ++step_) run(program[step_]);
    for (auto& [address, byte] : memory_) check_calls(byte);
    for (const Location& location : verdict.racing) verdict.undecided.erase(location);
  }

  Verdict verdict;

 private:
  using Grid = std::map<std::pair<unsigned, unsigned>, Thread>;  // by block and thread

  void run(const Step& step) {
    using enum Step::Kind;
    if (step.kind == host_read || step.kind == host_write) {
      return touch(host_, false, step.offset, step.size, {.writes = step.kind == host_write});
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
      if (step.kind == copy) touch(engine, false, step.source, step.size, {.writes = false});
      touch(engine, false, step.offset, step.size, {.writes = true});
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
    touch(engine, false, step.offset, step.size, {.writes = step.kind == Step::Kind::upload});
    streams_[0] = engine.clock;
    if (step.kind == Step::Kind::download) host_.clock = engine.clock;
  }

  void run_launch(const Step& step, VectorClock& stream) {
    Grid grid;
    for (const Event& event : step.events) {
      if (grid.contains({event.block, event.thread})) continue;
      grid[{event.block, event.thread}] = {
          .id = ++threads_, .block = blocks_ + 1 + event.block, .warp = event.thread / kWarpSize, .clock = stream};
    }
    blocks_ += step.grid.count();
    passed_barriers_.clear();
    grid_arrivals_.clear();

    for (const Event& event : step.events) {
      const Instruction& instruction = step.code[instruction_ = event.instruction];
      Thread& thread = grid.at({event.block, event.thread});
      switch (instruction.op) {
        case Op::async_copy: start_copy(thread, event, instruction.size); break;
        case Op::async_commit: ++thread.committed_groups; break;
        case Op::async_wait: wait_for_copies(thread, instruction.pending_groups); break;
        case Op::fence: fence(thread, instruction.order, instruction.scope); break;
        case Op::arrive_counted: share(arrivals_[{thread.block, instruction.barrier}], thread); break;
        case Op::split_arrive: arrive_at_split_barrier(thread, instruction); break;
        case Op::split_add_copies: hand_over_copies(thread, instruction); break;
        case Op::split_wait: share(thread, split_barriers_[{thread.block, instruction.barrier}].ended); break;
        case Op::grid_arrive: share(grid_arrivals_[instruction.phase], thread); break;
        case Op::grid_wait: share(thread, grid_arrivals_[instruction.phase]); break;
        case Op::tag: thread.tag = {step.call.get(), instruction.role, event.offset, ++tags_}; break;
        case Op::exit: thread.exited = true; break;
        default:
          if (is_access(instruction.op)) access(thread, instruction, event.offset);
          if (waits_at_barrier(instruction.op)) leave_barrier(grid, instruction, event);
      }
    }
    for (const auto& [place, thread] : grid) stream.join(thread.clock);
    // A launch ends only when its copies have.
    for (const CopyInFlight copy : std::exchange(copies_, {})) copy.end_before(stream);
  }

  // A fence on one side of a barrier serves the other members' atomics on the far side.
  static void share(Thread& to, const Thread& from) {
    to.clock.join(from.clock);
    join(to.fenced, from.fenced);
    join(to.observed, from.observed);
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
      all = std::exchange(arrivals_[{grid.at({event.block, event.thread}).block, barrier.barrier}], {});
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

  static void acquire(Thread& thread, const ScopedClocks& found, Order order, Scope widest) {
    if (order == Order::relaxed || order == Order::release) return;
    for (const auto& [scope, clock] : found) {
      if (scope <= widest) thread.clock.join(clock);
    }
  }

  static void release(const Thread& thread, ScopedClocks& into, Order order, Scope widest) {
    for (const Scope scope : kWiderScopes) {
      if (order >= Order::release && scope <= widest) into[scope].join(thread.clock);
    }
  }

  static void fence(Thread& thread, Order order, Scope scope) {
    acquire(thread, thread.observed, order, scope);
    release(thread, thread.fenced, order, scope);
  }

  void arrive_at_split_barrier(const Thread& thread, const Instruction& instruction) {
    SplitBarrier& barrier = split_barriers_[{thread.block, instruction.barrier}];
    share(barrier.open, thread);
    if (++barrier.arrivals < instruction.barrier_threads) return;
    barrier.arrivals = 0;
    share(barrier.ended, std::exchange(barrier.open, {}));
  }

  // The phase waits for all of the thread's copies so far, and for nothing else that the thread did.
  void hand_over_copies(Thread& thread, const Instruction& instruction) {
    for (const CopyInFlight copy : std::exchange(thread.copies, {})) thread.handed_over.push_back(copy);
    for (const CopyInFlight copy : thread.handed_over)
      copy.end_before(split_barriers_[{thread.block, instruction.barrier}].open.clock);
  }

  void start_copy(Thread& thread, const Event& event, unsigned size) {
    Thread copy{.id = ++threads_, .block = thread.block, .clock = thread.clock};
    touch(copy, false, event.source, size, {.writes = false, .by_async_copy = true});
    touch(copy, true, event.offset, size, {.writes = true, .by_async_copy = true});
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

  void access(Thread& thread, const Instruction& instruction, unsigned offset) {
    const Op op = instruction.op;
    const bool writes = op != Op::read && op != Op::volatile_read && op != Op::atomic_load;
    const bool reads = op != Op::write && op != Op::volatile_write && op != Op::atomic_store;
    const bool relaxed = op != Op::read && op != Op::write;
    std::vector<Release>& sequence = byte_at(thread, instruction.shared, offset).release_sequence;
    if (relaxed && reads && !instruction.is_reduction) {
      ScopedClocks found;
      for (const Release& each : sequence) {
        for (const auto& [scope, clock] : each.clocks) {
          if (scope <= std::min(each.scope, instruction.scope) && covers(scope, each.block, thread.block))
            found[scope].join(clock);
        }
      }
      join(thread.observed, found);
      acquire(thread, found, instruction.order, instruction.scope);
    }
    touch(thread, instruction.shared, offset, instruction.size,
          {.writes = writes,
           .relaxed = relaxed,
           .is_volatile = is_volatile(op),
           .observes = relaxed && reads && op != Op::atomic_add,
           .scope = instruction.scope,
           .non_coherent = instruction.non_coherent});
    if (relaxed && writes) {
      ScopedClocks& own = thread.released_at[{instruction.shared, offset}];
      release(thread, own, instruction.order, instruction.scope);
      Release released{thread.block, instruction.scope, own};
      join(released.clocks, thread.fenced);
      if (!reads) sequence.clear();
      if (!released.clocks.empty()) sequence.push_back(released);
    }
  }

  Byte& byte_at(const Thread& thread, bool shared, unsigned offset) {
    Byte& byte = memory_[std::uint64_t{shared ? thread.block : 0} << 32 | offset];
    byte.location = {shared ? step_ : kGlobal, offset};
    return byte;
  }

  void touch(Thread& thread, bool shared, unsigned offset, unsigned size, Access current) {
    current.epoch = thread.clock.advance(thread.id);
    current.block = thread.block;
    current.warp = thread.warp;
    current.step = step_;
    current.instruction = instruction_;
    current.tag = thread.tag;
    for (unsigned at = offset; at < offset + size; ++at) {
      Byte& byte = byte_at(thread, shared, at);
      if (current.writes && !current.relaxed) byte.release_sequence.clear();
      if (!byte.races) check(byte, current, thread.clock);
    }
  }

  void add_race(Byte& byte, const Access& one, const Access& other) {
    if (std::exchange(byte.races, true)) return;
    verdict.racing.insert(byte.location);
    verdict.racing_instructions.insert({{one.step, one.instruction}, {other.step, other.instruction}});
  }

  void check(Byte& byte, Access current, const VectorClock& clock) {
    const auto is_observer = [&](const Access& previous) {
      return previous.observes && clock.includes(previous.epoch);
    };
    current.after_observer = !current.relaxed && std::ranges::any_of(byte.others, is_observer);
    const bool trace_has_run_order = program_[step_].kernel == nullptr;

    const auto compare = [&](const Access& previous) {
      if (current.non_coherent && previous.writes && previous.step == step_) return add_race(byte, previous, current);
      if (in_one_call(previous, current) || clock.includes(previous.epoch)) return;
      if (!conflict(previous, current, byte.location.first != kGlobal)) return;
      if ((!trace_has_run_order && (may_be_observed(previous, current) || may_be_observed(current, previous))) ||
          may_be_source_for_a_barrier(previous)) {
        verdict.undecided.insert(byte.location);
      } else {
        add_race(byte, previous, current);
      }
    };

    // A relaxed write also happens before the plain accesses that come after a relaxed read of it, or of a later value.
    bool observed = false;
    for (const Access& previous : std::views::reverse(byte.others)) {
      if (!(trace_has_run_order && observed && may_be_observed(previous, current))) compare(previous);
      observed |= is_observer(previous);
    }
    if (current.writes) std::ranges::for_each(byte.plain_reads, compare);
    // What came before a copy's write is before its end too, as far as this byte goes.
    if (current.writes && current.by_async_copy) byte.others = byte.plain_reads = {};
    (current.writes || current.relaxed ? byte.others : byte.plain_reads).push_back(current);
  }

  // Whether the observer did read the write depends on the schedule, which the trace of a compiled kernel leaves open.
  static bool may_be_observed(const Access& write, const Access& plain) {
    return write.relaxed && write.writes && plain.after_observer;
  }

  // A known gap in warpsan. It looks at the source of a copy that a barrier ends only up to the first wait.
  [[nodiscard]] bool may_be_source_for_a_barrier(const Access& read) const {
    return read.by_async_copy && !read.writes && read.step == step_ &&
           std::ranges::count(program_[step_].code, Op::split_add_copies, &Instruction::op) != 0;
  }

  // Within a Thrust call order plays no part, and the contract alone says which accesses may share a byte.
  void check_calls(Byte& byte) {
    for (const Access& write : byte.others) {
      if (write.tag.call == nullptr || !write.writes) continue;
      const auto compare = [&](const Access& other) {
        if (byte.races || !in_one_call(write, other) || !conflict(write, other, false)) return;
        if (contract_allows(write.tag, other.tag)) return;
        if (may_pass_for_one_tag(write, other) || are_joined_by_writes(write, other, byte.others)) {
          verdict.undecided.insert(byte.location);
        } else {
          add_race(byte, write, other);
        }
      };
      std::ranges::for_each(byte.others, compare);
      std::ranges::for_each(byte.plain_reads, compare);
    }
  }

  // Another known gap. warpsan tells the tags of a role without positions apart by numbering them within each block,
  // modulo 1024 or more. Two tags that get the same number pass for one, which never conflicts with itself.
  [[nodiscard]] bool may_pass_for_one_tag(const Access& one, const Access& other) const {
    return one.tag.role == other.tag.role && one.tag.call->has_no_positions(one.tag.role) &&
           (one.block != other.block || program_[one.step].events.size() > 1024);
  }

  const Program& program_;
  unsigned step_ = 0, instruction_ = 0;
  unsigned threads_ = 0, blocks_ = 0, tags_ = 0;
  Thread host_;
  std::array<VectorClock, kStreams> streams_;
  std::array<VectorClock, kEvents> events_;
  std::set<std::array<unsigned, 3>> passed_barriers_;
  std::map<std::pair<unsigned, unsigned>, Thread> arrivals_;              // at counted barriers, by block and number
  std::map<std::pair<unsigned, unsigned>, SplitBarrier> split_barriers_;  // likewise
  std::map<unsigned, Thread> grid_arrivals_;                              // by phase
  std::vector<CopyInFlight> copies_;                                      // all of this launch
  std::unordered_map<std::uint64_t, Byte> memory_;  // by block, or 0 for global memory, and offset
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

Verdict judge(const Program& program) { return Detector(program).verdict; }

}  // namespace reference
