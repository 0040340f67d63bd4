// Chooses the grid and the arguments for a launch of a random kernel.
//
// With arbitrary indices nearly every byte would race, and a missed race would hide behind the others. So an access
// starts out safe: it reads a table that all threads share, or uses the thread's own elements. A few are then made
// risky, and whether those race depends on the barriers, streams and contracts around them.
#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "tests/reference/common_choices.h"
#include "tests/reference/kernel.h"

namespace reference {
namespace {

// Where safe accesses go, in bytes from the start of shared or global memory.
constexpr int kTable = 0, kAtomicTable = 1536, kOwnElements = 2048;

class ArgumentChooser {
 public:
  // `launch` has its kernel, and its call if it is in one.
  ArgumentChooser(Random& random, Step& launch, unsigned risky_percent, int flag)
      : random_(random), launch_(launch), kernel_(*launch.kernel), risky_percent_(risky_percent), flag_(flag) {
    launch.arguments.assign(kernel_.parameters, 0);
    choose_grid();
    if (kernel_.filled_words) set(*kernel_.filled_words, random.chance(85) ? kSharedBytes / 4 : 0);
    choose(kernel_.body);
  }

 private:
  struct Actor {
    int block, thread;
  };

  void set(const Number& number, int value) {
    if (number.parameter) launch_.arguments[*number.parameter] = value;
  }
  [[nodiscard]] int get(const Number& number) const { return number.value(launch_.arguments); }
  [[nodiscard]] int threads() const { return static_cast<int>(launch_.block.count()); }

  void choose_grid() {
    launch_.block =
        kernel_.flavour == Kernel::Flavour::counted_barriers
            ? random_.one_of<Shape>({{64}, {96}, {16, 4}})
            : random_.one_of<Shape>({{1}, {2}, {3}, {4}, {8}, {8}, {32}, {32}, {35}, {64}, {4, 2}, {11, 3}, {16, 4}});
    launch_.grid = random_.one_of<Shape>({{1}, {1}, {2}, {2}, {3}, {1, 2}, {2, 2}});
    Actor first{0, 0}, last{static_cast<int>(launch_.grid.count()) - 1, threads() - 1};
    if (kernel_.guard) std::tie(first, last) = choose_guard(*kernel_.guard);
    first_block_ = first.block;
    busy_threads_ = (last.block - first.block + 1) * threads();

    // The threads at the edges of the guard are those that a wrongly skipped block would lose.
    actors_ = {first, last};
    for (unsigned count = 1 + random_.below(3); count > 0; --count) {
      const int block = random_.between(first.block, last.block), warp = random_.between(0, 1);
      actors_.push_back({block, (warp * static_cast<int>(kWarpSize) + random_.between(0, 2)) % threads()});
    }
  }

  // Widens the grid with idle blocks. Returns the first and the last thread that pass the guard.
  std::pair<Actor, Actor> choose_guard(const Guard& guard) {
    const int width = static_cast<int>(launch_.block.columns), rows = static_cast<int>(launch_.grid.rows);
    const int whole_blocks = random_.between(0, static_cast<int>(launch_.grid.columns) - 1);
    const int busy = whole_blocks * width + random_.one_of({1, 1, width, random_.between(1, width)});
    launch_.grid.columns += random_.one_of({0, 20, 50, 90});

    set(guard.shift, random_.one_of({0, 1, 5, -1, -width, -2 * width - 1}));
    const int shift = get(guard.shift);
    const bool upper = guard.comparison == Comparison::less || guard.comparison == Comparison::less_equal;
    const bool strict = guard.comparison == Comparison::less || guard.comparison == Comparison::greater;
    // A negative shift makes an unsigned index wrap in the first threads.
    const int wrapping = guard.type == Integer::unsigned_32 ? std::max(0, -shift) : 0;
    int first = wrapping;
    if (upper) {
      set(guard.bound, first + busy + shift - (strict ? 0 : 1));
    } else {
      first = static_cast<int>(launch_.grid.columns) * width - busy;
      set(guard.bound, first + shift - (strict ? 1 : 0));
    }
    const int last = first + busy - 1;
    return {{first / width * rows, first % width}, {last / width * rows + rows - 1, last % width}};
  }

  bool is_risky() { return random_.chance(risky_percent_); }

