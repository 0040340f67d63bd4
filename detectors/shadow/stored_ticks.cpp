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

  // Another thread may be giving the object its shadow just now, and then only Object::shadow can be trusted. The lines
  // are all empty in that case.
  void visit_object(const emu::Object& object) {
    if (__atomic_load_n(&object.shadow, __ATOMIC_ACQUIRE) == nullptr) return;
    Shadow& shadow = *shadow_of(object);
    shadow.mirror.for_each_history([&](History& history) { visit(history); });
    shadow.tile_reads.for_each_epoch([&](Epoch& epoch) { visit(epoch); });
    const auto lines = reinterpret_cast<std::uintptr_t>(&shadow.line_at(object.begin));
    const auto address_of = [&](std::uintptr_t line) {
      return (object.begin / kLineBytes + (line - lines) / sizeof(Line)) * kLineBytes;
    };
    const auto end = reinterpret_cast<std::uintptr_t>(&shadow.line_at(object.begin + object.size) + 1);
    pages_.for_each_run(lines, end, [&](const emu::TouchedPages::Run& run) {
      work_ += 1 + (run.end - run.begin) / emu::kPageBytes;
      if (run.contents == emu::TouchedPages::Contents::own)
        visit_lines(object, address_of(run.begin), address_of(run.end));
      if (run.contents == emu::TouchedPages::Contents::of_file)
        visit_shared_lines(object, address_of(run.begin), address_of(run.end));
    });
  }

  [[nodiscard]] std::size_t work() const { return work_; }

 private:
  // Stores only if the tick changes, so that a page which is shared stays so.
  void visit(Epoch& stored) {
    const Tick tick = stored.tick();
    if (tick < kFirstTick) return;
    Answer& answer = answers_[tick * 0x9e3779b97f4a7c15 >> (64 - kAnswerBits)];
    if (answer.tick != tick) answer = {tick, change_(tick)};
    if (answer.changed != tick) stored = stored.with_tick(answer.changed);
  }

  Epoch changed(Epoch epoch) {
    visit(epoch);
    return epoch;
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
    for (History::Relaxed::Step& step : relaxed.overtaken) visit(step.epoch);
    visit(relaxed.host_update);
    visit(relaxed.device_update);
  }

  // For the cell of the `size` bytes at `address`.
  void visit(const Shadow& shadow, Cell& cell, Epoch& second, std::uintptr_t address, std::size_t size) {
    const CellState state = cell.readers.state();
    WARPSAN_CHECK(state != CellState::locked);
    ++work_;
    if (state == CellState::split) {
      for (const std::uintptr_t half : {address, address + size / 2}) {
        const auto [part, its_second] = shadow.part_at(half, size / 2);
        visit(shadow, *part, *its_second, half, size / 2);
      }
    } else if (state == CellState::spilled) {
      visit(*cell.write.history());
    } else {
      if (const Epoch write = changed(cell.write.epoch()); write != cell.write.epoch())
        cell.write = cell.write.with_epoch(write);
      cell.readers = Readers(state, changed(cell.readers.latest()));
      if (cell.readers.has_second()) visit(second);
    }
  }

  // Returns whether the line has changed.
  bool visit_line(const emu::Object& object, std::uintptr_t address) {
    Shadow& shadow = *shadow_of(object);
    ++work_;
    bool changes = false;
    const bool is_compact = shadow.try_peek_line(address, [&](LineAccesses accesses) {
      for (const LineAccess& access : accesses) changes |= changed(access.epoch) != access.epoch;
    });
    if (changes) {
      shadow.try_change_line(address, [&](auto& line) {
        for (LineAccess& access : line.accesses()) access.epoch = changed(access.epoch);
        return true;
      });
    }
    const std::uintptr_t first = object.begin / 4 * 4, end = std::min(address + kLineBytes, object.begin + object.size);
    for (std::uintptr_t word = std::max(address, first); !is_compact && word < end; word += 4)
      visit(shadow, shadow.word_at(word), static_cast<Epoch*>(object.second_cells)[(word - first) / 4], word, 4);
    return changes;
  }

  void visit_lines(const emu::Object& object, std::uintptr_t begin, std::uintptr_t end) {
    for (std::uintptr_t address = begin; address < end; address += kLineBytes) visit_line(object, address);
  }

  // For pages that PageSharing has shared, whose lines are all equal. One stands for all, unless it has to change.
  void visit_shared_lines(const emu::Object& object, std::uintptr_t begin, std::uintptr_t end) {
    if (!visit_line(object, begin)) return;
    Line* lines = &shadow_of(object)->line_at(begin);
    std::fill_n(lines + 1, (end - begin) / kLineBytes - 1, lines[0]);
    work_ += (end - begin) / kLineBytes;
    if (end - begin != PageSharing::kChunkBytes) return;
    if (!sharing_ || !lines->has_same_list_as(shared_line_)) sharing_.emplace();
    shared_line_ = lines[0];
    sharing_->share(lines);
  }

  // Neighbouring cells mostly have the same few ticks.
  struct Answer {
    Tick tick = 0, changed = 0;
  };
  static constexpr unsigned kAnswerBits = 8;
  std::array<Answer, std::size_t{1} << kAnswerBits> answers_{};

  const std::function<Tick(Tick)>& change_;
  emu::TouchedPages pages_;
  std::optional<PageSharing> sharing_;  // of chunks of `shared_line_`
  Line shared_line_{};
  std::size_t work_ = 0;
};

}  // namespace

std::size_t change_stored_ticks(const std::function<Tick(Tick)>& change) {
  TickWalk walk(change);
  emu::for_each_live_object([&](const emu::Object& object) { walk.visit_object(object); });
  return walk.work();
}

}  // namespace warpsan::detect
