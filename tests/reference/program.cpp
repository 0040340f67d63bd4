// Prints a program, for a person who must find out why the two detectors disagree on it.
#include "tests/reference/program.h"

#include <algorithm>
#include <sstream>

#include "tests/reference/kernel.h"

namespace reference {
namespace {

template <class Enum, std::size_t kCount>
const char* name_in(const std::array<const char*, kCount>& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

void print_instruction(std::ostream& text, const Instruction& each) {
  constexpr std::array kOps = {"read",
                               "write",
                               "volatile_read",
                               "volatile_write",
                               "atomic_load",
                               "atomic_store",
                               "atomic_add",
                               "ticket",
                               "bulk_load",
                               "bulk_to_peer",
                               "async_store",
                               "bulk_store",
                               "bulk_reduction",
                               "product",
                               "async_copy",
                               "async_commit",
                               "async_wait",
                               "fence",
                               "sync_block",
                               "sync_warp",
                               "sync_grid",
                               "sync_counted",
                               "arrive_counted",
                               "split_arrive",
                               "split_add_copies",
                               "split_wait",
                               "grid_arrive",
                               "grid_wait",
                               "cluster_arrive",
                               "cluster_wait",
                               "mbarrier_arrive",
                               "mbarrier_wait",
                               "proxy_fence",
                               "bulk_commit",
                               "bulk_wait",
                               "bulk_wait_for_reads",
                               "product_commit",
                               "product_wait",
                               "tag",
                               "converge",
                               "exit"};
  static_assert(kOps.size() == static_cast<std::size_t>(Op::exit) + 1);
  constexpr std::array kScopes = {"thread", "block", "cluster", "device", "system"};
  constexpr std::array kOrders = {"relaxed", "consume", "acquire", "release", "acq_rel", "seq_cst"};
  text << "  " << name_in(kOps, each.op) << " block " << static_cast<int>(each.block) << " threads "
       << each.first_thread << ".." << static_cast<int>(each.last_thread);
  if (is_access(each.op))
    text << (each.shared ? " shared " : " global ") << each.offset << '+' << each.stride << "t size " << each.size;
  if (each.op == Op::async_copy || is_bulk_copy(each.op)) text << " from " << each.source;
  if (each.peer != 0) text << " at peer +" << each.peer;
  if (each.multicast != 0) text << " to the ranks of mask " << each.multicast;
  const bool is_mbarrier_step = each.op == Op::mbarrier_arrive || each.op == Op::mbarrier_wait;
  if (is_mbarrier_step || (each.op >= Op::bulk_load && each.op <= Op::async_store))
    text << " mbarrier " << each.barrier << " phase " << each.phase;
  if (each.op == Op::async_wait || (each.op >= Op::bulk_wait && each.op <= Op::product_wait))
    text << " leaving " << each.pending_groups;
  if (each.op == Op::sync_warp) text << " mask " << std::hex << each.mask << std::dec;
  if (each.elements != 0) text << " to " << each.elements << " elements";
  if (each.non_coherent) text << " non-coherent";
  if (each.is_reduction) text << " by red";
  if (each.op == Op::split_wait) text << " phase " << each.phase;
  if (each.op >= Op::sync_counted && each.op <= Op::split_wait)
    text << " barrier " << each.barrier << " of " << each.barrier_threads;
  if (each.op == Op::tag) text << " role " << each.role << " position " << each.offset << '+' << each.stride << 't';
  if ((each.op >= Op::atomic_load && each.op <= Op::ticket) || each.op == Op::fence || is_mbarrier_step ||
      each.op == Op::cluster_arrive)
    text << ' ' << name_in(kScopes, each.scope) << ' ' << name_in(kOrders, each.order);
  text << '\n';
}

void print_contract(std::ostream& text, const Call& call) {
  constexpr std::array kOverlaps = {"never", "same_position", "always"};
  text << "call of " << call.positions << " positions, in which roles may overlap:\n";
  for (const auto& row : call.overlaps) {
    for (const Overlap overlap : row) text << "  " << name_in(kOverlaps, overlap);
    text << '\n';
  }
}

void print_launch(std::ostream& text, const Step& step) {
  text << " <<<(" << step.grid.columns << ", " << step.grid.rows << "), (" << step.block.columns << ", "
       << step.block.rows << ")>>>" << (step.cooperative ? " cooperative" : "") << (step.call ? " in the call" : "")
       << (step.cluster != 0 ? " in clusters of " + std::to_string(step.cluster) : "")
       << (step.fills_shared ? " with shared memory filled" : "") << '\n';
  if (step.kernel != nullptr) {
    text << source_with_arguments(*step.kernel, step.arguments);
  } else {
    for (const Instruction& instruction : step.code) print_instruction(text, instruction);
  }
}

}  // namespace

bool uses_managed_memory(const Program& program) {
  return std::ranges::any_of(program, [](const Step& step) {
    return step.kind == Step::Kind::host_read || step.kind == Step::Kind::host_write;
  });
}

std::string describe(const Program& program) {
  constexpr std::array kSteps = {"launch",    "fill",       "copy",   "record",   "wait",        "synchronize",
                                 "host_read", "host_write", "upload", "download", "elapsed_time"};
  std::ostringstream text;
  const Call* call = nullptr;
  for (std::size_t index = 0; index < program.size(); ++index) {
    const Step& step = program[index];
    if (step.call != nullptr && step.call.get() != call) print_contract(text, *step.call);
    call = step.call.get();
    text << "step " << index << ": " << name_in(kSteps, step.kind) << " stream " << step.stream;
    if (step.kind == Step::Kind::launch) {
      print_launch(text, step);
    } else {
      text << " event " << step.event << " offset " << step.offset << " source " << step.source << " size " << step.size
           << '\n';
    }
  }
  return text.str();
}

}  // namespace reference
