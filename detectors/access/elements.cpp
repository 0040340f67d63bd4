// The accesses that a Thrust call is about to make to consecutive elements of a range, checked ahead in compact lines.
//
// An element's position rises with its address, as a thread does in a coalesced access, so the lines can hold them.
#include "detectors/race/cross_check.h"
#include "detectors/shadow/line_rule.h"
#include "detectors/shadow/shadow.h"
#include "emu/abi/entry_points.h"
#include "emu/core/events/observer.h"
#include "emu/core/instructions/device_calls.h"
#include "emu/support/bits.h"

namespace warpsan::detect {
namespace {

// See shadow/line_rule.h. The call's own accesses that conflict with this one have been held to the contract already.
struct ElementJudge {
  BlockState& state;
  bool writes, starts_written;

  [[nodiscard]] Standing standing_of(const LineAccess& earlier) const {
    if (earlier.epoch < state.watermark) return Standing::past;
    if (state.call_tags.owns(earlier.epoch)) return writes || earlier.writes() ? Standing::past : Standing::unrelated;
    const bool is_other_activity = segment_of(earlier.epoch.tick()).activity != state.activity;
    return is_other_activity ? detect::standing_of(state, earlier.epoch) : Standing::unrelated;
  }
  [[nodiscard]] static Independence independence() { return Independence::none; }
  [[nodiscard]] static bool only_reads_object() { return false; }
  [[nodiscard]] static bool may_be_stale(Epoch /*write*/) { return false; }
  [[nodiscard]] bool accepts(LineBytes undefined, LineBytes never) const {
    return undefined == 0 && (never == 0 || starts_written);
  }
};

// Two accesses whose elements have the same bounds are as many positions apart at every byte, so one byte decides.
bool contract_allows(const CallTags& tags, LineAccesses accesses, const LineAccess& current) {
  return std::ranges::all_of(accesses, [&](const LineAccess& earlier) {
    const LineBytes shared = earlier.bytes & current.bytes;
    if (shared == 0 || !tags.owns(earlier.epoch) || (!earlier.writes() && !current.writes())) return true;
    const unsigned byte = __builtin_ctzg(shared);
    const int stride = current.use.stride();
    return earlier.use.stride() == stride && (earlier.use.bias() - current.use.bias()) % stride == 0 &&
           tags.may_overlap(earlier.epoch_at_byte(byte), current.epoch_at_byte(byte));
  });
}

// For elements whose epochs have one tick, from `first` on.
bool try_record(ElementJudge& judge, Shadow& shadow, ElementAccess how, std::uintptr_t begin, std::size_t count,
                unsigned size, Epoch first) {
  bool is_recorded = true;
  Shadow::for_each_line(begin, count * size, [&](std::uintptr_t line, std::uintptr_t from, std::uintptr_t to) {
    const int bias = static_cast<int>(first.thread() * size) + static_cast<int>(line - begin);
    const LineAccess access{bytes_between(from - line, to - line), first.without_thread(),
                            LineUse(bias, size, judge.writes ? LineAccess::Role::write : LineAccess::Role::read)};
    is_recorded = is_recorded && shadow.try_change_line(line, [&](auto& locked) {
      const LineAccesses accesses = locked.accesses();
      if (!contract_allows(judge.state.call_tags, accesses, access)) return false;
      if (how == ElementAccess::overwrite &&
          !judge.accepts(access.bytes & bytes_with(accesses, LineAccess::Role::undefined_write),
                         access.bytes & ~bytes_with(accesses, LineAccess::Role::write)))
        return false;
      return judge.writes ? write_line(locked, access, judge) : read_line(locked, access, judge);
    });
  });
  return is_recorded;
}

void cross_check_elements(emu::Lane& lane, const emu::Site& site, const emu::Object& object, const std::byte* first,
                          std::size_t count) {
  const Epoch tag = epoch_of(lane);
  for (std::size_t i = 0; i < count; ++i) {
    lane.epoch_bits = tag.plus_threads(i).bits();
    cross_check::after_fast_path(lane, site, object, first + i * site.size, site.size);
  }
  lane.epoch_bits = tag.bits();
}

}  // namespace

// If it fails, what it has recorded stays. That is harmless, since the caller goes on to make the same accesses.
extern "C" bool __warpsan_rt_check_elements(emu::Lane* lane, const emu::Site* /*site*/, const void* first,
                                            std::size_t count, unsigned size, ElementAccess how, const emu::Site* read,
                                            const emu::Site* write) {
  BlockState& state = state_of(*lane);
  if (!state.first_tag || state.operation->probing || !emu::lane_observers.empty()) return false;
  const EpochOwner tag(epoch_of(*lane));
  if (has_bit(state.roles_without_positions, tag.role()) ||
      count > (std::uint64_t{1} << state.position_bits) - tag.position())
    return false;

  const bool writes = how != ElementAccess::read;
  const emu::Object& object = emu::object_at(*lane, first);
  const auto begin = reinterpret_cast<std::uintptr_t>(first);
  const std::size_t offset = begin - object.begin, limit = writes ? object.fast_write_size : object.fast_size;
  if (object.space == Space::shared || offset >= limit || count > (limit - offset) / size || begin % size != 0)
    return false;

  const emu::Site& site = writes ? *write : *read;
  Shadow& shadow = *shadow_of(object);
  ElementJudge judge{state, writes, shadow.counts_as_written(object)};
  const MirrorLock lock;
  for (std::size_t done = 0, run = 0; done < count; done += run) {
    const Epoch epoch = epoch_of(state, *lane, site).plus_threads(done);
    run = std::min<std::size_t>(count - done, epoch_at(epoch.tick() + 1).threads_since(epoch_of(*lane)) - done);
    if (!try_record(judge, shadow, how, begin + done * size, run, size, epoch)) return false;
  }
  if (kIsCheckingBuild) cross_check_elements(*lane, site, object, static_cast<const std::byte*>(first), count);
  return true;
}

}  // namespace warpsan::detect
