// The shadow memory of one object, or of one block's shared memory.
//
// Global memory starts out with a Line for each 128 bytes, and gets cells where that is not enough; see line.h. So does
// shared memory behind a filter; see shared_filter.h. Where asynchronous operations use shared memory, it starts out
// with tile_cells.h.
//
// There is a cell for each word. A word that is accessed in part is split into halves, and those into bytes, each with
// cells in a plane of their own, so that a cell always stands for bytes with one history. Planes cost nothing until
// they are touched.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <vector>

#include "detectors/shadow/cell.h"
#include "detectors/shadow/deferred_reads.h"
#include "detectors/shadow/history.h"
#include "detectors/shadow/line.h"
#include "detectors/shadow/mirror.h"
#include "detectors/shadow/tile_cells.h"
#include "detectors/shadow/tile_read_logs.h"
#include "emu/support/spin_lock.h"

namespace warpsan::detect {

class Shadow {
 public:
  // A locked cell, and the bytes that it stands for.
  struct Slot : LockedCell {
    std::uintptr_t address;
    unsigned size;

    // Null unless it has spilled.
    [[nodiscard]] History* history() const { return readers.is(CellState::spilled) ? write.history() : nullptr; }
    // Calls visit(Epoch, AccessClass) on each access that the slot remembers, whether or not it has spilled.
    template <class Visit>
    void for_each_access(Visit visit) const {
      History local = history() == nullptr ? History(*this) : History();
      for (const History::Group& group : (history() != nullptr ? *history() : local).groups()) {
        for (const Epoch epoch : group.epochs) visit(epoch, group.type);
      }
    }
  };

  Shadow(std::uintptr_t begin, std::size_t bytes, Space space);
  ~Shadow();
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;

  [[nodiscard]] bool covers(std::uintptr_t begin, std::size_t bytes) const { return begin == base_ && bytes <= bytes_; }
  // Makes this the object's shadow.
  void attach(emu::Object& object);
  void set_filtered(std::vector<const emu::Object*> variables) { filtered_ = std::move(variables); }
  // To reuse the shadow: first clear each object, then forget the histories.
  void clear(const emu::Object& object);
  void forget_histories();
  // Returns whole pages of the object to their first state. Nothing may be accessing them.
  void forget_pages(std::uintptr_t address, std::size_t bytes);
  void expect_dense_use(std::uintptr_t address, std::size_t bytes);

  // Calls visit(Slot&) on each cell of the range, under its lock. With `exact`, cells are split until they lie wholly
  // inside the range; otherwise they may stick out.
  template <class Visit>
  void for_each_slot(std::uintptr_t address, std::size_t bytes, bool exact, Visit visit) {
    const std::uintptr_t end = address + bytes;
    if (!filtered_.empty()) hand_over_from_filters(address, end);
    if (tiles != nullptr) tiles->hand_over(address, end);
    for (std::uintptr_t word = address & ~std::uintptr_t{3}; word < end; word += 4)
      descend<0>(word, address, end, exact, visit);
  }

  // Calls change(History&) on the slot's history in general form, and stores the result as compactly as it can.
  // `current` is the access that is being made, if there is one.
  template <class Change>
  void update(Slot& slot, CurrentAccess* current, const Change& change) {
    if (current != nullptr) current->cell_size = slot.size;
    if (History* spilled = slot.history()) {
      change(*spilled);
      if (spilled->store(current, slot)) give_back(spilled);
      return;
    }
    History history(slot);
    change(history);
    if (!history.store(current, slot)) spill(slot, std::move(history));
  }

  // These take the address of a line, and return false if it is expanded. The first calls visit(LineAccesses). The
  // second calls change(LockedLine&), and returns what that does.
  template <class Visit>
  [[gnu::always_inline]] bool try_peek_line(std::uintptr_t address, Visit visit) {
    const Line& line = line_at(address);
    return line.try_peek(LongLineOf{*this, line}, visit);
  }
  template <class Change>
  [[gnu::always_inline]] bool try_change_line(std::uintptr_t address, Change change) {
    Line& line = line_at(address);
    if (line.is_expanded()) return false;
    LockedLine locked(line, LongLineOf{*this, line});
    return !locked.is_expanded() && change(locked);
  }
  // Calls visit(line's address, the bytes of the range in it) for each line of a range in global memory.
  template <class Visit>
  static void for_each_line(std::uintptr_t address, std::size_t bytes, Visit visit) {
    const std::uintptr_t end = address + bytes;
    for (std::uintptr_t line = address / kLineBytes * kLineBytes; line < end && bytes != 0; line += kLineBytes)
      visit(line, std::max(line, address), std::min(line + kLineBytes, end));
  }
  [[nodiscard]] bool has_lines() const { return lines_ != nullptr; }
  Line& line_at(std::uintptr_t address) { return lines_[address / kLineBytes - base_ / kLineBytes]; }
  void expand_line(std::uintptr_t address);
  // The write has just been recorded in all the line's cells.
  void compact_line(std::uintptr_t start, const LineAccess& write);

  // For a change that is no access, and that the checking build's mirror must follow. It calls change(History&).
  template <class Change>
  void change_mirror(std::uintptr_t address, std::size_t bytes, Change change) {
    if constexpr (kIsCheckingBuild) {
      const MirrorLock lock;
      mirror.for_each_span(address, bytes,
                           [&](auto /*address*/, auto /*size*/, Mirror::Span& span) { change(span.history); });
    }
  }

