// These programs are made of the steps of real pipelines, of which any may be missing, weakened or taken by the wrong
// thread. Every wait can end, whatever else is wrong.
#include "tests/reference/cluster_programs.h"

#include <algorithm>
#include <functional>

#include "tests/reference/common_choices.h"

namespace reference::clusters {
namespace {

constexpr unsigned kGranuleBytes = 16;
constexpr unsigned kLineBytes = 128;

class ClusterGenerator : Random {
 public:
  ClusterGenerator(std::uint64_t seed, bool order_matters) : Random(seed), order_matters_(order_matters) {}

  Program program() {
    return surround_with_host_steps(*this, kDataBytes / 2, [this] { return Launches{launch()}; });
  }

 private:
  // One thread, or several consecutive ones.
  struct Team {
    unsigned block, first_thread, last_thread;

    [[nodiscard]] unsigned size() const { return last_thread - first_thread + 1; }
    [[nodiscard]] Team leader() const { return {block, first_thread, first_thread}; }
  };
  struct Tile {
    unsigned offset, size;
  };
  struct Mbarrier {
    unsigned open_phase = 0;
    unsigned free_after = 0;  // so many phases of the cluster's barrier; then every wait for the last phase has ended
  };

  Step launch() {
    const bool is_asynchronous = chance(80);
    has_products_ = is_asynchronous && chance(35);
    const unsigned cluster = one_of({1U, 2U, 2U, 3U});
    step_ = {.grid = {cluster * (1 + below(has_products_ ? 1 : 2))},
             .block = {has_products_ ? kWarpgroupSize * (1 + below(2)) : one_of({3U, 32U, 35U, 64U})},
             .cluster = cluster,
             .fills_shared = chance(50)};
    mbarriers_ = {};
    cluster_phases_ = 0;
    slip_percent_ = one_of({0U, 3U, 10U, 25U});
    for (unsigned count = 1 + below(6); count > 0; --count) {
      first_block_ = cluster * below(step_.grid.count() / cluster);
      const unsigned roll = below(is_asynchronous ? 100 : 45);
      if (roll < 10) {
        add_noise();
      } else if (roll < 35 || (roll < 45 && !order_matters_)) {
        add_handover_of_words();
      } else if (roll < 45) {
        add_message_passing();
      } else if (roll < 70) {
        add_pipeline();
      } else if (roll < 80) {
        add_loads_of_one_tile();
      } else {
        add_epilogue();
      }
      if (!slips()) add_cluster_barrier(true, [] {});
    }
    return step_;
  }

  // Whether to get this step wrong.
  bool slips() { return chance(slip_percent_); }

  unsigned any_block() { return first_block_ + below(step_.cluster); }
  [[nodiscard]] Team whole_block(unsigned block) const { return {block, 0, step_.block.count() - 1}; }
  Team any_thread(unsigned block) {
    const unsigned warp = below(5), thread = (warp * kWarpSize + below(2)) % step_.block.count();
    return {block, thread, thread};
  }
  Team any_team(unsigned block) {
    const unsigned first = any_thread(block).first_thread / kWarpSize * kWarpSize;
    const Team warp = {block, first, std::min(first + kWarpSize, step_.block.count()) - 1};
    return one_of({any_thread(block), any_thread(block), warp, whole_block(block)});
  }
  Team any_warpgroup(unsigned block) {
    const unsigned first = below(step_.block.count() / kWarpgroupSize) * kWarpgroupSize;
    return {block, first, first + kWarpgroupSize - 1};
  }
  Tile any_tile() {
    if (chance(50)) return {kLineBytes * below(2), kLineBytes};
    return {kGranuleBytes * below(4), kGranuleBytes * one_of({1U, 2U, 9U})};
  }
  Tile word_of(Tile tile) { return {tile.offset + 4 * below(std::min(tile.size, 2 * kGranuleBytes) / 4), 4}; }

  Instruction& add(Team team, Op op) {
    return step_.code.emplace_back(
        Instruction{.op = op, .block = team.block, .first_thread = team.first_thread, .last_thread = team.last_thread});
  }
  void add_unless_it_slips(Team team, Op op) {
    if (!slips()) add(team, op);
  }
  [[nodiscard]] unsigned ranks_between(unsigned from, unsigned to) const {
    return (to + step_.cluster - from) % step_.cluster;
  }

  // To the shared memory of `owner`, or to global memory if that is kEveryone. Only one thread of a team writes.
  void add_access(Team team, Op op, unsigned owner, Tile bytes) {
    Instruction& access = add(op == Op::write ? team.leader() : team, op);
    access.shared = owner != kEveryone;
    access.peer = access.shared ? ranks_between(team.block, owner) : 0;
    access.offset = bytes.offset;
    access.size = op == Op::atomic_add || chance(80) ? 4 : one_of({1U, 2U});
    access.scope = op != Op::atomic_add ? Scope::system : slips() ? Scope::block : Scope::cluster;
    if (op == Op::read && team.size() > 1 && chance(30)) access.stride = 4;
  }
  Op any_access() { return one_of({Op::read, Op::read, Op::write, Op::write, Op::atomic_add}); }

