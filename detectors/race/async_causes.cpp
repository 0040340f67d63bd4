#include "detectors/race/async_causes.h"

#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {
namespace {

using Signal = AsyncOperations::Signal;
using Stage = AsyncOperations::Stage;

constexpr const char* kHandBackHint =
    "before a stage is filled again, each reader must finish with it and then arrive at the stage's \"empty\" barrier, "
    "and the producer must wait for that phase. Without a pipeline, a block barrier after the reads will do.";

const char* noun_of(const RaceSide& operation) {
  if (operation.owner.queue == Queue::products) return "wgmma";
  return operation.place.site->form == emu::SiteForm::async_store ? "asynchronous store" : "bulk copy";
}

// Null if the operation is another cluster's.
const AsyncOperations* operations_of(const CurrentAccess& access, const RaceSide& side) {
  const BlockState* issuer = state_of(*access.lane).peer_that_made(side.owner);
  return issuer != nullptr ? &issuer->async_operations : nullptr;
}

std::optional<Signal> signal_of(const CurrentAccess& access, const RaceSide& side) {
  const AsyncOperations* operations = side.owner.is_asynchronous() ? operations_of(access, side) : nullptr;
  return operations != nullptr ? operations->signal_of(side.owner) : std::nullopt;
}

// "phase 2 (parity 0) of the mbarrier in shared variable 'full[1]'".
std::string name_of_phase(const CurrentAccess& access, const Signal& signal) {
  const auto address = reinterpret_cast<std::uintptr_t>(signal.barrier);
  const emu::Object& object = emu::object_at(const_cast<emu::Lane&>(*access.lane), signal.barrier);
  return fmt::format("phase {} (parity {}) of the mbarrier in {}{}", signal.phase, signal.phase % 2,
                     name_of_element(object, address, sizeof(std::uint64_t)),
                     whose_shared_memory(access.lane, address));
}

Explanation explain_missing_proxy_fence(const RaceSide& operation) {
  return {fmt::format(
              "the store comes before the {0} starts, but a {0} reaches shared memory through the async proxy, and no "
              "fence.proxy.async lies between the two. No barrier takes its place.",
              noun_of(operation)),
          "add fence.proxy.async after the stores, in each thread that makes them, and before the barrier."};
}

// The previous access is that of an operation which signals an mbarrier.
Explanation explain_missing_phase(const CurrentAccess& access, const RaceSide& current, const RaceSide& previous,
                                  const Signal& signal) {
  const std::string ends = fmt::format("the {} ends with {}, and owns this memory until then. ", noun_of(previous),
                                       name_of_phase(access, signal));
  if (const std::optional<Signal> own = signal_of(access, current); own && own->barrier == signal.barrier) {
    if (own->phase == signal.phase)
      return {ends + "The other one is in the same phase.", "give each copy its own part of the memory."};
    return {
        ends + fmt::format("The one for phase {} starts in a thread that nothing has ordered after that.", own->phase),
        kHandBackHint};
  }
  if (access.lane->block->cluster.block_at(signal.barrier) != access.lane->block) {
    return {ends + "That barrier is another block's, and nothing orders this thread after a wait there.",
            "let that block wait for the phase, and then pass a cluster barrier or signal this block."};
  }
  const auto awaited = state_of(*access.lane).split_barriers.last_phase_awaited(*access.lane, signal.barrier);
  const std::string wait_hint = fmt::format(
      "wait for that phase (mbarrier.try_wait.parity with {}) before this access. A wait with the other parity returns "
      "at once, and a phase ends early if expect_tx leaves out some copy's bytes.",
      signal.phase % 2);
  if (!awaited)
    return {ends + "This thread has waited for no phase there, and a block barrier does not wait for a copy.",
            wait_hint};
  if (*awaited >= signal.phase) {
    return {ends + "This thread has seen that phase end, but with a relaxed wait.",
            "wait with acquire semantics, which is the default, or put a fence after the wait."};
  }
  return {
      ends + fmt::format(
                 "This thread last waited there for phase {}. If that is the data which it wants, the stage has been "
                 "filled again too early. If not, it lacks a wait.",
                 *awaited),
      fmt::format("{}\nOr {}", kHandBackHint, wait_hint)};
}

// The previous access is that of a product, or of a copy in a bulk group.
Explanation explain_missing_group_wait(const RaceSide& current, const RaceSide& previous, Stage stage) {
  const bool is_product = previous.owner.queue == Queue::products;
  const char* prefix = is_product ? "wgmma" : "cp.async.bulk";
  const char* starter = is_product ? "warpgroup" : "thread";
  const std::string owns =
      fmt::format("a {} owns its operands until {}.wait_group covers its group. ", noun_of(previous), prefix);
  const std::string hint = fmt::format(
      "put {0}.commit_group and then {0}.wait_group after it, with a count that leaves only later groups pending. "
      "Only then let others have the memory, through a barrier.",
      prefix);
  switch (stage) {
    case Stage::uncommitted:
      return {owns + fmt::format("Its {} has not committed it to a group, so no wait can cover it.", starter), hint};
    case Stage::committed:
      return {
          owns +
              fmt::format(
                  "Its {} has committed it, but no wait has covered it yet, and neither a commit nor a barrier does.",
                  starter),
          hint};
    case Stage::source_read:
      return {owns + "A wait with .read has covered it, but that only says that the source has been read.",
              "wait without .read before the destination is used."};
    case Stage::awaited: break;
  }
  return {owns + fmt::format("Its {} has waited for it, but nothing orders this {} after that wait.", starter,
                             current.owner.is_asynchronous() ? noun_of(current) : "access"),
          is_product ? kHandBackHint : "pass a barrier after the wait, before other threads use the memory."};
}

// The current access is an operation's, and the previous one a thread's.
Explanation explain_early_start(const CurrentAccess& access, const RaceSide& current, const RaceSide& previous) {
  const std::optional<Signal> signal = signal_of(access, current);
  const std::string why =
      fmt::format("the {}{} starts while nothing orders it after the other thread's {}.", noun_of(current),
                  signal ? " for " + name_of_phase(access, *signal) : "", name_of(previous.type));
  if (current.place.site->form == emu::SiteForm::barrier_signal) {
    return {why + " The barrier may not have been initialised when the bytes arrive.",
            "pass a block barrier after mbarrier.init, or a cluster barrier if other blocks signal it."};
  }
  if (!previous.type.writes()) return {why, kHandBackHint};
  return {why,
          fmt::format("pass a barrier between the stores and the {}{}.", noun_of(current),
                      access.object->space == Space::shared && current.place.site->form != emu::SiteForm::async_store
                          ? ", and put fence.proxy.async before that barrier"
                          : "")};
}

}  // namespace

