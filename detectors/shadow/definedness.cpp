#include "detectors/shadow/definedness.h"

#include <optional>

namespace warpsan::detect {
namespace {

using Role = LineAccess::Role;

bool is_shared_with_host(const emu::Object& object) {
  return object.space == Space::managed || object.space == Space::pinned;
}

// The unwritten bytes among those of one line. None if only its cells can tell.
std::optional<LineBytes> unwritten_in_line(const emu::Object& object, std::uintptr_t line, LineBytes bytes) {
  Shadow& shadow = *shadow_of(object);
  LineBytes unwritten = 0;
  const bool is_compact = shadow.try_peek_line(line, [&](LineAccesses accesses) {
    unwritten = bytes & (shadow.starts_written ? bytes_with(accesses, Role::undefined_write)
                                               : ~bytes_with(accesses, Role::write));
  });
  return is_compact && (unwritten == 0 || !is_shared_with_host(object)) ? std::optional(unwritten) : std::nullopt;
}

// Calls visit(begin, end) for the unwritten parts of a range, in order. Neighbours need not be joined.
template <class Visit>
void for_each_unwritten(const emu::Object& object, std::uintptr_t address, std::size_t bytes, Visit visit) {
  Shadow& shadow = *shadow_of(object);
  const auto ask_cells = [&](std::uintptr_t begin, std::uintptr_t end) {
    shadow.for_each_slot(begin, end - begin, false, [&](const Shadow::Slot& slot) {
      if (is_unwritten(object, slot)) visit(std::max(slot.address, begin), std::min(slot.address + slot.size, end));
    });
  };
  if (!shadow.has_lines()) return ask_cells(address, address + bytes);
  Shadow::for_each_line(address, bytes, [&](std::uintptr_t line, std::uintptr_t begin, std::uintptr_t end) {
    const std::optional<LineBytes> unwritten = unwritten_in_line(object, line, bytes_between(begin - line, end - line));
    if (!unwritten) return ask_cells(begin, end);
    for (LineBytes left = *unwritten; left != 0;) {
      const unsigned first = __builtin_ctzg(left);
      const unsigned count = __builtin_ctzg(~(left >> first), static_cast<int>(kLineBytes));
      visit(line + first, line + first + count);
      left &= ~bytes_between(first, first + count);
    }
  });
}

// Quicker than asking each cell under its lock, and may be wrong only in saying no.
bool has_only_defined_cells(Shadow& shadow, std::uintptr_t begin, std::uintptr_t end) {
  for (std::uintptr_t word = begin / 4 * 4; word < end; word += 4) {
    const Cell& cell = shadow.word_at(word);
    if (!states::kUnpacked.contains(cell.peek().state()) || !cell.peek_write().is_defined()) return false;
  }
  return true;
}

template <class Locked>
bool mark_unwritten(Locked& line, LineBytes bytes) {
  for (std::size_t i = 0, count = line.accesses().size(); i < count; ++i) {
    const LineAccess& access = line.accesses()[i];
    if (access.role() != Role::write) continue;
    const LineAccess undefined = access.only(access.bytes & bytes, Role::undefined_write);
    if (!line.add(undefined)) return false;
    line.accesses()[i].bytes &= ~bytes;
  }
  return true;
}

}  // namespace

std::vector<ByteRange> unwritten_ranges(const emu::Object& object, std::uintptr_t address, std::size_t bytes) {
  std::vector<ByteRange> ranges;
  if (shadow_of(object) == nullptr || bytes == 0) return ranges;
  for_each_unwritten(object, address, bytes, [&](std::uintptr_t begin, std::uintptr_t end) {
    if (ranges.empty() || ranges.back().offset + ranges.back().bytes != begin - address)
      ranges.push_back({begin - address, 0});
    ranges.back().bytes += end - begin;
  });
  return ranges;
}

// Workers may look at the same bytes, which is harmless: nothing writes the object meanwhile.
std::size_t defined_prefix(const emu::Object& object, std::size_t wanted) {
  constexpr std::size_t kLookAhead = std::size_t{64} << 10;
  Shadow& shadow = *shadow_of(object);
  std::size_t defined = shadow.defined_prefix;
  if (defined >= wanted) return defined;
  for (const std::size_t goal = std::min(object.size, wanted + kLookAhead); defined < goal;) {
    const std::uintptr_t begin = object.begin + defined;
    const std::uintptr_t end = std::min(object.begin + object.size, begin / kLineBytes * kLineBytes + kLineBytes);
    std::uintptr_t first_unwritten = end;
    const std::uintptr_t line = begin / kLineBytes * kLineBytes;
    const std::optional<LineBytes> unwritten = unwritten_in_line(object, line, bytes_between(begin - line, end - line));
    if (unwritten ? *unwritten != 0 : !has_only_defined_cells(shadow, begin, end)) {
      for_each_unwritten(object, begin, end - begin, [&](std::uintptr_t from, std::uintptr_t /*to*/) {
        first_unwritten = std::min(first_unwritten, from);
      });
    }
    defined = first_unwritten - object.begin;
    if (first_unwritten != end) break;
    if (defined % kLookAhead == 0) defined = std::max<std::size_t>(defined, shadow.defined_prefix);
    if (defined % kLookAhead == 0) shadow.defined_prefix = defined;
  }
  shadow.defined_prefix = std::max<std::size_t>(defined, shadow.defined_prefix);
  return defined;
}

Epoch last_write_of(const emu::Object& object, std::uintptr_t address) {
  Epoch last;
  shadow_of(object)->for_each_slot(address, 1, false, [&](const Shadow::Slot& slot) {
    if (History* history = slot.history()) {
      for (const History::Group& group : history->groups()) {
        if (!group.type.writes() || group.type.is_relaxed()) continue;
        for (const Epoch epoch : group.epochs) last = std::max(last, epoch);
      }
    } else if (slot.write.kind() == LastWrite::Kind::plain) {
      last = slot.write.epoch();
    }
  });
  return last;
}

void mark_unwritten(const emu::Object& object, std::uintptr_t address, std::size_t bytes) {
  Shadow* shadow = shadow_of(object);
  if (shadow == nullptr || bytes == 0) return;
  shadow->change_mirror(address, bytes, [](History& history) { history.written = false; });
  const auto mark_cells = [&](std::uintptr_t begin, std::uintptr_t end) {
    shadow->for_each_slot(begin, end - begin, true, [&](Shadow::Slot& slot) {
      if (History* history = slot.history()) {
        history->written = false;
      } else {
        slot.write = slot.write.as_undefined();
      }
    });
  };
  if (!shadow->has_lines()) return mark_cells(address, address + bytes);
  for (std::size_t prefix = shadow->defined_prefix;
       prefix > address - object.begin &&
       !shadow->defined_prefix.compare_exchange_weak(prefix, address - object.begin);) {
  }
  Shadow::for_each_line(address, bytes, [&](std::uintptr_t line, std::uintptr_t begin, std::uintptr_t end) {
    const LineBytes part = bytes_between(begin - line, end - line);
    if (!shadow->try_change_line(line, [&](auto& locked) { return mark_unwritten(locked, part); }))
      mark_cells(begin, end);
  });
}

void add_first_write(const emu::Object& object, std::uintptr_t address, std::size_t bytes, Epoch write) {
  Shadow& shadow = *shadow_of(object);
  shadow.for_each_slot(address, bytes, true, [&](Shadow::Slot& slot) {
    if (slot.history() == nullptr && !slot.write.exists()) slot.write = LastWrite(write).as_undefined();
  });
  shadow.change_mirror(address, bytes, [&](History& history) {
    if (history.touched) return;
    history.add_unchecked(write, {emu::SiteKind::write});
    history.written = false;
  });
}

}  // namespace warpsan::detect
