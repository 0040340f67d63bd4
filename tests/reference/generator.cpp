// Random programs in which a few threads work on a few words, so that order often decides the verdict.
#include <array>
#include <random>
#include <sstream>
#include <tuple>

#include "tests/reference/program.h"

namespace reference {
namespace {

class Generator {
 public:
  Generator(std::uint64_t seed, bool order_matters) : random_(seed), order_matters_(order_matters) {}

  Program program() {
    Program steps;
    const bool one_stream = chance(40);
    for (unsigned left = 1 + below(3); left > 0; --left) {
      for (unsigned others = below(4); others > 0; --others) steps.push_back(host_step());
      steps.push_back(launch());
    }
    for (unsigned others = below(3); others > 0; --others) steps.push_back(host_step());
    for (Step& step : steps) step.stream = one_stream ? 0 : below(kStreams);
    return steps;
  }

 private:
  struct Actor {
    unsigned block, thread;
  };

  unsigned below(unsigned limit) { return random_() % limit; }
  bool chance(unsigned percent) { return below(100) < percent; }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return std::data(choices)[below(choices.size())];
  }

  Step host_step() {
    using enum Step::Kind;
    Step step{.kind =
                  one_of({fill, copy, record, record, wait, wait, synchronize, synchronize, host_read, host_write})};
    step.event = below(kEvents);
    step.size = 1 + below(12);
    step.offset = below(hot_bytes_);
    step.source = step.offset + step.size + below(8);
    return step;
  }

  Step launch() {
    Step step{.blocks = 1 + below(3), .threads = one_of({1U, 3U, 8U, 32U, 35U, 64U, 70U})};
    actors_.clear();
    for (unsigned count = 2 + below(4); count > 0; --count) {
      actors_.push_back({below(step.blocks), (below(3) * 32 + below(3)) % step.threads});
    }
    // Kernels without these take other paths through the detector.
    const bool releases = order_matters_ && chance(50), warp_barriers = chance(50);
    // A location that passes on a release is a flag, where volatile accesses may meet. The reference knows no flags.
    volatile_percent_ = releases ? 0 : one_of({0U, 0U, 40U, 90U});
    for (unsigned count = 3 + below(14); count > 0; --count) {
      const unsigned roll = below(100);
      if (roll < 50) {
        step.code.push_back(data_access(any_actor()));
      } else if (roll < 58) {
        step.code.push_back({.op = chance(20) ? Op::sync_grid : Op::sync_block});
      } else if (roll < 74 && warp_barriers) {
        step.code.push_back(warp_barrier());
      } else if (roll < 78) {
        step.code.push_back({.op = Op::converge});
      } else if (const Actor actor = any_actor(); roll < 81 && actor.thread != 0) {
        step.code.push_back(by(actor, Op::exit));
      } else if (roll < 86 && order_matters_) {
        step.code.push_back(counter_access(actor));
      } else if (releases) {
        add_hand_over(step.code);
      }
    }
    return step;
  }

  Actor any_actor() { return actors_[below(actors_.size())]; }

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
    barrier.mask = one_of({~0U, ~0U, 0b011U, 0b101U, 0b110U, 0b111U, static_cast<unsigned>(random_())});
    return barrier;
  }

  Instruction counter_access(Actor actor) {
    Instruction access = by(actor, one_of({Op::ticket, Op::ticket, Op::ticket, Op::read, Op::write, counter_extra_}));
    access.offset = kCounter;
    access.shared = chance(shared_percent_);
    if (access.op != Op::read && access.op != Op::write && chance(20)) access.last_thread = kEveryone;
    return access;
  }

