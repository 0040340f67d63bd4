// The members of FilteredVariable that give a chunk to word cells. shared_filter.h says when.
#include <algorithm>
#include <bit>
#include <ranges>

#include "detectors/shadow/shadow.h"
#include "detectors/shadow/shared_filter.h"
#include "emu/support/bits.h"

namespace warpsan::detect {

void FilteredVariable::hand_over(Chunks chunks) {
  if (object_.size == 0) return;
  filter_.keep_time(*filter_.state_);
  chunks &= chunks_between(0, object_.size) & ~handed_over_;
  if ((chunks & postponed_in_) != 0) apply_postponed();
  handed_over_ |= chunks;
  note_use(chunks, Use::write);
  for (Chunks left = chunks; left != 0; left &= left - 1) {
    const std::size_t begin = std::size_t{1} * std::countr_zero(left) << chunk_shift_;
    fill_cells(begin, std::min(object_.size, begin + (1U << chunk_shift_)));
  }
  if (chunks == 0) return;
  for (const Logged& entry : log_) replay(entry, chunks);
  filter_.for_each_copy_into(*this, [&](const WarpCopy& copy) {
    if ((copy.chunks & chunks) != 0)
      replay({copy.epoch, copy.writing, copy.pattern, copy.first, copy.active, copy.size}, chunks);
  });
}

// All that earlier intervals have left is which bytes are defined.
void FilteredVariable::fill_cells(std::size_t begin, std::size_t end) {
  Shadow& shadow = *shadow_of(object_);
  const auto is_defined = [&](std::size_t offset) {
    return usages_[offset >> granule_shift_].time() >= filter_.block_start_;
  };
  for (std::size_t word = begin; word < end; word += 4) {
    const unsigned defined_bytes = std::ranges::count_if(std::views::iota(word, word + 4), is_defined);
    shadow.word_at(object_.begin + word) = {defined_bytes == 4 ? LastWrite(kInitialWrite) : LastWrite::never(),
                                            Readers()};
    for (std::size_t offset = word; defined_bytes % 4 != 0 && offset < word + 4; offset += 1U << granule_shift_) {
      if (!is_defined(offset)) continue;
      shadow.for_each_slot(object_.begin + offset, 1U << granule_shift_, true,
                           [](Shadow::Slot& slot) { slot.write = LastWrite(kInitialWrite); });
    }
  }
}

void FilteredVariable::replay(const Logged& entry, Chunks chunks) {
  Shadow& shadow = *shadow_of(object_);
  const emu::Site& site = *entry.site;
  // In shared memory, block scope is as good as any wider one.
  const AccessClass type{site.kind, site.kind == emu::SiteKind::atomic_write ? Scope::device : site.scope};
  for (const unsigned lane_id : SetBits(entry.active)) {
    const std::size_t end = offset_of(entry, lane_id) + entry.size;
    for (std::size_t begin = offset_of(entry, lane_id), next = 0; begin < end; begin = next) {
      next = std::min(end, ((begin >> chunk_shift_) + 1) << chunk_shift_);
      if ((chunks & chunks_between(begin, next)) == 0) continue;
      shadow.for_each_slot(object_.begin + begin, next - begin, true, [&](Shadow::Slot& slot) {
        shadow.update(slot, nullptr, [&](History& history) {
          if (observes_earlier_updates(site)) history.forget(type);
          history.add_unchecked(entry.epoch.plus_threads(lane_id), type);
        });
      });
    }
  }
}

}  // namespace warpsan::detect
