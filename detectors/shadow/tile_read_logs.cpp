#include "detectors/shadow/tile_read_logs.h"

#include <algorithm>
#include <mutex>

#include "detectors/shadow/line_rule.h"
#include "detectors/shadow/shadow.h"

namespace warpsan::detect {
namespace {

// See line_rule.h. It lets an asynchronous read by the same launch stand for the current one, and nothing else.
struct FirstReaderJudge {
  const CurrentAccess& read;
  bool counts_as_written;

  [[nodiscard]] Standing standing_of(const LineAccess& earlier) const {
    if (earlier.writes())
      return read.order_of(earlier.epoch) == OrderedFor::activity ? Standing::past : Standing::unrelated;
    if (earlier.epoch < epoch_at(read.activity->first_tick)) return Standing::unrelated;
    const Segment& segment = segment_of(earlier.epoch.tick());
    const bool is_first_reader = segment.activity == read.activity && segment.queue != Queue::none &&
                                 segment.first >= state_of(*read.lane).operation->segment->first;
    return is_first_reader ? Standing::other_block : Standing::unrelated;
  }
  [[nodiscard]] static bool only_reads_object() { return true; }
  [[nodiscard]] static bool may_be_stale(Epoch /*write*/) { return false; }
  [[nodiscard]] bool accepts(LineBytes undefined, LineBytes never) const {
    return undefined == 0 && (never == 0 || counts_as_written);
  }
};

}  // namespace

bool TileReadLogs::can_stand_for(const CurrentAccess& read, std::uintptr_t address, std::size_t bytes) {
  Shadow& shadow = *shadow_of(*read.object);
  FirstReaderJudge judge{read, shadow.counts_as_written(*read.object)};
  bool can = true;
  Shadow::for_each_line(address, bytes, [&](std::uintptr_t line, std::uintptr_t from, std::uintptr_t to) {
    const LineAccess access =
        LineAccess::by_thread(bytes_between(from - line, to - line), read.epoch, LineAccess::Role::read);
    std::optional<LineBytes> unrepresented;
    can =
        can &&
        shadow.try_peek_line(line, [&](LineAccesses earlier) { unrepresented = check_read(earlier, access, judge); }) &&
        unrepresented && *unrepresented == 0;
  });
  return can;
}

void TileReadLogs::add(const CurrentAccess& read, std::span<const Rows> rows) {
  const std::scoped_lock guard(lock_);
  auto log = std::ranges::find_if(logs_, [&](const Log& each) { return each.is_of(*read.activity); });
  if (log == logs_.end()) {
    // From here on, the first readers of the launches before this one stand for their others.
    std::erase_if(logs_, [&](const Log& each) { return each.is_before(read); });
    log = logs_.insert(logs_.end(), {read.activity->timeline, read.activity->sequence});
  }
  log->rows.insert(log->rows.end(), rows.begin(), rows.end());
  has_logs_ = true;
}

// A write may race with the logged reads. A thread's read may come after a first reader, and take its place.
void TileReadLogs::record_those_that_concern(const CurrentAccess& access) {
  const std::scoped_lock guard(lock_);
  Shadow& shadow = *shadow_of(*access.object);
  std::erase_if(logs_, [&](const Log& log) {
    const bool is_by_own_thread = log.is_of(*access.activity) && !access.is_asynchronous();
    if (log.is_before(access) || (!access.type.writes() && !is_by_own_thread)) return false;
    for (const Rows& rows : log.rows) {
      for (std::uint32_t row = 0; row < rows.count; ++row) {
        shadow.for_each_slot(rows.first + row * rows.step, rows.bytes, true, [&](Shadow::Slot& slot) {
          shadow.update(slot, nullptr,
                        [&](History& history) { history.add_unchecked(rows.epoch, {emu::SiteKind::read}); });
        });
      }
    }
    return true;
  });
  has_logs_ = !logs_.empty();
}

}  // namespace warpsan::detect
