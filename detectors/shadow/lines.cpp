// The members of Shadow that turn a line into word cells, and back. line.h says why.
#include <algorithm>
#include <mutex>

#include "detectors/shadow/shadow.h"

namespace warpsan::detect {
namespace {

// Whether the bytes all have the same accesses, by the same threads.
bool have_one_history(LineAccesses line, unsigned offset, unsigned size) {
  const LineBytes bytes = bytes_between(offset, offset + size);
  return std::ranges::all_of(line, [&](const LineAccess& access) {
    const LineBytes covered = access.bytes & bytes;
    return covered == 0 ||
           (covered == bytes && access.epoch_at_byte(offset) == access.epoch_at_byte(offset + size - 1));
  });
}

History history_of_byte(LineAccesses line, unsigned offset) {
  History history;
  for (const bool writes : {true, false}) {
    for (const LineAccess& access : line) {
      if (access.writes() != writes || !has_byte(access.bytes, offset)) continue;
      history.add_unchecked(access.epoch_at_byte(offset), {writes ? emu::SiteKind::write : emu::SiteKind::read});
      if (access.role() == LineAccess::Role::undefined_write) history.written = false;
    }
  }
  return history;
}

// Bit 4i, for each word i.
constexpr LineBytes kFirstBytesOfWords = kWholeLine / 15;

// The usual list: its accesses are of whole words, and no word has more than one plain read.
bool is_plain(LineAccesses line) {
  LineBytes read = 0;
  return std::ranges::all_of(line, [&](const LineAccess& access) {
    if (access.bytes != (access.bytes & kFirstBytesOfWords) * 15 || access.use.stride() % 4 != 0 ||
        access.use.bias() % 4 != 0)
      return false;
    return access.role() == LineAccess::Role::write ||
           (access.role() == LineAccess::Role::read && (std::exchange(read, read | access.bytes) & access.bytes) == 0);
  });
}

// For such a list.
std::array<Cell, kLineBytes / 4> plain_cells_of(LineAccesses line) {
  std::array<Cell, kLineBytes / 4> cells;
  cells.fill({LastWrite::never(), Readers()});
  for (const LineAccess& access : line) {
    // Dividing takes longer than all the rest, and a copy has only one thread.
    const bool is_one_thread = access.use.stride() == kLineBytes && access.use.bias() % kLineBytes == 0;
    const Epoch first = is_one_thread ? access.epoch_at_byte(0) : Epoch();
    for (LineBytes words = access.bytes & kFirstBytesOfWords; words != 0; words &= words - 1) {
      const unsigned offset = __builtin_ctzg(words);
      const Epoch epoch = is_one_thread ? first : access.epoch_at_byte(offset);
      if (access.writes()) {
        cells[offset / 4].write = LastWrite(epoch);
      } else {
        cells[offset / 4].readers = Readers(CellState::one_read, epoch);
      }
    }
  }
  return cells;
}

// The write comes last, since it is what tells other workers that the cell is there.
void publish(Cell& cell, LastWrite write, Readers readers) {
  std::atomic_ref(cell.readers).store(readers, std::memory_order_relaxed);
  std::atomic_ref(cell.write).store(write, std::memory_order_release);
}

}  // namespace

template <unsigned Level>
void Shadow::make_cells(LineAccesses line, std::uintptr_t address) {
  constexpr unsigned kSize = 4 >> Level;
  const std::size_t index = (address - base_) / kSize;
  if (Level != 0 && cells(Level) == nullptr) add_plane(Level);
  LastWrite write = LastWrite::never();
  LockedCell made{write, Readers(CellState::split), seconds(Level)[index]};
  if (have_one_history(line, address % kLineBytes, kSize)) {
    History history = history_of_byte(line, address % kLineBytes);
    if (!history.store(nullptr, made)) spill(made, std::move(history));
  } else if constexpr (Level + 1 < kLevels) {
    make_cells<Level + 1>(line, address);
    make_cells<Level + 1>(line, address + kSize / 2);
  }
  publish(cells(Level)[index], made.write, made.readers);
}

void Shadow::expand_line(std::uintptr_t address) {
  const std::uintptr_t start = address / kLineBytes * kLineBytes;
  const std::uintptr_t begin = std::max(start, base_), end = std::min(start + kLineBytes, base_ + bytes_);
  try_change_line(start, [&](auto& line) {
    if (is_plain(line.accesses())) {
      const auto made = plain_cells_of(line.accesses());
      for (std::uintptr_t word = begin; word < end; word += 4)
        publish(word_at(word), made[(word - start) / 4].write, made[(word - start) / 4].readers);
    } else {
      for (std::uintptr_t word = begin; word < end; word += 4) make_cells<0>(line.accesses(), word);
    }
    line.set_expanded(true);
    return true;
  });
}

void Shadow::compact_line(std::uintptr_t start, const LineAccess& write) {
  WARPSAN_DCHECK(write.bytes == kWholeLine && write.role() == LineAccess::Role::write);
  LockedLine line(line_at(start), LongLineOf{*this, line_at(start)});
  if (!line.is_expanded()) return;

  // A cell holds something else if it has been split, or if another worker is racing with the write.
  const std::span words(&word_at(start), kLineBytes / 4);
  unsigned locked = 0;
  for (; locked < words.size(); ++locked) {
    const Readers readers = words[locked].try_lock(false);
    if (readers.is(CellState::unread) && words[locked].write == LastWrite(write.epoch_at_byte(4 * locked))) continue;
    if (!readers.is(CellState::locked)) words[locked].unlock(readers);
    break;
  }
  if (locked == words.size()) {
    for (Cell& cell : words) std::atomic_ref(cell.write).store(LastWrite(), std::memory_order_relaxed);
    line.set_expanded(false);
    WARPSAN_CHECK(line.add(write));
  }
  for (Cell& cell : words.first(locked)) cell.unlock(Readers());
}

LongLine& Shadow::long_line_of(const Line& line) {
  if (long_lines_.load(std::memory_order_acquire) == nullptr) [[unlikely]] {
    const std::scoped_lock guard(lock_);
    if (long_lines_ == nullptr) long_lines_ = static_cast<LongLine*>(allocate_plane(line_count() * sizeof(LongLine)));
  }
  return long_lines_.load(std::memory_order_relaxed)[&line - lines_];
}

}  // namespace warpsan::detect
