// Chooses the shape of a random kernel. kernel_arguments.cpp chooses what it accesses, anew for each launch.
#include <algorithm>
#include <tuple>

#include "tests/reference/kernel.h"
#include "tests/reference/random.h"

namespace reference {
namespace {

class KernelGenerator : Random {
 public:
  explicit KernelGenerator(std::uint64_t seed) : Random(seed) {
    // The rarer features go by the seed itself, so that any dozen or two consecutive kernels have them all.
    using enum Kernel::Flavour;
    constexpr std::array kFlavours = {plain, fences, plain, counted_barriers, plain, thrust, plain};
    kernel_.seed = seed;
    kernel_.flavour = kFlavours[seed % kFlavours.size()];
    kernel_.unit_strides = chance(50);
    warp_barriers_ = seed % 3 == 0;
    if (kernel_.flavour != thrust) {
      async_copies_ = seed % 5 == 0;
      shared_percent_ = async_copies_ ? 70 : one_of({0U, 50U, 100U, 100U});
    }
    // Beside a fence, relaxed accesses would release and acquire in an order that only the run can tell.
    if (kernel_.flavour != fences) {
      volatile_percent_ = seed % 4 == 2 ? one_of({40U, 90U}) : 0;
      atomic_percent_ = seed % 4 == 0 ? 35 : 0;
    }
    if (volatile_percent_ != 0 && kernel_.flavour != thrust) shared_percent_ = 90;
    kernel_.only_reads_global =
        kernel_.flavour != thrust && kernel_.flavour != fences && (seed % 4 == 1 || seed % 10 == 0);
    if (kernel_.only_reads_global) shared_percent_ = 30;
    kernel_.gathers = seed % 8 < 2;
  }

  Kernel kernel() {
    // A counted barrier would wait for ever for a thread that has exited.
    if (kernel_.flavour != Kernel::Flavour::counted_barriers && chance(50)) kernel_.guard = guard();
    if (shared_percent_ != 0) {
      kernel_.filled_words = parameter();
      kernel_.dynamic_shared = chance(25);
    }
    const unsigned parts = 3 + below(3), special_part = 1 + below(parts - 1);
    for (unsigned part = 0; part < parts; ++part) {
      if (part == special_part && kernel_.flavour == Kernel::Flavour::fences) {
        add_message_passing(kernel_.body);
      } else if (part != 0) {
        add_synchronisation(kernel_.body, part == special_part);
      }
      if (const unsigned roll = below(100); roll < 20) {
        kernel_.body.push_back(uniform_loop());
      } else if (roll < 32) {
        kernel_.body.push_back(table_update_loop());
      } else {
        add_work(kernel_.body);
      }
    }
    return kernel_;
  }

 private:
  using enum Statement::Kind;

  Number parameter() { return {.parameter = kernel_.parameters++}; }
  Number parameter_or(int literal, unsigned literal_percent) {
    return chance(literal_percent) ? Number{literal} : parameter();
  }
  Integer any_integer() {
    return one_of({Integer::signed_32, Integer::signed_32, Integer::unsigned_32, Integer::signed_64});
  }

  Guard guard() {
    using enum Comparison;
    return {.type = any_integer(),
            .comparison = one_of({less, less, less_equal, greater, greater_equal}),
            .returns_early = chance(50),
            .shift = parameter_or(0, 50),
            .bound = parameter()};
  }

  Affine index() {
    Affine index{.base = parameter(), .per_thread = parameter(), .per_block = parameter()};
    index.per_half_warp = parameter_or(0, 50);
    if (in_outer_loop_) index.per_outer = parameter_or(0, 50);
    if (in_inner_loop_) {
      index.per_inner = parameter_or(1, kernel_.unit_strides ? 70 : 0);
      index.per_inner_and_pair = parameter_or(0, index.per_inner.parameter ? 60 : 100);
    }
    return index;
  }

  // The compiler then knows that all threads have one address.
  static void make_uniform(Affine& index) { index.per_thread = index.per_half_warp = index.per_inner_and_pair = {}; }

