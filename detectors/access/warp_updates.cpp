// The read of an update in global memory, as in `a[i] += x`, by a kernel's warp form.
//
// Whatever races with such a read also races with the write that follows it, and that write takes the read's place in
// shadow memory. So if its bytes are known to be defined, the read is only *held*. The write (warp_writes.cpp) drops it
// in the lanes that a fast path clears, and checks it first in the others, so reports name it as they would have.
#include "detectors/access/warp_lines.h"

namespace warpsan::detect {
namespace {

// Takes the pieces that a compact line shows to be defined, and changes nothing.
class DefinedPieces {
 public:
  [[gnu::always_inline]] explicit DefinedPieces(const WarpAccess& read) : shadow_(*shadow_of(read.object)) {}

  [[nodiscard, gnu::always_inline]] static LaneSpans spans_of(const WarpAccess& read) {
    return {
        read.object.begin + read.first, read.pattern, read.active, read.size, read.epoch(), LineAccess::Role::read, 1};
  }

  [[gnu::always_inline]] bool take(const LinePiece& piece) {
    LineBytes defined = 0;
    shadow_.try_peek_line(piece.line, [&](LineAccesses accesses) __attribute__((always_inline)) {
      defined = bytes_with(accesses, LineAccess::Role::write);
    });
    return (piece.access.bytes & ~defined) == 0;
  }

 private:
  Shadow& shadow_;
};

template <std::size_t kSize>
[[gnu::always_inline]] inline bool can_hold(const WarpAccess& read) {
  // A non-coherent read is a fault even after a write that happens before it.
  if (!read.state.checks_whole_warps() || emu::is_non_coherent(read.site.form)) return false;
  return read.end <= shadow_of(read.object)->defined_prefix.load(std::memory_order_relaxed) ||
         take_through_lines<DefinedPieces, kSize>(read) == 0;
}

using WarpRead = decltype(emu::__warpsan_warp_read);

template <VectorWidth kWidth, std::size_t kSize, WarpRead kAnyRead>
[[gnu::always_inline]] inline emu::WarpData hold(WarpHeader* warp, const Site* site, Object* object, std::byte* first,
                                                 const AddressPattern* pattern, LaneMask active) {
  WarpAccess read = access_of(*warp, *site, *object, first, *pattern, active, kSize);
  const Valid valid = find_bounds(read, object->fast_write_size);
  if (valid == Valid::not_all_active_lanes || !can_hold<kSize>(read))
    return kAnyRead(warp, site, object, first, pattern, active);
  WARPSAN_DCHECK(read.state.held_read.lanes == 0);
  read.state.held_read = {site, active};
  const WarpAddresses from{first, *pattern, active, valid == Valid::all_lanes};
  return {emu::load_for_warp<kWidth, kSize>(from, *warp->operands), kAllDefined.data()};
}

template <std::size_t kSize, WarpRead kAnyRead>
[[gnu::always_inline]] inline WarpRead* reader_of(const Object& object) {
  if (object.space == Space::shared) return kAnyRead;
  return emu::vector_code<hold<sse2, kSize, kAnyRead>, hold<avx2, kSize, kAnyRead>, hold<avx512, kSize, kAnyRead>>;
}

[[gnu::always_inline]] inline WarpRead* reader_of(const Object& object, std::size_t size) {
  if (size == 4) return reader_of<4, emu::__warpsan_warp_read_4>(object);
  if (size == 16) return reader_of<16, emu::__warpsan_warp_read_16>(object);
  if (size == 2) return reader_of<2, emu::__warpsan_warp_read_2>(object);
  if (size == 8) return reader_of<8, emu::__warpsan_warp_read_8>(object);
  WARPSAN_DCHECK(size == 1);
  return reader_of<1, emu::__warpsan_warp_read_1>(object);
}

}  // namespace

extern "C" emu::WarpData __warpsan_warp_read_before_write(WarpHeader* warp, const Site* site, Object* object,
                                                          std::byte* first, const AddressPattern* pattern,
                                                          LaneMask active) {
  return reader_of(*object, site->size)(warp, site, object, first, pattern, active);
}

}  // namespace warpsan::detect
