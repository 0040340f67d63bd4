// In these programs a few threads work on a few words, so that happens-before often decides the verdict.
#include "tests/reference/interpreted_programs.h"

#include <algorithm>
#include <tuple>

#include "tests/reference/common_choices.h"

namespace reference::interpreted {
namespace {

using Code = std::vector<Instruction>;

class Generator : Random {
 public:
  Generator(std::uint64_t seed, bool order_matters) : Random(seed), order_matters_(order_matters) {}

  Program program() {
    return surround_with_host_steps(*this, hot_bytes_, [this] { return chance(15) ? call() : Launches{launch()}; });
  }

 private:
  struct Actor {
    unsigned block, thread;
  };

  Step empty_launch(unsigned threads) {
    Step step{.grid = {1 + below(3)}, .block = {threads}, .fills_shared = chance(75)};
    actors_.clear();
    for (unsigned count = 2 + below(4); count > 0; --count) {
      const unsigned block = below(step.grid.count()), warp = below(3), lane = below(3);
      actors_.push_back({block, (warp * kWarpSize + lane) % threads});
    }
    return step;
  }

  unsigned any_block_size() { return one_of({1U, 3U, 8U, 32U, 35U, 64U, 70U}); }

  Step launch() {
    // Kernels without these take other paths through the detector.
    const bool releases = order_matters_ && chance(50), warp_barriers = chance(50);
    // A counted barrier is for whole warps, and would wait for ever for a thread that has exited.
    const bool counted_barriers = chance(20);
    const bool async_copies = chance(20);
    const bool split_barriers = chance(25);
    volatile_percent_ = one_of({0U, 0U, 40U, 90U});
    non_coherent_percent_ = one_of({0U, 0U, 0U, 50U});

    Step step = empty_launch(counted_barriers ? one_of({64U, 96U}) : any_block_size());
    step.cooperative = chance(40);
    unsigned last_barrier = 0, splits = 0, grid_phases = 0;
    for (unsigned count = 3 + below(14); count > 0; --count) {
      const unsigned roll = below(100);
      if (counted_barriers && last_barrier < 15 && chance(20)) {
        add_counted_barrier(step.code, ++last_barrier, step.block.count());
      } else if (split_barriers && splits < kSplitBarriers && chance(25)) {
        add_split_barrier(step.code, splits++, step.block.count());
      } else if (split_barriers && step.cooperative && chance(15)) {
        add_split_grid_barrier(step.code, grid_phases++);
      } else if (async_copies && chance(30)) {
        add_async_step(step.code);
      } else if (roll < 50) {
        step.code.push_back(data_access(any_actor()));
      } else if (roll < 58) {
        step.code.push_back({.op = step.cooperative && chance(40) ? Op::sync_grid : Op::sync_block});
      } else if (roll < 64 && warp_barriers) {
        add_exchange_in_warp(step.code, step.block.count());
      } else if (roll < 74 && warp_barriers) {
        step.code.push_back(warp_barrier());
      } else if (roll < 78) {
        step.code.push_back({.op = Op::converge});
      } else if (const Actor actor = any_actor();
                 roll < 81 && actor.thread != 0 && !counted_barriers && !split_barriers) {
        step.code.push_back(by(actor, Op::exit));
      } else if (roll < 86 && order_matters_) {
        step.code.push_back(counter_access(actor));
      } else if (releases && chance(35)) {
        add_announcement(step.code);
      } else if (releases) {
        add_message_passing(step.code);
      }
    }
    return step;
  }