  // Message passing, with any piece of it missing, weakened or done by another thread.
  void add_hand_over(std::vector<Instruction>& code) {
    const Actor writer = any_actor(), reader = any_actor();
    const auto add = [&](Actor actor, Op op, Order order, unsigned flag, bool shared) {
      Instruction instruction = by(chance(8) ? any_actor() : actor, op);
      const bool is_volatile = op == Op::volatile_read || op == Op::volatile_write;
      instruction.order = is_volatile ? Order::relaxed : order;
      instruction.scope = is_volatile ? Scope::system : any_scope();
      instruction.offset = kFirstFlag + 4 * flag;
      instruction.shared = shared && !is_volatile;
      if (chance(92)) code.push_back(instruction);
    };
    const unsigned flag = below(kFlags);
    const bool shared = chance(shared_percent_ / 2);
    const Instruction payload = data_access(writer);
    code.push_back(payload);

    const bool fenced = chance(50);
    if (fenced) add(writer, Op::fence, one_of({Order::seq_cst, Order::release, Order::acq_rel}), flag, shared);
    add(writer, one_of({Op::atomic_store, Op::atomic_add, fenced ? Op::volatile_write : Op::atomic_store}),
        fenced ? Order::relaxed : Order::release, flag, shared);
    if (chance(25))
      add(any_actor(), one_of({Op::atomic_store, Op::atomic_add}), one_of({Order::relaxed, Order::release}), flag,
          shared);
    if (chance(15)) add(writer, Op::atomic_store, Order::relaxed, flag, shared);
    if (chance(40)) code.push_back({.op = Op::converge});

    const bool acquiring = chance(50);
    add(reader, one_of({Op::atomic_load, Op::atomic_add, acquiring ? Op::atomic_load : Op::volatile_read}),
        acquiring ? Order::acquire : Order::relaxed, flag, shared);
    if (!acquiring) add(reader, Op::fence, one_of({Order::seq_cst, Order::acquire, Order::acq_rel}), flag, shared);
    Instruction use = by(reader, one_of({Op::read, Op::write}));
    std::tie(use.shared, use.offset, use.size) =
        std::tuple(payload.shared, payload.offset_for(writer.thread), payload.size);
    code.push_back(use);
  }

  std::mt19937_64 random_;
  const bool order_matters_;
  const unsigned hot_bytes_ = one_of({8U, 16U, 32U, 64U});
  const unsigned shared_percent_ = one_of({0U, 50U, 90U});
  const bool mixed_sizes_ = chance(50);
  const Op counter_extra_ = one_of({Op::atomic_load, Op::atomic_add});
  unsigned volatile_percent_ = 0;
  std::vector<Actor> actors_;
};

}  // namespace

Program generate(std::uint64_t seed, bool order_matters) { return Generator(seed, order_matters).program(); }

std::string describe(const Program& program) {
  constexpr std::array kSteps = {"launch", "fill", "copy", "record", "wait", "synchronize", "host_read", "host_write"};
  constexpr std::array kOps = {"read",       "write",  "volatile_read", "volatile_write", "atomic_load", "atomic_store",
                               "atomic_add", "ticket", "fence",         "sync_block",     "sync_warp",   "sync_grid",
                               "converge",   "exit"};
  constexpr std::array kScopes = {"thread", "block", "device", "system"};
  constexpr std::array kOrders = {"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
  std::ostringstream text;
  for (const Step& step : program) {
    text << kSteps[static_cast<int>(step.kind)] << " stream " << step.stream;
    if (step.kind == Step::Kind::launch) {
      text << " <<<" << step.blocks << ", " << step.threads << ">>>\n";
    } else {
      text << " event " << step.event << " offset " << step.offset << " source " << step.source << " size " << step.size
           << '\n';
    }
    for (const Instruction& each : step.code) {
      text << "  " << kOps[static_cast<int>(each.op)] << " block " << static_cast<int>(each.block) << " threads "
           << each.first_thread << ".." << static_cast<int>(each.last_thread);
      if (each.op == Op::sync_warp) text << " mask " << std::hex << each.mask << std::dec;
      if (each.op <= Op::ticket)
        text << (each.shared ? " shared " : " global ") << each.offset << '+' << each.stride << "t size " << each.size;
      if (each.op >= Op::atomic_load && each.op <= Op::fence)
        text << ' ' << kScopes[static_cast<int>(each.scope)] << ' ' << kOrders[static_cast<int>(each.order)];
      text << '\n';
    }
  }
  return text.str();
}

}  // namespace reference
