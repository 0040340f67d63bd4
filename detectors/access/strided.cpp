// The reads of many turns of a loop, checked together. See emu/compiler/runs.h.
#include "detectors/access/entry_points.h"
#include "detectors/shadow/joining.h"

namespace warpsan::detect {
namespace {

bool lies_in_words(const ReadRun& run, const emu::Site& site) {
  const auto limit = static_cast<std::ptrdiff_t>(run.object->fast_size);
  const auto is_inside = [&](std::uintptr_t address) {
    return has_cells(*run.object, reinterpret_cast<const void*>(address), site.size, site.alignment);
  };
  return -limit <= run.step && run.step <= limit && (run.step & (site.alignment - 1)) == 0 && is_inside(run.first) &&
         is_inside(run.first + (run.count - 1) * run.step);
}

enum class Joined : std::uint8_t { not_all, all, all_in_crowds };

template <bool kShared>
Joined join_cells(const ReadRun& run, std::size_t words, const BlockWatch& watch, Stamp self) {
  const emu::Object& object = *run.object;
  Joined result = Joined::all_in_crowds;
  const std::ptrdiff_t cells_per_step = run.step / 4;
  for (std::size_t word = 0; word < words; ++word) {
    Cell* const first = cell_at(object.cells, run.first - object.begin) + word;
    for (std::ptrdiff_t i = 0, end = run.step != 0 ? static_cast<std::ptrdiff_t>(run.count) : 1; i != end; ++i) {
      Cell& cell = first[i * cells_per_step];
      if (crowd_includes(peek(cell), watch, 0, kShared)) [[likely]] {
        continue;
      }
      if (!try_read(cell, watch, self, kShared) &&
          !try_second_read(cell, second_of(object, cell), watch, self, kShared) &&
          !try_join(cell, second_of(object, cell), watch, self, 0, kShared)) {
        return Joined::not_all;
      }
      if (!crowd_includes(peek(cell), watch, 0, kShared)) result = Joined::all;
    }
  }
  return result;
}

}  // namespace

unsigned __warpsan_read_strided(emu::Lane* lane, const emu::Site* site, emu::Object* object, const void* first,
                                std::ptrdiff_t step, unsigned count) {
  BlockWatch& watch = watch_of(*lane);
  const ReadRun run = run_of(watch, *site, *object, first, step, count);
  if (!lies_in_words(run, *site)) return 0;
  const Stamp self = stamp_of(watch, *lane, *site);
  const Joined joined = object->space == Space::shared ? join_cells<true>(run, site->size / 4, watch, self)
                                                       : join_cells<false>(run, site->size / 4, watch, self);
  // In a Thrust call a block has no tick, by which to tell when the crowds may have ended.
  if (joined == Joined::all_in_crowds && watch.now != 0) watch.known_runs.add(run);
  return joined != Joined::not_all ? count : 0;
}

}  // namespace warpsan::detect
