#include "detectors/shadow/stored_ticks.h"

#include <array>
#include <optional>

#include "detectors/shadow/page_sharing.h"
#include "detectors/shadow/shadow.h"
#include "emu/core/memory/objects.h"
#include "emu/core/memory/touched_pages.h"
#include "emu/support/assertion.h"

namespace warpsan::detect {
namespace {

class TickWalk {
 public:
  explicit TickWalk(const std::function<Tick(Tick)>& change) : change_(change) {}

  // Another thread may be giving the object its shadow just now, and then only Object::shadow can be trusted. The cells
  // are all empty in that case.
  void visit_object(const emu::Object& object) {
    if (__atomic_load_n(&object.shadow, __ATOMIC_ACQUIRE) == nullptr) return;
    const std::size_t words = emu::round_up(object.begin % 4 + object.size, 4) / 4;
    const auto cells = reinterpret_cast<std::uintptr_t>(cells_of(object));
    pages_.for_each_run(cells, cells + words * sizeof(Cell), [&](const emu::TouchedPages::Run& run) {
      const std::size_t first = (run.begin - cells) / sizeof(Cell), end = (run.end - cells) / sizeof(Cell);
      work_ += 1 + (run.end - run.begin) / emu::kPageBytes;
      if (run.contents == emu::TouchedPages::Contents::own) visit_words(object, first, end);
      if (run.contents == emu::TouchedPages::Contents::of_file) visit_shared_words(object, first, end);
    });
  }

  [[nodiscard]] std::size_t work() const { return work_; }

 private:
  static Cell* cells_of(const emu::Object& object) { return &shadow_of(object)->word_at(object.begin); }

  // Stores only if the tick changes, so that a page which is shared stays so.
  void visit(Epoch& stored) {
    const Tick tick = tick_of(stored & ~(kUnwritten | kVolatileReads));
    if (tick < kFirstTick) return;
    Answer& answer = answers_[tick * 0x9e3779b97f4a7c15 >> (64 - kAnswerBits)];
    if (answer.tick != tick) answer = {tick, change_(tick)};
    if (answer.changed != tick) stored ^= epoch_at(tick ^ answer.changed);
  }

  void visit(History& history) {
    const auto visit_all = [&](auto& epochs) {
      for (Epoch& epoch : epochs) visit(epoch);
      work_ += epochs.size();
    };
    for (History::Group& group : history.groups()) {
      visit_all(group.epochs);
      group.verified = 0;
      group.verified_for = nullptr;
    }
    for (History::SiteAccesses& site : history.by_site) visit_all(site.epochs);
    if (!history.has_relaxed()) return;
    History::Relaxed& relaxed = history.relaxed();
    visit_all(relaxed.observers);
    visit(relaxed.host_update);
    visit(relaxed.device_update);
  }

  // For the cell of the `size` bytes at `address`.
  void visit(const Shadow& shadow, Cell& cell, Epoch& second, std::uintptr_t address, std::size_t size) {
    WARPSAN_CHECK(cell.read != kLocked);
    ++work_;
    if (cell.read == kSplit) {
      for (const std::uintptr_t half : {address, address + size / 2}) {
        const auto [part, its_second] = shadow.part_at(half, size / 2);
        visit(shadow, *part, *its_second, half, size / 2);
      }
    } else if (cell.read == kSpilled) {
      visit(*reinterpret_cast<History*>(cell.write));
    } else {
      visit(cell.write);
      visit(cell.read);
      if ((cell.read & kTwoReads) != 0) visit(second);
    }
  }

  void visit_words(const emu::Object& object, std::size_t first, std::size_t end) {
    Cell* cells = cells_of(object);
    auto* seconds = static_cast<Epoch*>(object.second_cells);
    for (std::size_t word = first; word < end; ++word)
      visit(*shadow_of(object), cells[word], seconds[word], (object.begin / 4 + word) * 4, 4);
  }

  // For pages that PageSharing has shared, whose cells are all equal. One stands for all, unless it has to change.
  void visit_shared_words(const emu::Object& object, std::size_t first, std::size_t end) {
    Cell* cells = cells_of(object) + first;
    if (cells->read == kSplit || (cells->read & kTwoReads) != 0) return visit_words(object, first, end);
    Cell changed = *cells;
    visit(changed.write);
    visit(changed.read);
    if (changed.write == cells->write && changed.read == cells->read) return;

    std::fill_n(cells, end - first, changed);
    work_ += end - first;
    if ((end - first) * 4 != PageSharing::kChunkBytes) return;
    if (!sharing_ || changed.write != shared_cell_.write || changed.read != shared_cell_.read) sharing_.emplace();
    shared_cell_ = changed;
    sharing_->share(cells);
  }

  // Neighbouring cells mostly have the same few ticks.
  struct Answer {
    Tick tick = 0, changed = 0;
  };
  static constexpr unsigned kAnswerBits = 8;
  std::array<Answer, std::size_t{1} << kAnswerBits> answers_{};

  const std::function<Tick(Tick)>& change_;
  emu::TouchedPages pages_;
  std::optional<PageSharing> sharing_;  // of chunks of `shared_cell_`
  Cell shared_cell_{};
  std::size_t work_ = 0;
};

}  // namespace

std::size_t change_stored_ticks(const std::function<Tick(Tick)>& change) {
  TickWalk walk(change);
  emu::for_each_live_object([&](const emu::Object& object) { walk.visit_object(object); });
  return walk.work();
}

}  // namespace warpsan::detect