  void add_noise() {
    for (unsigned count = 1 + below(3); count > 0; --count) {
      const Team team = any_team(any_block());
      add_access(team, any_access(), chance(30) ? kEveryone : any_block(), word_of(any_tile()));
      if (chance(30)) step_.code.push_back({.op = Op::sync_block});
    }
  }

  void add_cluster_barrier(bool orders, const std::function<void()>& add_between) {
    const bool is_fenced = orders && chance(15);
    if (is_fenced) step_.code.push_back({.op = Op::fence, .scope = wide_scope(), .order = Order::acq_rel});
    const Order order = orders && !is_fenced ? Order::release : Order::relaxed;
    step_.code.push_back({.op = Op::cluster_arrive, .order = order, .phase = cluster_phases_});
    add_between();
    step_.code.push_back({.op = Op::cluster_wait, .phase = cluster_phases_++});
  }

  Scope wide_scope() { return slips() ? Scope::block : one_of({Scope::cluster, Scope::cluster, Scope::device}); }

  // Returns a step at an mbarrier whose phase has not begun in any block. A barrier that orders nothing may be needed
  // first, or a late waiter could miss its phase.
  Instruction open_phase() {
    const unsigned number = below(chance(50) ? 2 : kMbarriers);
    Mbarrier& barrier = mbarriers_.at(first_block_ / step_.cluster).at(number);
    if (cluster_phases_ < barrier.free_after) add_cluster_barrier(false, [] {});
    return {.barrier = number, .phase = barrier.open_phase++};
  }

  // The team's leader makes up the count, and announces the bytes.
  void add_arrivals(Team team, const Instruction& phase, unsigned owner, unsigned bytes, Scope scope, bool may_slip) {
    const bool is_fenced = may_slip && chance(15);
    if (is_fenced) add_fence(team, Order::release, scope);
    const Order order = is_fenced || (may_slip && slips()) ? Order::relaxed : Order::release;
    const auto arrive = [&](Team who, unsigned arrivals, unsigned expected_bytes) {
      Instruction& arrival = add(who, Op::mbarrier_arrive);
      arrival.peer = ranks_between(team.block, owner);
      std::tie(arrival.barrier, arrival.phase, arrival.arrivals) = std::tuple(phase.barrier, phase.phase, arrivals);
      std::tie(arrival.size, arrival.scope, arrival.order) = std::tuple(expected_bytes, scope, order);
    };
    if (team.size() > 1) arrive(team, 1, 0);
    arrive(team.leader(), kArrivalsPerPhase - (team.size() > 1 ? team.size() : 0), bytes);
  }

  void add_fence(Team team, Order order, Scope scope) {
    Instruction& fence = add(team, Op::fence);
    std::tie(fence.order, fence.scope) = std::pair(order, scope);
  }

  // It is in the wrong place if it slips, but some thread waits for every phase.
  void add_wait(Team team, const Instruction& phase, Scope scope) {
    const bool is_fenced = chance(15);
    const Team who = slips() ? any_thread(team.block) : team;
    Instruction& wait = add(who, Op::mbarrier_wait);
    std::tie(wait.barrier, wait.phase, wait.scope) = std::tuple(phase.barrier, phase.phase, scope);
    wait.order = is_fenced ? Order::relaxed : Order::acquire;
    if (is_fenced && !slips()) add_fence(team, Order::acquire, scope);
    mbarriers_.at(first_block_ / step_.cluster).at(phase.barrier).free_after = cluster_phases_ + 1;
  }

  // All the cluster's blocks keep to the same phases, so those that take no part end theirs at once.
  void skip_phase(const Instruction& phase, const std::vector<unsigned>& used_in) {
    for (unsigned block = first_block_; block < first_block_ + step_.cluster; ++block) {
      if (std::ranges::count(used_in, block) != 0) continue;
      const Team thread = {block, step_.block.count() - 1, step_.block.count() - 1};
      add_arrivals(thread, phase, block, 0, Scope::block, false);
      add_wait(thread, phase, Scope::block);
    }
  }

  void add_handover(Team from, Team to, Scope scope) {
    const Instruction phase = open_phase();
    add_arrivals(slips() ? from.leader() : from, phase, to.block, 0, scope, true);
    add_wait(to, phase, slips() ? Scope::block : scope);
    skip_phase(phase, {to.block});
  }