  // Elements that no other thread's safe access touches, as in a coalesced loop or a loop over a chunk.
  void choose_own_elements(const Affine& index, int size, bool shared, int start) {
    const int slot = static_cast<int>(kernel_.widest_access) / size;
    const int per_thread = slot * (kernel_.unit_strides ? trip_count_ + 1 : 1);
    const int per_block = shared ? 0 : per_thread * threads();
    set(index.base, start / size - per_block * first_block_);
    set(index.per_thread, per_thread);
    set(index.per_block, per_block);
    // Some loops fit in shared memory only if they stay at one element.
    const int per_inner = kernel_.unit_strides ? 1 : slot * (shared ? threads() : busy_threads_);
    set(index.per_inner, random_.chance(20) ? 0 : per_inner);
  }

  // The same elements in most threads, which makes them read-shared, and lets threads reuse each other's checks.
  void choose_table_elements(const Affine& index, int size, int start) {
    set(index.per_inner, random_.one_of({1, 1, 1, 2, 3, 0, -1, -2}));
    const int lowest = std::max(0, -get(index.per_inner) * trip_count_);
    set(index.base, start / size + lowest + (random_.chance(60) ? 0 : random_.between(0, trip_count_)));
    if (random_.chance(25)) set(index.per_thread, 1);
    if (random_.chance(30)) set(index.per_half_warp, random_.one_of({1, 16, 48}));
    if (random_.chance(25)) set(index.per_outer, random_.between(1, trip_count_));
    if (random_.chance(40) && threads() <= 8) set(index.per_inner_and_pair, 1);
    if (random_.chance(15)) {
      set(index.per_block, 1);
      set(index.base, get(index.base) - first_block_);
    }
  }

  void choose_index(const Affine& index, Op op, int size, bool shared) {
    const bool reads = op == Op::read || op == Op::volatile_read;
    if (!is_risky()) {
      if (op == Op::atomic_add && random_.chance(70)) return choose_table_elements(index, size, kAtomicTable);
      if (reads && random_.chance(60)) return choose_table_elements(index, size, kTable);
      return choose_own_elements(index, size, shared, kOwnElements);
    }
    const int region = random_.one_of({kTable, kTable, kOwnElements, has_atomics_ ? kAtomicTable : kTable});
    // Plain writes of one element by many threads would race whatever else happened.
    if ((reads || op == Op::atomic_add || one_thread_) && random_.chance(70)) {
      choose_table_elements(index, size, region);
      if (random_.chance(50)) set(index.base, get(index.base) + random_.between(0, 2 * trip_count_));
    } else {
      choose_own_elements(index, size, shared, region);
      set(index.base, get(index.base) + get(index.per_thread) * random_.one_of({0, 1, 1, 2, 32}));
      if (random_.chance(30)) set(index.per_half_warp, get(index.per_thread) * random_.one_of({1, 16, 48}));
    }
  }

  void choose_access(const Statement& access) {
    const int size = static_cast<int>(access.size);
    has_atomics_ = has_atomics_ || access.op == Op::atomic_add;
    if (access.wrap_start) {
      set(*access.wrap_start, random_.chance(50) ? 0 : 256 - random_.between(1, trip_count_));
      return choose_table_elements(access.index, size, kTable);
    }
    if (access.aims_at_table && risky_percent_ != 0 && (access.op == Op::read || one_thread_)) {
      choose_table_elements(access.index, size, kTable);
      if (access.op != Op::read) set(access.index.base, random_.between(0, 2 * trip_count_) + get(access.index.base));
      return;
    }
    choose_index(access.index, access.op, size, access.shared);
    if (access.op == Op::async_copy) choose_index(access.source, Op::read, size, false);
  }

  // A position is the thread's number in the grid, so a thread's own elements are also its position's.
  void choose_tag(const Statement& tag) {
    set(tag.number, is_risky() || random_.chance(10) ? random_.between(0, Call::kRoles - 1) : 0);
    const bool one_position = is_risky() && random_.chance(40);
    set(tag.index.per_thread, one_position ? 0 : 1);
    set(tag.index.per_block, one_position ? 0 : threads());
    set(tag.index.base, (is_risky() ? 1 : 0) - get(tag.index.per_block) * first_block_);
    set(tag.index.per_inner, is_risky() ? 1 : 0);
  }

  void choose_bounds(const Statement& loop) {
    const Affine& high = loop.step.literal < 0 ? loop.first : loop.last;
    set(high.base, random_.chance(75) ? trip_count_ : random_.between(0, trip_count_));
    set(high.per_pair, threads() <= 8 && random_.chance(50) ? random_.between(1, 5) : 0);
    set(loop.step, random_.between(1, 2));
  }