  Statement data_access(bool writes) {
    Statement access{.op = writes ? Op::write : Op::read,
                     .shared = chance(shared_percent_) || (writes && kernel_.only_reads_global)};
    access.size = chance(75) ? usual_size_ : one_of({1U, 2U, 4U, 4U, 8U, 16U});
    access.index = index();
    if (access.shared && chance(volatile_percent_)) {
      access.op = writes ? Op::volatile_write : Op::volatile_read;
      access.size = std::min(access.size, 8U);
    } else if (chance(atomic_percent_) && (access.shared || !kernel_.only_reads_global)) {
      access.op = Op::atomic_add;
      access.size = one_of({4U, 4U, 4U, 8U});
      // A call's functor cannot tell which block runs it.
      access.scope = kernel_.flavour != Kernel::Flavour::thrust && chance(20) ? Scope::block : Scope::device;
    } else if (!writes && in_inner_loop_ && chance(12)) {
      access.wrap_start = parameter();
    }
    if (access.op == Op::read && chance(15)) make_uniform(access.index);
    access.is_update = access.op == Op::write && chance(40);
    // In a Thrust call, the contract alone decides.
    access.non_coherent =
        access.op == Op::read && !access.shared && kernel_.flavour != Kernel::Flavour::thrust && chance(20);
    kernel_.widest_access = std::max(kernel_.widest_access, access.size);
    return access;
  }

  Statement in_branch(Statements body) {
    return {.kind = branch,
            .first_thread = parameter(),
            .end_thread = parameter(),
            .block = parameter(),
            .body = std::move(body)};
  }

  Statement in_option(const Statement& statement) {
    return {.kind = optional, .number = parameter(), .body = {statement}};
  }
  Statement sometimes_optional(const Statement& statement) { return chance(50) ? statement : in_option(statement); }

  void add_tag(Statements& statements) {
    if (kernel_.flavour == Kernel::Flavour::thrust)
      statements.push_back({.kind = tag, .number = parameter(), .index = index()});
  }

  Statement empty_inner_loop() {
    using enum Comparison;
    Statement loop{.kind = inner_loop, .counter = any_integer()};
    loop.comparison = one_of({less, less, less, less, less_equal, less_equal, greater, greater_equal, not_equal});
    const int step = loop.comparison == not_equal ? 1 : one_of({1, 1, 1, 2, 3});
    const Affine high{.base = parameter_or(12, 15), .per_pair = parameter_or(0, 60)};
    if (loop.comparison == greater || loop.comparison == greater_equal) {
      // An unsigned counter must not step below zero.
      const Affine low{.base = {loop.counter == Integer::unsigned_32 ? step : 0}};
      std::tie(loop.first, loop.last, loop.step) = std::tuple(high, low, Number{-step});
    } else {
      loop.last = high;
      loop.step = parameter_or(step, loop.comparison == not_equal ? 100 : 90);
    }
    return loop;
  }

  Statement counted_loop() {
    Statement loop = empty_inner_loop();
    in_inner_loop_ = true;
    if (chance(25)) add_tag(loop.body);
    for (unsigned count = 1 + below(2); count > 0; --count) {
      Statement access = data_access(chance(15));
      loop.body.push_back(chance(12) ? in_branch({access}) : access);
    }
    in_inner_loop_ = false;
    return loop;
  }

  Statement copy_to_shared() {
    Statement copy{.op = Op::async_copy, .shared = true, .size = std::max(usual_size_, one_of({4U, 4U, 8U, 16U}))};
    copy.index = index();
    copy.source = index();
    kernel_.widest_access = std::max(kernel_.widest_access, copy.size);
    return copy;
  }

  Statement wait_for_copies(unsigned pending_groups) {
    return sometimes_optional({.kind = plain_op, .op = Op::async_wait, .pending_groups = pending_groups});
  }

  // Accesses, with nothing between them that orders one thread's before another's.
  void add_work(Statements& statements) {
    const bool copies = async_copies_ && chance(60);
    if (copies) {
      statements.push_back(in_branch({copy_to_shared()}));
      statements.push_back({.kind = plain_op, .op = Op::async_commit});
      if (chance(60)) statements.push_back(wait_for_copies(below(2)));
    }
    for (unsigned count = 1 + below(2); count > 0; --count) {
      add_tag(statements);
      const unsigned roll = below(100);
      if (roll < 40) {
        statements.push_back(chance(30) ? in_branch({counted_loop()}) : counted_loop());
      } else if (roll < 75) {
        statements.push_back(in_branch({data_access(true)}));
      } else {
        Statement access = data_access(chance(30));
        statements.push_back(chance(50) ? in_branch({access}) : access);
      }
    }
    if (copies) statements.push_back(wait_for_copies(0));
  }