  // A word goes through two or three teams, by mbarriers or by the cluster's barrier.
  void add_handover_of_words() {
    const unsigned owner = chance(20) ? kEveryone : any_block();
    const Tile word = word_of(any_tile());
    Team team = any_team(any_block());
    add_access(team, any_access(), owner, word);
    for (unsigned count = 1 + below(2); count > 0; --count) {
      const Team next = any_team(any_block());
      if (chance(30)) {
        add_cluster_barrier(!slips(), [&] {
          if (slips()) add_access(team, any_access(), owner, word);
        });
      } else {
        add_handover(team, next, chance(20) || slips() ? Scope::block : Scope::cluster);
      }
      team = next;
      if (count == 1 || chance(50)) add_access(team, any_access(), owner, word);
    }
  }

  void add_message_passing() {
    const unsigned other_block = chance(20) ? below(step_.grid.count()) : any_block();
    const Team writer = any_thread(any_block()), reader = any_thread(other_block);
    const bool in_one_cluster = reader.block - reader.block % step_.cluster == first_block_;
    const auto any_owner = [&] { return in_one_cluster && chance(70) ? any_block() : kEveryone; };
    const unsigned owner = any_owner(), flag_owner = any_owner(), flag = kDataBytes + 4 * below(kFlags);
    const Tile word = word_of(any_tile());
    const auto add_atomic = [&](Team team, Op op, Order order) {
      add_access(team, op, flag_owner, {flag, 4});
      Instruction& atomic = step_.code.back();
      std::tie(atomic.size, atomic.scope, atomic.order) = std::tuple(4, wide_scope(), order);
    };
    const bool are_fenced = chance(50);
    add_access(writer, any_access(), owner, word);
    if (are_fenced) add_fence(writer, Order::release, wide_scope());
    add_atomic(writer, one_of({Op::atomic_store, Op::atomic_add}), are_fenced ? Order::relaxed : Order::release);
    if (chance(70)) add_cluster_barrier(false, [] {});
    add_atomic(reader, Op::atomic_load, are_fenced ? Order::relaxed : Order::acquire);
    if (are_fenced) add_fence(reader, Order::acquire, wide_scope());
    add_access(reader, any_access(), owner, word);
  }

  // Starts a copy into each consumer's block, and lets the consumers wait for it.
  void add_load(Team producer, Op op, Tile tile, unsigned source, const std::vector<Team>& consumers) {
    const Instruction phase = open_phase();
    std::vector<unsigned> blocks;
    Instruction& copy = add(producer, op);
    std::tie(copy.shared, copy.offset, copy.size, copy.source) = std::tuple(true, tile.offset, tile.size, source);
    std::tie(copy.barrier, copy.phase) = std::pair(phase.barrier, phase.phase);
    for (const Team& consumer : consumers) {
      blocks.push_back(consumer.block);
      if (consumers.size() > 1) copy.multicast |= 1U << consumer.block % step_.cluster;
    }
    if (consumers.size() == 1) copy.peer = ranks_between(producer.block, blocks.front());
    for (const Team& consumer : consumers)
      add_arrivals(any_thread(consumer.block), phase, consumer.block, tile.size, Scope::block, true);
    for (const Team& consumer : consumers) add_wait(consumer, phase, Scope::block);
    skip_phase(phase, blocks);
  }

  // Returns whether it is a product, which needs a wait.
  bool add_use(Team team, Tile tile) {
    if (team.size() != kWarpgroupSize || tile.size < kOperandBytes) {
      if (chance(85)) add_access(team, chance(85) ? Op::read : Op::write, team.block, word_of(tile));
      return false;
    }
    for (unsigned count = 1 + below(2); count > 0; --count) {
      Instruction& product = add(team, Op::product);
      std::tie(product.shared, product.offset, product.size) = std::tuple(true, tile.offset, kOperandBytes);
      add_unless_it_slips(team, Op::product_commit);
    }
    return true;
  }

  void add_wait_for_groups(Team team, Op op) {
    const unsigned pending = slips() ? 1 : 0;
    if (!slips()) add(team, op).pending_groups = pending;
  }

