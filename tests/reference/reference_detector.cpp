// The rules of docs/checks.md, written to be obviously right: a full vector clock for every thread, every access kept
// for ever, and every new access compared with all of them.
#include <algorithm>
#include <array>
#include <list>
#include <map>

#include "tests/reference/program.h"

namespace reference {
namespace {

constexpr unsigned kHost = 0;
constexpr std::array kScopes = {Scope::block, Scope::device, Scope::system};

using Clock = std::map<unsigned, unsigned>;  // by thread: how many of its accesses precede the owner
using ScopedClocks = std::map<Scope, Clock>;

void join(Clock& clock, const Clock& other) {
  for (const auto& [thread, count] : other) clock[thread] = std::max(clock[thread], count);
}

void join(ScopedClocks& clocks, const ScopedClocks& other) {
  for (const auto& [scope, clock] : other) join(clocks[scope], clock);
}

struct Thread {
  unsigned id = kHost;
  unsigned block = 0;  // unique in the program; 0 for the host and for copies
  unsigned warp = 0;
  bool exited = false;
  Clock clock;
  ScopedClocks fenced;                                            // what a relaxed write now releases
  ScopedClocks observed;                                          // what a fence would now acquire
  std::map<std::pair<bool, unsigned>, ScopedClocks> released_at;  // by this thread's own releasing atomics
};

struct Access {
  unsigned thread, block, warp, count;
  bool writes, relaxed, is_volatile, observes;
  Scope scope;
};

bool precedes(const Access& access, const Clock& clock) {
  const auto found = clock.find(access.thread);
  return found != clock.end() && found->second >= access.count;
}

bool covers(Scope scope, unsigned block, unsigned other_block) { return scope > Scope::block || block == other_block; }

struct Release {
  unsigned block;
  Scope scope;
  ScopedClocks clocks;
};

struct Byte {
  std::list<Access> accesses;  // the latest first
  std::vector<Release> release_sequence;
};

class Detector {
 public:
  explicit Detector(const Program& program) {
    for (; step_ < program.size(); ++step_) run(program[step_]);
  }

  Locations races;

 private:
  void run(const Step& step) {
    using enum Step::Kind;
    if (step.kind == host_read || step.kind == host_write) {
      return touch(host_, false, step.offset, step.size, {.writes = step.kind == host_write});
    }
    if (step.kind == synchronize) {
      if (step.stream == 0) join(host_.clock, streams_[1]);
      return join(host_.clock, streams_[step.stream]);
    }

    Clock& stream = streams_[step.stream];
    join(stream, host_.clock);
    if (step.stream < 2) join(stream, streams_[1 - step.stream]);
    if (step.kind == record) events_[step.event] = stream;
    if (step.kind == wait) join(stream, events_[step.event]);
    if (step.kind == launch) run_launch(step, stream);
    if (step.kind == fill || step.kind == copy) {
      Thread engine{.id = ++threads_, .clock = stream};
      if (step.kind == copy) touch(engine, false, step.source, step.size, {.writes = false});
      touch(engine, false, step.offset, step.size, {.writes = true});
      stream = engine.clock;
    }
  }

  void run_launch(const Step& step, Clock& stream) {
    std::vector<Thread> grid;
    for (unsigned i = 0; i < step.blocks * step.threads; ++i) {
      if (i % step.threads == 0) ++blocks_;
      grid.push_back({.id = ++threads_, .block = blocks_, .warp = i % step.threads / 32, .clock = stream});
    }
    std::set<std::array<unsigned, 3>> passed;
    for (const Event& event : step.events) {
      const Instruction& instruction = step.code[event.instruction];
      Thread& thread = grid[event.block * step.threads + event.thread];
      if (instruction.op <= Op::ticket) access(thread, instruction, instruction.offset_for(event.thread));
      if (instruction.op == Op::fence) fence(thread, instruction.order, instruction.scope);
      if (instruction.op == Op::exit) thread.exited = true;
      if (instruction.op < Op::sync_block || instruction.op > Op::sync_grid) continue;

      // When the first thread leaves a barrier, all its members have arrived and none has gone on.
      const auto group_of = [&](unsigned block, unsigned rank) {
        return std::array{event.instruction, instruction.op == Op::sync_grid ? 0 : block,
                          instruction.op == Op::sync_warp ? rank / 32 : 0};
      };
      const auto group = group_of(event.block, event.thread);
      if (!passed.insert(group).second) continue;
      std::vector<Thread*> members;
      for (unsigned i = 0; i < grid.size(); ++i) {
        const unsigned block = i / step.threads, rank = i % step.threads;
        if (group_of(block, rank) == group && instruction.is_run_by(block, rank)) members.push_back(&grid[i]);
      }
      meet(members);
    }
    for (const Thread& thread : grid) join(stream, thread.clock);
  }

