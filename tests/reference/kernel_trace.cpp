// Works out what a launch of a random kernel does, by running each statement for all threads before the next.
// That order is possible, because barriers stand where all threads pass, and a flag is set before any wait for it.
//
// The fill of shared memory is left out. Each word has one writer, and a barrier follows.
#include <set>

#include "tests/reference/kernel.h"

namespace reference {
namespace {

bool holds(long left, Comparison comparison, long right) {
  switch (comparison) {
    case Comparison::less: return left < right;
    case Comparison::less_equal: return left <= right;
    case Comparison::greater: return left > right;
    case Comparison::greater_equal: return left >= right;
    default: return left != right;
  }
}

class Tracer {
 public:
  explicit Tracer(Step& launch) : launch_(launch) {
    Lanes lanes;
    const std::optional<Guard>& guard = launch.kernel->guard;
    for (unsigned block = 0; block < launch.grid.count(); ++block) {
      for (unsigned thread = 0; thread < launch.block.count(); ++thread) {
        const unsigned column = block / launch.grid.rows * launch.block.columns + thread % launch.block.columns;
        if (!guard || guard->admits(column, launch.arguments)) lanes.push_back({block, thread});
      }
    }
    run(launch.kernel->body, lanes);
  }

  bool fits = true;

 private:
  struct Lane {
    unsigned block, thread;
    long outer = 0, inner = 0;
  };
  using Lanes = std::vector<Lane>;

  [[nodiscard]] long value(const Number& number) const { return number.value(launch_.arguments); }

  [[nodiscard]] long value(const Affine& sum, const Lane& lane) const {
    return value(sum.base) + value(sum.per_thread) * lane.thread + value(sum.per_block) * lane.block +
           value(sum.per_outer) * lane.outer + value(sum.per_pair) * (lane.thread / 2) +
           value(sum.per_half_warp) * (lane.thread / 16) +
           (value(sum.per_inner) + value(sum.per_inner_and_pair) * (lane.thread / 2)) * lane.inner;
  }

  // The result is of no use unless `fits` stays true.
  unsigned below(long limit, long number) {
    fits = fits && 0 <= number && number < limit;
    return number;
  }

  unsigned offset_of(const Statement& access, const Lane& lane) {
    long index = value(access.index, lane);
    if (const long base = value(access.index.base); access.wrap_start)
      index = base + static_cast<unsigned char>(value(*access.wrap_start) + index - base);
    return below(access.shared ? kSharedBytes : kGlobalDataBytes, index * access.size);
  }

  // Adds an instruction, and an event for each lane, which `complete` fills in.
  template <class Complete>
  void emit(const Instruction& instruction, const Lanes& lanes, Complete complete) {
    const auto index = static_cast<unsigned>(launch_.code.size());
    launch_.code.push_back(instruction);
    for (const Lane& lane : lanes) {
      if (instruction.is_run_by(lane.block, lane.thread))
        complete(launch_.events.emplace_back(Event{lane.block, lane.thread, index}), lane);
    }
  }

  void emit(const Instruction& instruction, const Lanes& lanes, unsigned offset = 0) {
    emit(instruction, lanes, [&](Event& event, const Lane&) { event.offset = offset; });
  }

  void emit_access(Instruction instruction, const Statement& access, const Lanes& lanes) {
    instruction.shared = access.shared;
    instruction.size = access.size;
    emit(instruction, lanes, [&](Event& event, const Lane& lane) {
      event.offset = offset_of(access, lane);
      event.source = below(kGlobalDataBytes, value(access.source, lane) * access.size);
    });
  }

  void run_inner_loop(const Statement& loop, Lanes lanes) {
    const std::size_t first_instruction = launch_.code.size();
    for (Lane& lane : lanes) lane.inner = value(loop.first, lane);
    unsigned trip_count = 0;
    for (; fits; ++trip_count) {
      std::erase_if(lanes,
                    [&](const Lane& lane) { return !holds(lane.inner, loop.comparison, value(loop.last, lane)); });
      if (lanes.empty()) break;
      run(loop.body, lanes);
      for (Lane& lane : lanes) lane.inner += value(loop.step);
    }
    for (Instruction& each : std::span(launch_.code).subspan(first_instruction)) each.trip_count = trip_count;
  }

  void run_branch(const Statement& branch, Lanes lanes) {
    const long block = value(branch.block), first = value(branch.first_thread), end = value(branch.end_thread);
    std::erase_if(lanes, [&](const Lane& lane) {
      return lane.thread < first || lane.thread >= end || (block >= 0 && lane.block != block);
    });
    run(branch.body, lanes);
  }

  void run(const Statements& statements, const Lanes& lanes) {
    for (const Statement& statement : statements) {
      if (fits && !lanes.empty()) run(statement, lanes);
    }
  }

  void run(const Statement& statement, const Lanes& lanes) {
    using enum Statement::Kind;
    const auto number = static_cast<unsigned>(value(statement.number));
    Instruction instruction{.op = statement.op, .scope = statement.scope, .non_coherent = statement.non_coherent};
    switch (statement.kind) {
      case inner_loop: return run_inner_loop(statement, lanes);
      case branch: return run_branch(statement, lanes);
      case optional: return run(statement.body, number != 0 ? lanes : Lanes());
      case outer_loop:
        for (Lanes inside = lanes; inside.front().outer < number;) {
          run(statement.body, inside);
          for (Lane& lane : inside) ++lane.outer;
        }
        return;
      case access:
        if (statement.is_update)
          emit_access({.op = Op::read, .scope = statement.scope, .is_of_update = true}, statement, lanes);
        return emit_access(instruction, statement, lanes);
      case plain_op:
        instruction.order = Order::seq_cst;
        instruction.pending_groups = statement.pending_groups;
        return emit(instruction, lanes);
      case warp_barrier: return emit({.op = Op::sync_warp, .mask = number}, lanes);
      case counted_barrier:
        instruction.first_thread = lanes.front().thread;
        instruction.last_thread = lanes.back().thread;
        instruction.barrier = statement.barrier;
        return emit(instruction, lanes);
      case tag:
        return emit({.op = Op::tag, .role = number}, lanes, [&](Event& event, const Lane& lane) {
          event.offset = below(launch_.call->positions, value(statement.index, lane));
        });
      case set_flag:
        // With two writers, it would depend on the schedule whose release a waiting thread acquires.
        fits = fits && lanes.size() == 1;
        set_flags_.insert(number);
        instruction.scope = statement.op == Op::volatile_write ? Scope::system : Scope::device;
        return emit(instruction, lanes, number);
      case await_flag:
        fits = fits && set_flags_.contains(number);
        return emit({.op = Op::volatile_read, .scope = Scope::system}, lanes, number);
    }
  }

  Step& launch_;
  std::set<unsigned> set_flags_;
};

}  // namespace

bool Guard::admits(unsigned column, const Arguments& arguments) const {
  const long left = long{column} + shift.value(arguments), right = bound.value(arguments);
  if (type == Integer::unsigned_32) return holds(static_cast<unsigned>(left), comparison, static_cast<unsigned>(right));
  return holds(left, comparison, right);
}

bool trace(Step& launch) { return Tracer(launch).fits; }

}  // namespace reference