std::optional<Explanation> explain_async_operation(const CurrentAccess& access, const RaceSide& current,
                                                   const RaceSide& previous) {
  if (!previous.owner.is_asynchronous()) {
    if (!current.owner.is_asynchronous() || previous.type.kind == emu::SiteKind::async_write) return std::nullopt;
    if (access.starts_after(previous.epoch)) return explain_missing_proxy_fence(current);
    if (!access.shares_cluster_with(previous.owner)) return std::nullopt;
    return explain_early_start(access, current, previous);
  }
  const AsyncOperations* operations = operations_of(access, previous);
  if (operations == nullptr) {
    return Explanation{
        fmt::format(
            "the {} is another block's. It owns its operands until a wait there has covered it, and this thread is not "
            "ordered after such a wait.",
            noun_of(previous)),
        "give each block its own part of the memory. Or wait for the copy (without .read, if it writes), and only then "
        "release a flag."};
  }
  if (previous.owner.queue < Queue::first_of_barriers)
    return explain_missing_group_wait(current, previous, operations->stage_of(previous.owner));
  if (const std::optional<Signal> signal = operations->signal_of(previous.owner))
    return explain_missing_phase(access, current, previous, *signal);
  return Explanation{
      fmt::format("the {} owns this memory until its phase ends, and this thread has not waited for that.",
                  noun_of(previous)),
      "wait at its mbarrier before this access."};
}

}  // namespace warpsan::detect
