// The reads that one instruction makes in many iterations of a loop, checked together ahead of the loop.
#include "detectors/access/cells.h"
#include "detectors/shadow/quick_judge.h"

namespace warpsan::detect {
namespace {

bool lies_in_words(const StridedRead& read, const emu::Site& site) {
  const auto limit = static_cast<std::ptrdiff_t>(read.object->fast_size);
  const auto is_inside = [&](std::uintptr_t address) {
    return has_cells(*read.object, reinterpret_cast<const void*>(address), site.size, site.alignment);
  };
  return -limit <= read.step && read.step <= limit && (read.step & (site.alignment - 1)) == 0 &&
         is_inside(read.first) && is_inside(read.first + (read.count - 1) * read.step);
}

enum class Joined : std::uint8_t { not_all, all, all_read_shared };

template <bool kShared, bool kNonCoherent = false>
Joined join_cells(const StridedRead& read, const emu::Site& site, BlockState& state, Epoch self) {
  const emu::Object& object = *read.object;
  Joined result = Joined::all_read_shared;
  const std::ptrdiff_t cells_per_step = read.step / 4;
  for (std::size_t word = 0; word < site.size / 4; ++word) {
    Cell* const first = cell_at(object.cells, read.first - object.begin) + word;
    for (std::ptrdiff_t i = 0, end = read.step != 0 ? static_cast<std::ptrdiff_t>(read.count) : 1; i != end; ++i) {
      Cell& cell = first[i * cells_per_step];
      if (kNonCoherent && may_be_stale(cell, state, site)) return Joined::not_all;
      if (reader_set_includes(cell.peek(), state, CellAccess::read, kShared)) [[likely]] {
        continue;
      }
      if (!try_read(cell, state, self, kShared) &&
          !try_quickly(cell, second_of(object, cell), CellAccess::read, state, self, kShared)) {
        return Joined::not_all;
      }
      if (!reader_set_includes(cell.peek(), state, CellAccess::read, kShared)) result = Joined::all;
    }
  }
  return result;
}

}  // namespace

extern "C" unsigned __warpsan_read_strided(emu::Lane* lane, const emu::Site* site, emu::Object* object,
                                           const void* first, std::ptrdiff_t step, unsigned count) {
  BlockState& state = state_of(*lane);
  const StridedRead read = strided_read_of(state, *site, *object, first, step, count);
  if (!lies_in_words(read, *site)) return 0;
  if (state.left_out) {
    if (!state.is_in_call()) state.strided_reads.add(read);
    return count;
  }
  const Epoch self = epoch_of(state, *lane, *site);
  const MirrorLock lock;
  const Joined joined = object->space == Space::shared     ? join_cells<true>(read, *site, state, self)
                        : emu::is_non_coherent(site->form) ? join_cells<false, true>(read, *site, state, self)
                                                           : join_cells<false>(read, *site, state, self);
  if (joined != Joined::not_all) cross_check_strided(*lane, *site, read);
  // In a Thrust call a block has no tick, by which to tell when a cached read goes stale.
  if (joined == Joined::all_read_shared && !state.is_in_call()) state.strided_reads.add(read);
  return joined != Joined::not_all ? count : 0;
}

}  // namespace warpsan::detect