  void add_synchronisation(Statements& statements, bool special) {
    if (kernel_.flavour == Kernel::Flavour::counted_barriers && (special || chance(50))) {
      // The two branches share their barrier's number and its count.
      Statement barrier{.kind = counted_barrier, .op = Op::arrive_counted, .number = parameter()};
      barrier.barrier = ++counted_barriers_;
      statements.push_back(in_branch({barrier}));
      barrier.op = Op::sync_counted;
      statements.push_back(in_branch({barrier}));
    } else if (warp_barriers_ && (special || chance(50))) {
      statements.push_back({.kind = warp_barrier, .number = parameter_or(-1, 30)});
    } else if (chance(70)) {
      statements.push_back(sometimes_optional({.kind = plain_op, .op = Op::sync_block}));
    }
  }

  Statement uniform_loop() {
    Statement loop{.kind = outer_loop, .number = parameter()};
    const unsigned barriers_before = counted_barriers_;
    in_outer_loop_ = true;
    for (unsigned part = 0; part < 2; ++part) {
      add_work(loop.body);
      add_synchronisation(loop.body, false);
    }
    in_outer_loop_ = false;
    // Otherwise a warp that only arrives could arrive twice before the others have once.
    if (counted_barriers_ != barriers_before) loop.body.push_back({.kind = plain_op, .op = Op::sync_block});
    return loop;
  }

  // As in a tiled kernel, all threads read a table and then one updates it, and either barrier may be left out. So the
  // same strided range is read again after a barrier, when what was known about it no longer holds.
  Statement table_update_loop() {
    in_outer_loop_ = true;
    Statement read{.op = Op::read,
                   .shared = chance(shared_percent_) || kernel_.only_reads_global,
                   .size = std::max(usual_size_, 4U)};
    read.aims_at_table = true;
    kernel_.widest_access = std::max(kernel_.widest_access, read.size);
    Statement write = read;
    write.op = Op::write;
    write.index = index();

    Statement reads = empty_inner_loop();
    in_inner_loop_ = true;
    read.index = index();
    in_inner_loop_ = false;
    reads.body = {read};

    Statement loop{.kind = outer_loop, .number = parameter()};
    add_tag(loop.body);
    in_outer_loop_ = false;
    const Statement barrier{.kind = plain_op, .op = Op::sync_block};
    loop.body.insert(loop.body.end(), {reads, in_option(barrier), in_branch({write}), in_option(barrier)});
    return loop;
  }

  // One thread sets a flag for which others wait. Either fence may be left out, or be too narrow.
  void add_message_passing(Statements& statements) {
    const auto fence = [&] {
      const Scope scope = one_of({Scope::block, Scope::device, Scope::device, Scope::system});
      return sometimes_optional({.kind = plain_op, .op = Op::fence, .scope = scope});
    };
    const Number flag = parameter();
    const Op store = one_of({Op::volatile_write, Op::atomic_store});
    statements.push_back(in_branch({data_access(true), fence(), {.kind = set_flag, .op = store, .number = flag}}));
    statements.push_back(in_branch({{.kind = await_flag, .number = flag}, fence(), data_access(chance(50))}));
    if (chance(50)) statements.push_back({.kind = plain_op, .op = Op::sync_block});
  }

  Kernel kernel_;
  const unsigned usual_size_ = one_of({4U, 4U, 4U, 4U, 8U, 16U, 2U});
  unsigned shared_percent_ = 0, volatile_percent_ = 0, atomic_percent_ = 0;
  bool warp_barriers_ = false, async_copies_ = false;
  bool in_outer_loop_ = false, in_inner_loop_ = false;
  unsigned counted_barriers_ = 0;
};

}  // namespace

Kernel generate_kernel(std::uint64_t seed) { return KernelGenerator(seed).kernel(); }

}  // namespace reference