  // A back end tags its accesses to the user's memory, and its barriers must make no difference to the verdict.
  Launches call() {
    const std::shared_ptr<const Call> contract = random_call(*this);
    non_coherent_percent_ = 0;
    const unsigned positions = one_of({1U, 2U, 3U});
    Launches launches(1 + below(3));
    for (Step& step : launches) {
      step = empty_launch(any_block_size());
      step.call = contract;
      for (unsigned count = 1 + below(5); count > 0; --count) {
        Instruction access = data_access(any_actor());
        access.shared = false;
        access.scope = Scope::device;
        if (is_volatile(access.op)) access.op = Op::read;

        Instruction tag = access;
        tag.op = Op::tag;
        tag.role = below(Call::kRoles);
        tag.offset = chance(70) ? access.offset / 8 : below(positions);
        tag.stride = chance(70) ? 1 : 0;
        if (tag.first_thread == tag.last_thread) tag.stride = 0;
        if ((access.op == Op::read || access.op == Op::write) && chance(40)) make_range(tag, access);
        step.code.insert(step.code.end(), {tag, access});
        if (chance(15)) step.code.push_back({.op = Op::sync_block});
      }
      if (chance(50)) add_roles_at_one_position(step.code);
    }
    return launches;
  }

  // The elements mostly have the positions that they would in a range from the start of the data.
  void make_range(Instruction& tag, Instruction& access) {
    access.last_thread = tag.last_thread = access.first_thread;
    access.stride = tag.stride = 0;
    access.elements = std::min(one_of({1U, 2U, 5U, 40U}), (kDataBytes - access.offset) / access.size);
    if (chance(70)) tag.offset = access.offset / access.size;
  }

  // As in an algorithm that works in place, several roles read one element and then one writes it.
  void add_roles_at_one_position(Code& code) {
    const Actor actor = any_actor();
    Instruction tag = by(actor, Op::tag), access = by(actor, Op::read);
    tag.offset = below(kDataBytes / 4);
    access.offset = 4 * tag.offset;
    for (unsigned left = 2 + below(3); left > 0; --left) {
      tag.role = below(Call::kRoles);
      if (left == 1) access.op = Op::write;
      code.insert(code.end(), {tag, access});
    }
  }

  Actor any_actor() { return element_of(actors_); }

  static Instruction by(Actor actor, Op op) {
    return {.op = op, .block = actor.block, .first_thread = actor.thread, .last_thread = actor.thread};
  }

  Scope any_scope() { return one_of({Scope::block, Scope::device, Scope::device, Scope::device, Scope::system}); }

  Instruction data_access(Actor actor) {
    Instruction access =
        by(actor, one_of({Op::read, Op::read, Op::read, Op::write, Op::write, Op::atomic_add, Op::volatile_write}));
    access.shared = chance(shared_percent_) && access.op != Op::volatile_write;
    if (access.shared && access.op != Op::atomic_add && chance(volatile_percent_))
      access.op = access.op == Op::read ? Op::volatile_read : Op::volatile_write;
    access.non_coherent = access.op == Op::read && !access.shared && chance(non_coherent_percent_);
    const bool plain = access.op == Op::read || access.op == Op::write;
    access.size = plain && mixed_sizes_ ? one_of({1U, 2U, 4U, 4U, 8U}) : 4;
    access.offset = below(hot_bytes_) / access.size * access.size;
    access.scope = access.op == Op::atomic_add ? any_scope() : Scope::system;
    if (chance(access.op == Op::write ? 15 : 35)) {
      access.block = chance(50) ? kEveryone : access.block;
      access.first_thread = chance(50) ? 0 : access.first_thread;
      access.last_thread = one_of({access.last_thread + 1, access.last_thread + 33, kEveryone});
      access.stride = access.op == Op::write || chance(30) ? access.size : 0;
    }
    return access;
  }

  Instruction warp_barrier() {
    Instruction barrier = chance(50) ? Instruction{.op = Op::sync_warp} : by(any_actor(), Op::sync_warp);
    barrier.mask = random_mask(*this);
    return barrier;
  }

  // One lane or several read a word, and after some warp barriers a lane writes it. The barriers may leave out a
  // reader, or reach it only through a third lane.
  void add_exchange_in_warp(Code& code, unsigned threads) {
    const auto any_lane = [&, block = any_actor().block] { return Actor{block, below(3) % threads}; };
    Instruction read = by(any_lane(), Op::read), write = by(any_lane(), Op::write);
    if (chance(50)) std::tie(read.first_thread, read.last_thread) = std::pair(0U, one_of({1U, 2U, 33U}));
    read.shared = write.shared = chance(shared_percent_);
    read.offset = write.offset = 4 * below(kDataBytes / 4);
    code.push_back(read);
    for (unsigned count = 1 + below(2); count > 0; --count)
      code.push_back({.op = Op::sync_warp, .mask = random_mask(*this)});
    code.push_back(write);
  }

