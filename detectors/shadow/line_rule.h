// How a compact line takes an access: the arguments of transitions.h, for many bytes at once.
//
// A *judge* says how an earlier access stands to the current one. It has these members:
//
//   Standing standing_of(LineAccess) of an earlier access
//   Independence independence()      of the threads of a block
//   bool only_reads_object()         the current activity cannot write the object, and does not release
//   bool accepts(undefined, never)   whether a read may go on that meets those undefined and never-written bytes
//   bool may_be_stale(Epoch write)   the read is non-coherent, and the write may be its own launch's
#pragma once

#include <optional>

#include "detectors/shadow/line.h"
#include "detectors/shadow/standing.h"

namespace warpsan::detect {

// Of the bytes that two accesses by one block share.
struct Kinship {
  LineBytes same_thread, independent;
};
Kinship compare_byte_by_byte(LineBytes shared, LineUse one, LineUse other, Independence independence);

[[gnu::always_inline]] inline Kinship compare_threads(const LineAccess& one, const LineAccess& other,
                                                      Independence independence) {
  return one.use.has_threads_of(other.use)
             ? Kinship{one.bytes & other.bytes, 0}
             : compare_byte_by_byte(one.bytes & other.bytes, one.use, other.use, independence);
}

// For an earlier access that shares bytes with the current one.
template <class Judge>
[[gnu::always_inline]] inline bool happens_before(const LineAccess& earlier, const LineAccess& current, Judge& judge) {
  switch (judge.standing_of(earlier)) {
    case Standing::past: return true;
    case Standing::before_barrier: return earlier.role() != LineAccess::Role::read_shared_in_grid;
    case Standing::same_block:
      return earlier.role() <= LineAccess::Role::read &&
             compare_threads(earlier, current, Independence::none).same_thread == (earlier.bytes & current.bytes);
    default: return false;
  }
}

// The functions that change a line return false if the access needs word cells. A write has then changed nothing. A
// read may have dropped reads that it supersedes, which is harmless, since the cells go on to record it.

template <class Locked, class Judge>
[[gnu::always_inline]] inline bool write_line(Locked& line, const LineAccess& write, Judge& judge) {
  for (const LineAccess& earlier : line.accesses()) {
    if ((earlier.bytes & write.bytes) != 0 && !happens_before(earlier, write, judge)) return false;
  }
  line.set_read_often(false);
  if (write.bytes == kWholeLine) {
    line.assign(write);
    return true;
  }
  if (line.is_full()) return false;
  for (LineAccess& earlier : line.accesses()) earlier.bytes &= ~write.bytes;
  return line.add(write);
}

// The bytes of a read for which no earlier reader stands yet. None if the read needs word cells.
template <class Judge>
[[gnu::always_inline]] inline std::optional<LineBytes> check_read(LineAccesses accesses, const LineAccess& read,
                                                                  Judge& judge) {
  using Role = LineAccess::Role;
  LineBytes written = 0, undefined = 0, represented = 0;
  for (const LineAccess& earlier : accesses) {
    if ((earlier.bytes & read.bytes) == 0) continue;
    if (earlier.writes()) {
      if (!happens_before(earlier, read, judge) || judge.may_be_stale(earlier.epoch)) return std::nullopt;
      if (earlier.role() == Role::write) {
        written |= earlier.bytes;
      } else {
        undefined |= earlier.bytes;
      }
      continue;
    }
    const Standing standing = judge.standing_of(earlier);
    if (!is_same_activity(standing)) continue;
    if (judge.only_reads_object() || earlier.role() == Role::read_shared_in_grid ||
        (earlier.role() == Role::read_shared_in_block && standing == Standing::same_block)) {
      represented |= earlier.bytes;
    } else if (standing == Standing::same_block && earlier.epoch.tick() == read.epoch.tick()) {
      represented |= compare_threads(earlier, read, Independence::none).same_thread;
    }
  }
  if (!judge.accepts(read.bytes & undefined, read.bytes & ~(written | undefined))) return std::nullopt;
  return read.bytes & ~represented;
}

template <class Locked, class Judge>
[[gnu::always_inline]] inline bool read_line(Locked& line, LineAccess read, Judge& judge) {
  using Role = LineAccess::Role;
  const std::optional<LineBytes> unrepresented = check_read(line.accesses(), read, judge);
  if (!unrepresented) return false;
  read.bytes = *unrepresented;
  line.set_read_often(read.bytes == 0);
  if (read.bytes == 0) return true;

  // The readers that it replaces, and those with which it makes a reader set.
  LineBytes in_block = 0, in_grid = 0;
  for (LineAccess& earlier : line.accesses()) {
    if (earlier.writes() || (earlier.bytes & read.bytes) == 0) continue;
    const Standing standing = judge.standing_of(earlier);
    if (standing == Standing::past || standing == Standing::before_barrier) {
      earlier.bytes &= ~read.bytes;
    } else if (standing == Standing::same_block) {
      const Kinship kinship = compare_threads(earlier, read, judge.independence());
      earlier.bytes &= ~kinship.same_thread;
      in_block |= kinship.independent;
    } else if (standing == Standing::other_block && judge.independence() != Independence::none) {
      // One reader of that block is enough from now on.
      if (earlier.role() == Role::read_shared_in_block) {
        earlier.bytes &= ~read.bytes;
      } else {
        in_grid |= earlier.bytes & read.bytes;
      }
    }
  }
  if ((in_block | in_grid) == 0) return line.add(read);
  return line.add(read.only(in_grid, Role::read_shared_in_grid)) &&
         line.add(read.only(in_block & ~in_grid, Role::read_shared_in_block)) &&
         line.add(read.only(read.bytes & ~(in_block | in_grid), Role::read));
}

}  // namespace warpsan::detect
