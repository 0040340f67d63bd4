#include "detectors/shadow/shadow.h"

#include <cstdlib>
#include <cstring>
#include <mutex>

#include "detectors/shadow/shared_filter.h"
#include "emu/core/events/hooks.h"
#include "emu/core/memory/pages.h"
#include "emu/support/assertion.h"

namespace warpsan::detect {
namespace {

constexpr std::size_t kBytesPerCell = sizeof(Cell) + sizeof(Epoch);
// Smaller planes come from the heap, since a mapping costs a system call and a page.
constexpr std::size_t kMappedPlaneBytes = std::size_t{64} << 10;
// Larger objects may be sparse, and get huge pages only where a copy or fill covers them.
constexpr std::size_t kDenseObjectBytes = std::size_t{128} << 20;

void free_plane(void* plane, std::size_t bytes) {
  if (bytes < kMappedPlaneBytes) {
    std::free(plane);
  } else if (plane != nullptr) {
    emu::release_pages(plane, bytes);
  }
}

}  // namespace

SpinLock& MirrorLock::shared_lock() {
  static constinit SpinLock lock;
  return lock;
}

Shadow::Shadow(std::uintptr_t begin, std::size_t bytes, Space space)
    : base_(begin & ~std::uintptr_t{3}),
      bytes_(emu::round_up(begin - base_ + bytes + 1, 4)),
      one_worker_(space == Space::shared) {
  add_plane(0);
  if (space != Space::shared) lines_ = static_cast<Line*>(allocate_plane(line_count() * sizeof(Line)));
}

Shadow::~Shadow() {
  for (unsigned level = 0; level < kLevels; ++level) free_plane(cells(level), cell_count(level) * kBytesPerCell);
  free_plane(lines_, line_count() * sizeof(Line));
  free_plane(long_lines_, line_count() * sizeof(LongLine));
}

// It is all zeros.
void* Shadow::allocate_plane(std::size_t bytes) const {
  const std::size_t rounded = emu::round_up(bytes, alignof(Line));
  void* plane = bytes < kMappedPlaneBytes ? std::aligned_alloc(alignof(Line), rounded) : emu::reserve_pages(bytes);
  if (plane == nullptr) emu::hooks::on_limit("there is no memory left for shadow memory");
  if (bytes < kMappedPlaneBytes) std::memset(plane, 0, rounded);
  if (bytes_ <= kDenseObjectBytes + 4) emu::prefer_huge_pages(plane, bytes);
  return plane;
}

void Shadow::add_plane(unsigned level) {
  const std::scoped_lock guard(lock_);
  if (cells(level) == nullptr) planes_[level] = static_cast<Cell*>(allocate_plane(cell_count(level) * kBytesPerCell));
}

void Shadow::expect_dense_use(std::uintptr_t address, std::size_t bytes) {
  if (bytes_ <= kDenseObjectBytes + 4) return;
  emu::prefer_huge_pages(&line_at(address), bytes / kLineBytes * sizeof(Line));
  emu::prefer_huge_pages(&word_at(address), bytes / 4 * sizeof(Cell));
}

void Shadow::hand_over_from_filters(std::uintptr_t begin, std::uintptr_t end) {
  for (const emu::Object* variable : filtered_) {
    const std::uintptr_t from = std::max(begin, variable->begin), to = std::min(end, variable->begin + variable->size);
    if (from < to) filter_of(*variable)->hand_over(from - variable->begin, to - from);
  }
}

void Shadow::attach(emu::Object& object) {
  WARPSAN_CHECK(object.begin >= base_ && object.begin + object.size <= base_ + bytes_);
  object.shadow = this;
  object.cells = &word_at(object.begin);
  object.second_cells = seconds(0) + (object.begin - base_) / 4;
  set_fast_size(object, object.size);
}

// The other planes are written when a word is split.
void Shadow::clear(const emu::Object& object) {
  std::memset(object.cells, 0, emu::round_up(object.size, 4) / 4 * sizeof(Cell));
}

void Shadow::forget_pages(std::uintptr_t address, std::size_t bytes) {
  WARPSAN_CHECK(line_count() * sizeof(Line) >= kMappedPlaneBytes &&
                ((address - base_) | bytes) % (2 * emu::kPageBytes) == 0);
  emu::reset_pages(&word_at(address), bytes / 4 * sizeof(Cell));
  emu::reset_pages(&line_at(address), bytes / kLineBytes * sizeof(Line));
  defined_prefix = 0;
  change_mirror(address, bytes, [](History& history) { history = {}; });
}

void Shadow::forget_histories() {
  if constexpr (kIsCheckingBuild) mirror.clear();
  if (histories_ == nullptr || spare_histories_.size() == histories_->size()) return;
  spare_histories_.clear();
  for (History& history : *histories_) spare_histories_.push_back(&history);
}

void Shadow::split(unsigned level, const Slot& slot) {
  WARPSAN_CHECK(level + 1 < kLevels);
  if (cells(level + 1) == nullptr) add_plane(level + 1);
  const std::size_t first = 2 * ((slot.address - base_) / slot.size);
  Cell* halves = cells(level + 1) + first;
  halves[0] = halves[1] = {slot.write, slot.readers};
  if (const History* history = slot.history()) {
    LockedCell upper{halves[1].write, slot.readers, slot.second};
    spill(upper, *history);
  } else if (slot.readers.has_second()) {
    std::fill_n(seconds(level + 1) + first, 2, slot.second);
  }
}

std::pair<Cell*, Epoch*> Shadow::split_to(std::uintptr_t address, std::size_t size) {
  for_each_slot(address, size, true, [](const Slot& /*slot*/) {});
  // Not part_at(): it would find nothing while another worker has the word's cell locked.
  const unsigned level = size == 2 ? 1 : 2;
  const std::size_t index = (address - base_) / size;
  return {cells(level) + index, seconds(level) + index};
}

void Shadow::spill(LockedCell& cell, History history) {
  History* home = nullptr;
  {
    const std::scoped_lock guard(lock_);
    if (spare_histories_.empty()) {
      if (histories_ == nullptr) histories_ = std::make_unique<std::deque<History>>();
      home = &histories_->emplace_back();
    } else {
      home = spare_histories_.back();
      spare_histories_.pop_back();
    }
  }
  *home = std::move(history);
  cell.write = LastWrite(home);
  cell.readers = Readers(CellState::spilled);
}

void Shadow::give_back(History* history) {
  history->clear();
  const std::scoped_lock guard(lock_);
  spare_histories_.push_back(history);
}

}  // namespace warpsan::detect