  void add_counted_barrier(Code& code, unsigned number, unsigned threads) {
    const BarrierMembers members = random_barrier_members(*this, threads);
    const auto add = [&](Op op, unsigned first, unsigned count) {
      code.push_back({.op = op,
                      .first_thread = first,
                      .last_thread = first + count - 1,
                      .barrier = number,
                      .barrier_threads = members.waiting + members.arriving});
    };
    if (members.arriving != 0) add(Op::arrive_counted, members.first_arriving, members.arriving);
    add(Op::sync_counted, members.first_waiting, members.waiting);
  }

  // One phase or two, with accesses around each step. Every thread that arrives waits for a phase that is not the last.
  void add_split_barrier(Code& code, unsigned number, unsigned threads) {
    const unsigned arriving = chance(70) ? threads : 1 + below(threads);
    const auto add = [&](Instruction step) {
      step.barrier = number;
      step.barrier_threads = arriving;
      code.push_back(step);
      if (chance(50)) code.push_back(data_access(any_actor()));
    };
    const unsigned phases = 1 + below(2);
    for (unsigned phase = 0; phase < phases; ++phase) {
      const Actor copier = any_actor();
      const Instruction copy = any_copy(copier);
      const bool copies = chance(50);
      if (copies) code.push_back(copy);
      if (copies && chance(90)) add(by(copier, Op::split_add_copies));
      add({.op = Op::split_arrive, .last_thread = arriving - 1});
      if (chance(15)) code.push_back({.op = Op::sync_block});
      const bool all_wait = phase + 1 < phases || chance(60);
      add({.op = Op::split_wait, .last_thread = all_wait ? arriving - 1 : below(arriving), .phase = phase});
      if (chance(25)) code.push_back({.op = chance(50) ? Op::sync_block : Op::sync_warp, .mask = ~0U});
      if (!copies) continue;
      Instruction use = by({copier.block, any_actor().thread}, one_of({Op::read, Op::read, Op::write}));
      use.shared = true;
      use.offset = copy.offset;
      code.push_back(use);
    }
  }

  void add_split_grid_barrier(Code& code, unsigned phase) {
    code.push_back({.op = Op::grid_arrive, .phase = phase});
    if (chance(60)) code.push_back(data_access(any_actor()));
    code.push_back({.op = Op::grid_wait, .phase = phase});
  }

  Instruction any_copy(Actor actor) {
    Instruction copy = by(actor, Op::async_copy);
    copy.shared = true;
    copy.size = one_of({4U, 4U, 8U, 16U});
    copy.offset = below(hot_bytes_) / copy.size * copy.size;
    copy.source = below(2 * hot_bytes_) / copy.size * copy.size;
    return copy;
  }

  // A copy, a commit and a wait, of which any may be missing.
  void add_async_step(Code& code) {
    if (chance(60)) code.push_back(any_copy(any_actor()));
    if (chance(75)) code.push_back({.op = Op::async_commit});
    if (chance(60)) code.push_back({.op = Op::async_wait, .pending_groups = one_of({0U, 0U, 1U})});
  }

  Instruction counter_access(Actor actor) {
    Instruction access = by(actor, one_of({Op::ticket, Op::ticket, Op::ticket, Op::read, Op::write, counter_extra_}));
    access.offset = kCounter;
    access.shared = chance(shared_percent_);
    if (access.op != Op::read && access.op != Op::write && chance(30)) {
      access.last_thread = kEveryone;
      access.stride = one_of({0U, 4U});
    }
    return access;
  }