  // One stage is filled, used and handed back, up to three times.
  void add_pipeline() {
    const Team producer = any_thread(any_block());
    const Op op = one_of({Op::bulk_load, Op::bulk_load, Op::bulk_load, Op::bulk_to_peer, Op::async_store});
    const Tile tile = op == Op::async_store ? Tile{any_tile().offset, one_of({4U, 8U, 16U})} : any_tile();
    std::vector<unsigned> blocks = {any_block()};
    for (unsigned block = first_block_; op == Op::bulk_load && block < first_block_ + step_.cluster; ++block) {
      if (block != blocks.front() && chance(40)) blocks.push_back(block);
    }
    std::ranges::sort(blocks);
    for (unsigned round = 1 + below(3); round > 0; --round) {
      std::vector<Team> consumers;
      consumers.reserve(blocks.size());
      for (const unsigned block : blocks)
        consumers.push_back(has_products_ && chance(80) ? any_warpgroup(block) : any_team(block));
      unsigned source = any_tile().offset;
      if (op == Op::bulk_to_peer) {
        source += kDataBytes / 2 - (tile.size > kLineBytes ? kGranuleBytes : 0);
        add_access(producer, Op::write, producer.block, word_of({source, tile.size}));
        add_unless_it_slips(producer, Op::proxy_fence);
      }
      add_load(producer, op, tile, source, consumers);
      for (const Team& consumer : consumers) {
        if (add_use(consumer, tile)) add_wait_for_groups(consumer, Op::product_wait);
        if (chance(70)) add_unless_it_slips(consumer, Op::proxy_fence);
        // As in CUTLASS, one thread often speaks for a warpgroup.
        const bool by_leader = consumer.size() == kWarpgroupSize && chance(50);
        if (!slips())
          add_handover(by_leader ? consumer.leader() : consumer, producer, one_of({Scope::block, Scope::cluster}));
      }
    }
  }

  // Several blocks of any cluster load one tile, as the blocks of a row do in a GEMM. Then one of them may change it.
  void add_loads_of_one_tile() {
    const Tile tile = any_tile(), source = {kLineBytes * below(3), tile.size};
    std::vector<Team> loaders;
    for (unsigned count = 2 + below(2); count > 0; --count) {
      const Team team = loaders.emplace_back(any_thread(below(step_.grid.count())));
      first_block_ = team.block - team.block % step_.cluster;
      add_load(team, Op::bulk_load, tile, source.offset, {team});
      if (chance(15)) add_access(team, Op::read, kEveryone, word_of(source));
      if (chance(60)) add_cluster_barrier(chance(50), [] {});
    }
    if (chance(50)) return;
    const Team writer = chance(60) ? loaders.front() : any_thread(below(step_.grid.count()));
    const Tile word = word_of(source);
    if (chance(60)) add_access(writer, Op::read, kEveryone, word);
    add_access(writer, Op::write, kEveryone, word);
  }

  // Threads write a tile, which a product or a bulk copy then reads, and write it again.
  void add_epilogue() {
    const unsigned block = any_block();
    const Tile tile = any_tile(), destination = {any_tile().offset + (chance(50) ? kDataBytes / 2 : 0), tile.size};
    const Team writer = any_thread(chance(85) ? block : any_block());
    const auto add_barrier = [&] {
      if (slips()) return;
      if (writer.block != block) return add_cluster_barrier(true, [] {});
      step_.code.push_back({.op = Op::sync_block});
    };
    const Team warp = {block, 0, std::min(kWarpSize, step_.block.count()) - 1};
    const Team reader = has_products_ && chance(50) ? any_warpgroup(block) : chance(20) ? warp : any_thread(block);
    add_access(writer, chance(85) ? Op::write : Op::atomic_add, block, word_of(tile));
    const bool writer_fences = chance(70);
    if (writer_fences) add_unless_it_slips(chance(50) ? writer : whole_block(writer.block), Op::proxy_fence);
    add_barrier();
    if (!writer_fences) add_unless_it_slips(reader, Op::proxy_fence);

    if (reader.size() == kWarpgroupSize) {
      if (add_use(reader, tile)) add_wait_for_groups(reader, Op::product_wait);
    } else {
      Instruction& store = add(reader, chance(25) ? Op::bulk_reduction : Op::bulk_store);
      store.size = tile.size;
      store.source = tile.offset;
      store.offset = std::min(destination.offset, kDataBytes - tile.size);
      add_unless_it_slips(reader, Op::bulk_commit);
      const bool reads_result = chance(40);
      add_wait_for_groups(reader,
                          reads_result && !slips() ? Op::bulk_wait : one_of({Op::bulk_wait, Op::bulk_wait_for_reads}));
      if (reads_result) add_access(reader, Op::read, kEveryone, word_of(destination));
    }
    add_barrier();
    add_access(writer, Op::write, block, word_of(tile));
    if (chance(70)) add(writer, Op::proxy_fence);
  }

  const bool order_matters_;
  // The rest is of the launch that is being made.
  Step step_;
  bool has_products_ = false;
  unsigned slip_percent_ = 0;
  unsigned first_block_ = 0;  // of the cluster that takes the next steps
  unsigned cluster_phases_ = 0;
  std::array<std::array<Mbarrier, kMbarriers>, 2> mbarriers_{};  // by cluster
};

}  // namespace

Program generate(std::uint64_t seed, bool order_matters) { return ClusterGenerator(seed, order_matters).program(); }

}  // namespace reference::clusters