  // Whether bytes that no access has written are defined all the same.
  [[nodiscard]] bool counts_as_written(const emu::Object& object) const {
    return starts_written || (written_unseen && (object.space == Space::managed || object.space == Space::pinned));
  }

  Cell& word_at(std::uintptr_t address) { return cells(0)[(address - base_) / 4]; }
  Epoch& second_at(std::uintptr_t address) { return seconds(0)[(address - base_) / 4]; }

  // The cell and second reader of an aligned byte or half, if its word is already split that far. Otherwise nulls.
  [[nodiscard, gnu::always_inline]] std::pair<Cell*, Epoch*> part_at(std::uintptr_t address, std::size_t size) const {
    const std::size_t offset = address - base_;
    if (!cells(0)[offset / 4].peek().is(CellState::split)) return {};
    if (size == 2) return {cells(1) + offset / 2, seconds(1) + offset / 2};
    if (!cells(1)[offset / 2].peek().is(CellState::split)) return {};
    return {cells(2) + offset, seconds(2) + offset};
  }

  // The same, after splitting as needed.
  std::pair<Cell*, Epoch*> split_to(std::uintptr_t address, std::size_t size);

  std::array<bool, 6> has_poison{};  // by Poison; see memory/poison.h
  bool starts_written = false;
  std::atomic<bool> written_unseen = false;     // code that warpsan did not compile may have written it
  std::atomic<std::size_t> defined_prefix = 0;  // so many of the object's first bytes are known to be defined
  DeferredReads deferred_reads;
  TileReadLogs tile_reads;
  std::unique_ptr<TileCells> tiles;  // for shared memory, in a kernel with asynchronous operations
  Mirror mirror;                     // empty in an ordinary build

 private:
  static constexpr unsigned kLevels = 3;

  struct LongLineOf {
    Shadow& shadow;
    const Line& line;
    LongLine& operator()() const { return shadow.long_line_of(line); }
  };

  [[nodiscard]] std::size_t cell_count(unsigned level) const { return bytes_ / 4 << level; }
  [[nodiscard]] Cell* cells(unsigned level) const { return planes_[level].load(std::memory_order_acquire); }
  [[nodiscard]] Epoch* seconds(unsigned level) const {
    return reinterpret_cast<Epoch*>(cells(level) + cell_count(level));
  }
  [[nodiscard]] std::size_t line_count() const { return (base_ + bytes_ - 1) / kLineBytes - base_ / kLineBytes + 1; }
  [[nodiscard]] void* allocate_plane(std::size_t bytes) const;
  void add_plane(unsigned level);
  LongLine& long_line_of(const Line& line);
  template <unsigned Level>
  void make_cells(LineAccesses line, std::uintptr_t address);
  void hand_over_from_filters(std::uintptr_t begin, std::uintptr_t end);
  void split(unsigned level, const Slot& slot);
  void spill(LockedCell& cell, History history);
  void give_back(History* history);

  template <unsigned Level, class Visit>
  void descend(std::uintptr_t address, std::uintptr_t begin, std::uintptr_t end, bool exact, Visit& visit) {
    constexpr unsigned kSize = 4 >> Level;
    const std::size_t index = (address - base_) / kSize;
    Cell& cell = cells(Level)[index];
    if (!cell.peek().is(CellState::split)) {
      Slot slot{{cell.write, cell.try_lock(one_worker_), seconds(Level)[index]}, address, kSize};
      for (unsigned attempts = 0; slot.readers.is(CellState::locked); slot.readers = cell.try_lock(one_worker_)) {
        if (cell.is_in_line()) {
          expand_line(address);
        } else {
          relax(attempts);
        }
      }
      const bool is_whole = !slot.readers.is(CellState::split);
      if (is_whole && (!exact || (begin <= address && address + kSize <= end))) {
        visit(slot);
        cell.unlock(slot.readers, one_worker_);
        return;
      }
      if (is_whole) split(Level, slot);
      cell.unlock(Readers(CellState::split), one_worker_);
    }
    if constexpr (Level + 1 < kLevels) {
      const std::uintptr_t middle = address + kSize / 2;
      if (begin < middle) descend<Level + 1>(address, begin, end, exact, visit);
      if (middle < end) descend<Level + 1>(middle, begin, end, exact, visit);
    }
  }

  const std::uintptr_t base_;
  const std::size_t bytes_;
  const bool one_worker_;
  Line* lines_ = nullptr;  // not for shared memory
  std::atomic<LongLine*> long_lines_ = nullptr;
  std::vector<const emu::Object*> filtered_;  // the shared variables that have filters
  std::array<std::atomic<Cell*>, kLevels> planes_{};
  SpinLock lock_;
  std::unique_ptr<std::deque<History>> histories_;
  std::vector<History*> spare_histories_;
};

// Lets the inlined checks handle the object's first `bytes`.
inline void set_fast_size(emu::Object& object, std::size_t bytes) {
  object.fast_size = object.begin % 4 == 0 ? bytes & ~std::size_t{3} : 0;
  object.fast_write_size = object.space == Space::constant ? 0 : object.fast_size;
}

inline Shadow* shadow_of(const emu::Object& object) { return static_cast<Shadow*>(object.shadow); }

}  // namespace warpsan::detect