  // Whole warps fence and then update one flag. Then some thread acquires it, or relies on a barrier after the updates.
  void add_announcement(Code& code) {
    const Actor writer = any_actor(), reader = any_actor();
    const unsigned flag = kFirstFlag + 4 * below(kFlags), block = chance(70) ? kEveryone : writer.block;
    const auto add = [&](Instruction instruction, Order order, unsigned percent) {
      instruction.order = order;
      instruction.scope = chance(70) ? Scope::device : any_scope();
      instruction.offset = flag;
      instruction.is_reduction = instruction.op == Op::atomic_add && instruction.scope == Scope::device && chance(20);
      if (chance(percent)) code.push_back(instruction);
    };
    const Instruction payload = data_access(writer);
    code.push_back(payload);
    add({.op = Op::fence, .block = block}, one_of({Order::seq_cst, Order::release}), 95);
    if (chance(15)) code.push_back(data_access(any_actor()));
    if (chance(15)) code.push_back({.op = Op::sync_block});
    add(chance(85) ? Instruction{.op = Op::atomic_add, .block = block} : by(any_actor(), Op::atomic_add),
        Order::relaxed, 95);
    if (chance(30)) code.push_back({.op = Op::sync_block});
    add(by(reader, Op::atomic_load), Order::relaxed, 40);
    add(chance(70) ? by(reader, Op::fence) : Instruction{.op = Op::fence}, one_of({Order::seq_cst, Order::acquire}),
        90);
    code.push_back(use_of(payload, writer, reader));
  }

  Instruction use_of(const Instruction& payload, Actor writer, Actor reader) {
    Instruction use = by(reader, one_of({Op::read, Op::write}));
    std::tie(use.shared, use.offset, use.size) =
        std::tuple(payload.shared, offset_for(payload.offset, payload.stride, writer.thread), payload.size);
    return use;
  }

  // Any piece of it may be missing, weakened or done by another thread.
  void add_message_passing(Code& code) {
    const Actor writer = any_actor(), reader = any_actor();
    const unsigned flag = below(kFlags);
    const bool shared = chance(shared_percent_ / 2);
    const auto add = [&](Actor actor, Op op, Order order) {
      Instruction instruction = by(chance(8) ? any_actor() : actor, op);
      instruction.order = is_volatile(op) ? Order::relaxed : order;
      instruction.scope = is_volatile(op) ? Scope::system : any_scope();
      instruction.offset = kFirstFlag + 4 * flag;
      instruction.shared = shared && !is_volatile(op);
      instruction.is_reduction =
          op == Op::atomic_add && order == Order::relaxed && instruction.scope == Scope::device && chance(50);
      if (chance(92)) code.push_back(instruction);
    };
    const Instruction payload = data_access(writer);
    code.push_back(payload);

    const bool fenced = chance(50);
    if (fenced) add(writer, Op::fence, one_of({Order::seq_cst, Order::release, Order::acq_rel}));
    add(writer, one_of({Op::atomic_store, Op::atomic_add, fenced ? Op::volatile_write : Op::atomic_store}),
        fenced ? Order::relaxed : Order::release);
    if (chance(25))
      add(any_actor(), one_of({Op::atomic_store, Op::atomic_add}), one_of({Order::relaxed, Order::release}));
    if (chance(15)) add(writer, Op::atomic_store, Order::relaxed);
    if (chance(40)) code.push_back({.op = Op::converge});

    const bool acquiring = chance(50);
    add(reader, one_of({Op::atomic_load, Op::atomic_add, acquiring ? Op::atomic_load : Op::volatile_read}),
        acquiring ? Order::acquire : Order::relaxed);
    if (!acquiring) add(reader, Op::fence, one_of({Order::seq_cst, Order::acquire, Order::acq_rel}));
    code.push_back(use_of(payload, writer, reader));
  }

  const bool order_matters_;
  const unsigned hot_bytes_ = one_of({8U, 16U, 32U, 64U});
  const unsigned shared_percent_ = one_of({0U, 50U, 90U});
  const bool mixed_sizes_ = chance(50);
  const Op counter_extra_ = one_of({Op::atomic_load, Op::atomic_add});
  unsigned volatile_percent_ = 0, non_coherent_percent_ = 0;
  std::vector<Actor> actors_;
};

}  // namespace

Program generate(std::uint64_t seed, bool order_matters) { return Generator(seed, order_matters).program(); }

}  // namespace reference::interpreted