  // A fence on one side of a barrier serves the other members' atomics on the far side.
  static void meet(const std::vector<Thread*>& members) {
    Thread all;
    const auto share = [](Thread& to, const Thread& from) {
      join(to.clock, from.clock);
      join(to.fenced, from.fenced);
      join(to.observed, from.observed);
    };
    for (const Thread* member : members) share(all, *member);
    for (Thread* member : members) {
      if (!member->exited) share(*member, all);
    }
  }

  static void acquire(Thread& thread, const ScopedClocks& found, Order order, Scope widest) {
    if (order == Order::relaxed || order == Order::release) return;
    for (const auto& [scope, clock] : found) {
      if (scope <= widest) join(thread.clock, clock);
    }
  }

  static void release(const Thread& thread, ScopedClocks& into, Order order, Scope widest) {
    for (const Scope scope : kScopes) {
      if (order >= Order::release && scope <= widest) join(into[scope], thread.clock);
    }
  }

  static void fence(Thread& thread, Order order, Scope scope) {
    acquire(thread, thread.observed, order, scope);
    release(thread, thread.fenced, order, scope);
  }

  void access(Thread& thread, const Instruction& instruction, unsigned offset) {
    const Op op = instruction.op;
    const bool writes = op != Op::read && op != Op::volatile_read && op != Op::atomic_load;
    const bool reads = op != Op::write && op != Op::volatile_write && op != Op::atomic_store;
    const bool relaxed = op != Op::read && op != Op::write;
    std::vector<Release>& sequence = byte_at(thread, instruction.shared, offset).release_sequence;
    if (relaxed && reads) {
      ScopedClocks found;
      for (const Release& each : sequence) {
        for (const auto& [scope, clock] : each.clocks) {
          if (scope <= std::min(each.scope, instruction.scope) && covers(scope, each.block, thread.block))
            join(found[scope], clock);
        }
      }
      join(thread.observed, found);
      acquire(thread, found, instruction.order, instruction.scope);
    }
    touch(thread, instruction.shared, offset, instruction.size,
          {.writes = writes,
           .relaxed = relaxed,
           .is_volatile = op == Op::volatile_read || op == Op::volatile_write,
           .observes = relaxed && reads && op != Op::atomic_add,
           .scope = instruction.scope});
    if (relaxed && writes) {
      ScopedClocks& own = thread.released_at[{instruction.shared, offset}];
      release(thread, own, instruction.order, instruction.scope);
      if (!reads) sequence.clear();
      sequence.push_back({thread.block, instruction.scope, own});
      join(sequence.back().clocks, thread.fenced);
    }
  }

  Byte& byte_at(const Thread& thread, bool shared, unsigned offset) {
    return memory_[{shared ? thread.block : 0, offset}];
  }

  void touch(Thread& thread, bool shared, unsigned offset, unsigned size, Access now) {
    now.thread = thread.id;
    now.block = thread.block;
    now.warp = thread.warp;
    now.count = ++thread.clock[thread.id];
    for (unsigned at = offset; at < offset + size; ++at) {
      Byte& byte = byte_at(thread, shared, at);
      if (now.writes && !now.relaxed) byte.release_sequence.clear();
      // A relaxed write also precedes the plain accesses that follow a relaxed read of it, or of a later value.
      bool observed = false;
      for (const Access& past : byte.accesses) {
        const bool ordered = precedes(past, thread.clock) || (observed && past.relaxed && past.writes && !now.relaxed);
        const bool atomic =
            past.relaxed && now.relaxed && covers(std::min(past.scope, now.scope), past.block, now.block);
        const bool lock_step =
            shared && past.is_volatile && now.is_volatile && past.writes != now.writes && past.warp == now.warp;
        if ((past.writes || now.writes) && !ordered && (!atomic || lock_step))
          races.emplace(shared ? step_ : kGlobal, at);
        observed |= past.observes && precedes(past, thread.clock);
      }
      byte.accesses.push_front(now);
    }
  }

  unsigned step_ = 0, threads_ = 0, blocks_ = 0;
  Thread host_;
  std::array<Clock, kStreams> streams_;
  std::array<Clock, kEvents> events_;
  std::map<std::pair<unsigned, unsigned>, Byte> memory_;  // by block, or 0 for global memory, and offset
};

}  // namespace

Locations racing_locations(const Program& program) { return Detector(program).races; }

}  // namespace reference
