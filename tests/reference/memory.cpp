#include "tests/reference/memory.h"

#include <ranges>
#include <span>

namespace reference {
namespace {

// Whether two accesses to one byte race if neither happens before the other.
bool conflict(const Access& one, const Access& other, bool shared) {
  const bool atomic = one.relaxed && other.relaxed && covers(std::min(one.scope, other.scope), one.place, other.place);
  const bool lock_step =
      shared && one.is_volatile && other.is_volatile && one.writes != other.writes && one.warp == other.warp;
  return (one.writes || other.writes) && (!atomic || lock_step);
}

bool in_one_call(const Access& one, const Access& other) {
  return one.tag.call != nullptr && one.tag.call == other.tag.call;
}

bool contract_allows(const Tag& one, const Tag& other) {
  const Overlap overlap = one.call->overlaps[one.role][other.role];
  return one.serial == other.serial || overlap == Overlap::always ||
         (overlap == Overlap::same_position && one.position == other.position);
}

// A known gap in warpsan. A plain write replaces every access that the contract lets it overlap, as if that were
// happens-before. But "may overlap" is not transitive, so two accesses that must not overlap can be joined by a chain
// of writes, each allowed beside the next. Whether their race is then missed depends on the order in which they all
// run.
bool are_joined_by_writes(const Access& one, const Access& other, std::vector<Access> candidates) {
  std::erase_if(candidates,
                [&](const Access& each) { return !each.writes || each.relaxed || !in_one_call(each, one); });
  for (std::vector<Tag> reached = {one.tag}; !reached.empty();) {
    const Tag tag = reached.back();
    reached.pop_back();
    if (contract_allows(tag, other.tag)) return true;
    std::erase_if(candidates, [&](const Access& write) {
      const bool allowed = contract_allows(tag, write.tag);
      if (allowed) reached.push_back(write.tag);
      return allowed;
    });
  }
  return false;
}

// Whether the observer did read the write depends on the schedule, which the trace of a compiled kernel leaves open.
bool may_be_observed(const Access& write, const Access& plain) {
  return write.relaxed && write.writes && plain.after_observer;
}

}  // namespace

void Memory::touch(Thread& thread, Range range, Access current) {
  current.epoch = thread.clock.advance(thread.id);
  current.place = thread.place;
  current.warp = thread.warp;
  current.step = step_;
  current.instruction = instruction_;
  current.tag = thread.tag;
  for (unsigned at = range.offset; at < range.offset + range.size; ++at) {
    Byte& byte = byte_at(range.block, at);
    if (current.writes && !current.relaxed) byte.release_sequence.clear();
    if (!byte.races) check(byte, current, thread);
  }
}

Verdict Memory::finish() {
  for (auto& [address, byte] : bytes_) check_calls(byte);
  for (const Location& location : verdict_.racing) verdict_.undecided.erase(location);
  return std::move(verdict_);
}

Memory::Byte& Memory::byte_at(unsigned block, unsigned offset) {
  Byte& byte = bytes_[std::uint64_t{block} << 32 | offset];
  byte.location = {block != Range::kInGlobalMemory ? step_ : kGlobal, offset};
  return byte;
}

void Memory::add_race(Byte& byte, const Access& one, const Access& other) {
  if (std::exchange(byte.races, true)) return;
  verdict_.racing.insert(byte.location);
  verdict_.racing_instructions.insert({{one.step, one.instruction}, {other.step, other.instruction}});
}

bool Memory::is_ordered(const Byte& byte, const Access& previous, const Access& current, const Thread& thread) const {
  const bool is_store = previous.writes && previous.agent == Agent::thread;
  if (is_store && current.agent == Agent::async_proxy && byte.location.first != kGlobal) {
    return std::ranges::any_of(proxy_fences_, [&](const ProxyFence& fence) {
      return fence.before.includes(previous.epoch) && thread.clock.includes(fence.epoch);
    });
  }
  return thread.clock.includes(previous.epoch) || (!is_store && thread.performed.includes(previous.epoch));
}

void Memory::check(Byte& byte, Access current, const Thread& thread) {
  const auto is_observer = [&](const Access& previous) {
    return previous.observes && thread.clock.includes(previous.epoch);
  };
  current.after_observer = !current.relaxed && std::ranges::any_of(byte.others, is_observer);
  const bool trace_has_run_order = program_[step_].kernel == nullptr;

  const auto compare = [&](const Access& previous) {
    if (current.non_coherent && previous.writes && previous.step == step_) return add_race(byte, previous, current);
    if (in_one_call(previous, current) || is_ordered(byte, previous, current, thread)) return;
    if (!conflict(previous, current, byte.location.first != kGlobal)) return;
    if ((!trace_has_run_order && (may_be_observed(previous, current) || may_be_observed(current, previous))) ||
        may_be_source_for_a_barrier(previous) || previous.is_overtaken) {
      verdict_.undecided.insert(byte.location);
    } else {
      add_race(byte, previous, current);
    }
  };

  // A relaxed write also happens before the plain accesses that come after a relaxed read of it, or of a later value.
  bool observed = false;
  for (const Access& previous : std::views::reverse(byte.others)) {
    if (!(trace_has_run_order && observed && may_be_observed(previous, current))) compare(previous);
    observed |= is_observer(previous);
  }
  if (current.writes) std::ranges::for_each(byte.plain_reads, compare);

  // In clusters, order is not transitive: a wait covers an operation but not what its thread did before, and what has
  // been performed is not passed on through atomics. Yet an access that is before another, which is before a third, has
  // ended by the third. So warpsan may let the second stand for the first, which is then *overtaken*, or it may not.
  const bool in_clusters = program_[step_].cluster != 0;
  std::vector<Access>& alike = current.writes || current.relaxed ? byte.others : byte.plain_reads;
  for (Access& previous : in_clusters ? std::span(alike) : std::span<Access>()) {
    previous.is_overtaken |= previous.relaxed == current.relaxed && is_ordered(byte, previous, current, thread) &&
                             (current.agent != Agent::thread || !thread.clock.includes(previous.epoch));
  }
  // A plain write always stands for what came before it, as far as this byte goes.
  if (current.writes && !current.relaxed && (in_clusters || current.agent != Agent::thread))
    byte.others = byte.plain_reads = {};
  alike.push_back(current);
}

// A known gap in warpsan. It looks at the source of a copy that a barrier ends only up to the first wait.
bool Memory::may_be_source_for_a_barrier(const Access& read) const {
  return read.agent == Agent::async_copy && !read.writes && read.step == step_ &&
         std::ranges::count(program_[step_].code, Op::split_add_copies, &Instruction::op) != 0;
}

// Within a Thrust call order plays no part, and the contract alone says which accesses may share a byte.
void Memory::check_calls(Byte& byte) {
  for (const Access& write : byte.others) {
    if (write.tag.call == nullptr || !write.writes) continue;
    const auto compare = [&](const Access& other) {
      if (byte.races || !in_one_call(write, other) || !conflict(write, other, false)) return;
      if (contract_allows(write.tag, other.tag)) return;
      if (may_pass_for_one_tag(write, other) || are_joined_by_writes(write, other, byte.others)) {
        verdict_.undecided.insert(byte.location);
      } else {
        add_race(byte, write, other);
      }
    };
    std::ranges::for_each(byte.others, compare);
    std::ranges::for_each(byte.plain_reads, compare);
  }
}

// Another known gap. warpsan tells the tags of a role without positions apart by numbering them within each block,
// modulo 1024 or more. Two tags that get the same number pass for one, which never conflicts with itself.
bool Memory::may_pass_for_one_tag(const Access& one, const Access& other) const {
  return one.tag.role == other.tag.role && one.tag.call->has_no_positions(one.tag.role) &&
         (one.place.block != other.place.block || program_[one.step].events.size() > 1024);
}

}  // namespace reference