  void set_range(const Statement& branch, int first, int count, int block) {
    set(branch.first_thread, first);
    set(branch.end_thread, first + count);
    set(branch.block, block);
  }

  static bool contains(const Statement& branch, Statement::Kind kind) {
    return std::ranges::count(branch.body, kind, &Statement::kind) != 0;
  }

  void choose_threads(const Statement& branch) {
    const Statement& first = branch.body.front();
    if (first.op == Op::arrive_counted) {
      members_ = random_barrier_members(random_, threads());
      set(first.number, static_cast<int>(members_.waiting + members_.arriving));
      return set_range(branch, members_.first_arriving, members_.arriving, -1);
    }
    if (first.op == Op::sync_counted) return set_range(branch, members_.first_waiting, members_.waiting, -1);

    const Actor actor = random_.element_of(actors_);
    const unsigned roll = contains(branch, Statement::Kind::set_flag) ? 0 : random_.below(100);
    if (roll < 55) {
      one_thread_ = true;
      set_range(branch, actor.thread, 1, actor.block);
    } else if (roll < 75) {
      set_range(branch, actor.thread, random_.one_of({1, 2, 33}), random_.chance(50) ? actor.block : -1);
    } else {
      set_range(branch, 0, roll < 92 ? threads() : 0, -1);
    }
  }

  void choose(const Statements& statements) {
    using enum Statement::Kind;
    for (const Statement& statement : statements) {
      const bool outer_one_thread = one_thread_;
      switch (statement.kind) {
        case access: choose_access(statement); break;
        case tag: choose_tag(statement); break;
        case inner_loop: choose_bounds(statement); break;
        case branch: choose_threads(statement); break;
        case outer_loop: set(statement.number, random_.between(1, 3)); break;
        case optional: set(statement.number, random_.chance(70) ? 1 : 0); break;
        case warp_barrier: set(statement.number, static_cast<int>(random_mask(random_))); break;
        case set_flag: set(statement.number, flag_); break;
        case await_flag:
        case counted_barrier:
        case plain_op: break;
      }
      choose(statement.body);
      one_thread_ = outer_one_thread;
    }
  }

  Random& random_;
  Step& launch_;
  const Kernel& kernel_;
  const unsigned risky_percent_;
  const int flag_;
  // Loops of fewer than 8 iterations are checked an access at a time, and one check covers at most 16 long strides.
  const int trip_count_ = random_.one_of({3, 8, 9, 12, 12, 17, 26});
  int first_block_ = 0, busy_threads_ = 0;
  std::vector<Actor> actors_;
  BarrierMembers members_{};
  bool one_thread_ = false;  // runs the statement now being chosen for
  bool has_atomics_ = false;
};

}  // namespace

Program generate_launches(std::uint64_t seed, std::span<const Kernel> kernels) {
  // The reference detector takes time for each event, and more events make a fault no likelier to show. The limit
  // grows with each attempt, since some kernels have no launch that small.
  constexpr std::size_t kUsualEvents = 4000, kMoreEventsPerAttempt = 400, kMostAttempts = 10000;
  constexpr unsigned kHotBytes = 96;

  Random random(seed);
  const unsigned risky_percent = random.one_of({0U, 10U, 20U, 20U, 40U, 40U});
  int next_flag = kGlobalDataBytes;
  const auto launch_of = [&](const Kernel& kernel, const std::shared_ptr<const Call>& call) {
    const int flag = std::exchange(next_flag, next_flag + 4);
    for (std::size_t attempt = 0; attempt < kMostAttempts; ++attempt) {
      Step launch{.call = call, .kernel = &kernel};
      const ArgumentChooser chooser(random, launch, risky_percent, flag);
      launch.cooperative = call == nullptr && random.chance(10);
      if (trace(launch) && launch.events.size() <= kUsualEvents + attempt * kMoreEventsPerAttempt) return launch;
    }
    throw std::runtime_error("found no arguments that fit kernel " + std::to_string(kernel.seed));
  };
  return surround_with_host_steps(random, kHotBytes, [&] {
    const Kernel* kernel = &random.element_of(kernels);
    if (kernel->flavour != Kernel::Flavour::thrust) return Launches{launch_of(*kernel, nullptr)};
    const std::shared_ptr<const Call> call = random_call(random);
    Launches launches = {launch_of(*kernel, call)};
    if (random.chance(50)) {
      do {
        kernel = &random.element_of(kernels);
      } while (kernel->flavour != Kernel::Flavour::thrust);
      launches.push_back(launch_of(*kernel, call));
    }
    return launches;
  });
}

}  // namespace reference
