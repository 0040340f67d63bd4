#include "tests/reference/coverage.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "tests/reference/kernel.h"

namespace reference {
namespace {

// An access that was executed, with what else its launch did.
struct Use {
  const Instruction& access;
  const Step& launch;
  const std::set<Op>& launch_ops;
  bool has_idle_blocks;

  [[nodiscard]] bool is_deferrable() const { return launch.kernel != nullptr && launch.kernel->only_reads_global; }
  // The compiler checks such reads a strided range at a time.
  [[nodiscard]] bool is_loop_read() const {
    return access.op == Op::read && access.size >= 4 && access.trip_count >= 8;
  }
};

// A feature that is no access itself, such as a barrier, takes part in a race if an access of its launch does.
const std::map<std::string_view, bool (*)(const Use&)> kFeatures = {
    {"ordinary launch", [](const Use& use) { return !use.launch.cooperative; }},
    {"cooperative launch", [](const Use& use) { return use.launch.cooperative; }},
    {"Thrust call", [](const Use& use) { return use.launch.call != nullptr; }},
    {"idle blocks", [](const Use& use) { return use.has_idle_blocks; }},
    {"two dimensions", [](const Use& use) { return use.launch.grid.rows > 1 || use.launch.block.rows > 1; }},
    {"block barrier", [](const Use& use) { return use.launch_ops.contains(Op::sync_block); }},
    {"warp barrier", [](const Use& use) { return use.launch_ops.contains(Op::sync_warp); }},
    {"grid barrier", [](const Use& use) { return use.launch_ops.contains(Op::sync_grid); }},
    {"counted barrier", [](const Use& use) { return use.launch_ops.contains(Op::arrive_counted); }},
    {"split barrier", [](const Use& use) { return use.launch_ops.contains(Op::split_wait); }},
    {"split grid barrier", [](const Use& use) { return use.launch_ops.contains(Op::grid_wait); }},
    {"copy that a barrier ends",
     [](const Use& use) { return use.access.op == Op::async_copy && use.launch_ops.contains(Op::split_add_copies); }},
    {"access to a peer", [](const Use& use) { return use.access.op <= Op::ticket && use.access.peer != 0; }},
    {"cluster barrier",
     [](const Use& use) { return use.launch.cluster > 1 && use.launch_ops.contains(Op::cluster_wait); }},
    {"remote arrival",
     [](const Use& use) {
       return std::ranges::any_of(
           use.launch.code, [](const Instruction& each) { return each.op == Op::mbarrier_arrive && each.peer != 0; });
     }},
    {"atomics that order a cluster",
     [](const Use& use) { return use.launch.cluster > 1 && use.launch_ops.contains(Op::atomic_load); }},
    {"bulk load", [](const Use& use) { return use.access.op == Op::bulk_load; }},
    {"multicast", [](const Use& use) { return use.access.multicast != 0; }},
    {"tile that is loaded again",
     [](const Use& use) {
       return use.access.op == Op::bulk_load && std::ranges::any_of(use.launch.code, [&](const Instruction& each) {
                return each.op == Op::bulk_load && each.source == use.access.source && each.block != use.access.block;
              });
     }},
    {"bulk copy to a peer", [](const Use& use) { return use.access.op == Op::bulk_to_peer; }},
    {"asynchronous store", [](const Use& use) { return use.access.op == Op::async_store; }},
    {"bulk store", [](const Use& use) { return use.access.op == Op::bulk_store; }},
    {"bulk store by a warp",
     [](const Use& use) {
       return use.access.op == Op::bulk_store && use.access.first_thread != use.access.last_thread;
     }},
    {"bulk reduction", [](const Use& use) { return use.access.op == Op::bulk_reduction; }},
    {"matrix product", [](const Use& use) { return use.access.op == Op::product; }},
    {"proxy fence", [](const Use& use) { return use.launch_ops.contains(Op::proxy_fence); }},
    {"non-coherent read", [](const Use& use) { return use.access.non_coherent; }},
    {"loop of non-coherent reads", [](const Use& use) { return use.is_loop_read() && use.access.non_coherent; }},
    {"red", [](const Use& use) { return std::ranges::any_of(use.launch.code, &Instruction::is_reduction); }},
    {"fence", [](const Use& use) { return use.launch_ops.contains(Op::fence); }},
    {"fence by whole warps",
     [](const Use& use) {
       return std::ranges::any_of(use.launch.code, [](const Instruction& each) {
         return each.op == Op::fence && each.last_thread == kEveryone;
       });
     }},
    {"update of global memory", [](const Use& use) { return use.access.is_of_update && !use.access.shared; }},
    {"range of elements", [](const Use& use) { return use.access.elements != 0; }},
    {"read of what the launch cannot write", [](const Use& use) { return use.is_deferrable() && !use.access.shared; }},
    {"gather", [](const Use& use) { return use.is_deferrable() && use.launch.kernel->gathers && !use.access.shared; }},
    {"copy of what the launch cannot write",
     [](const Use& use) { return use.is_deferrable() && use.access.op == Op::async_copy; }},
    {"asynchronous copy", [](const Use& use) { return use.access.op == Op::async_copy; }},
    {"volatile shared memory", [](const Use& use) { return use.access.shared && is_volatile(use.access.op); }},
    {"shared atomic", [](const Use& use) { return use.access.shared && use.access.op == Op::atomic_add; }},
    {"global atomic", [](const Use& use) { return !use.access.shared && use.access.op == Op::atomic_add; }},
    {"ticket", [](const Use& use) { return use.access.op == Op::ticket; }},
    {"part of a word", [](const Use& use) { return use.access.size < 4; }},
    {"several words", [](const Use& use) { return use.access.size > 4; }},
    {"loop of global reads", [](const Use& use) { return use.is_loop_read() && !use.access.shared; }},
    {"loop of shared reads", [](const Use& use) { return use.is_loop_read() && use.access.shared; }},
    {"loop of reads, in a call", [](const Use& use) { return use.is_loop_read() && use.launch.call != nullptr; }},
    {"loop of reads, with fences",
     [](const Use& use) { return use.is_loop_read() && use.launch_ops.contains(Op::fence); }},
    {"loop of reads, with warp barriers",
     [](const Use& use) { return use.is_loop_read() && use.launch_ops.contains(Op::sync_warp); }},
};

}  // namespace

void Coverage::require(const std::vector<std::string_view>& features) {
  for (const std::string_view feature : features) counts_[feature] = {};
}

void Coverage::add(const Program& program, const Verdict& verdict) {
  std::set<std::string_view> used, raced;
  for (unsigned step = 0; step < program.size(); ++step) {
    const Step& launch = program[step];
    std::set<unsigned> executed, busy_blocks;
    for (const Event& event : launch.events) {
      executed.insert(event.instruction);
      busy_blocks.insert(event.block);
    }
    std::set<Op> ops;
    for (const unsigned index : executed) ops.insert(launch.code[index].op);
    const bool idle = launch.kernel != nullptr && launch.kernel->guard && busy_blocks.size() + 1 < launch.grid.count();

    for (const auto& [feature, counts] : counts_) {
      const auto has_feature = kFeatures.at(feature);
      for (const unsigned index : executed) {
        if (!is_access(launch.code[index].op) || !has_feature({launch.code[index], launch, ops, idle})) continue;
        used.insert(feature);
        if (verdict.racing_instructions.contains({step, index})) raced.insert(feature);
      }
    }
  }
  for (const std::string_view feature : used) {
    Counts& counts = counts_.at(feature);
    ++counts.used;
    counts.raced += raced.contains(feature) ? 1 : 0;
    counts.race_free += verdict.racing.empty() ? 1 : 0;
  }
}

bool Coverage::is_complete() const {
  return std::ranges::all_of(counts_, [](const auto& entry) { return entry.second.is_complete(); });
}

std::string Coverage::table() const {
  std::ostringstream text;
  const auto row = [&](std::string_view name, auto... cells) {
    text << std::left << std::setw(38) << name << std::right;
    ((text << std::setw(11) << cells), ...);
  };
  row("programs with", "in all", "it raced", "race-free");
  for (const auto& [feature, counts] : counts_) {
    text << '\n';
    row(feature, counts.used, counts.raced, counts.race_free);
    if (!counts.is_complete()) text << "  NOT COVERED";
  }
  return text.str() + '\n';
}

}  // namespace reference
