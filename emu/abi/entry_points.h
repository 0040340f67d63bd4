// The declarations of all that generated code calls or reads in the runtime. entry_points.def lists the functions.
//
// Every file that defines one includes this header. The functions have C linkage, so a definition whose type differs
// from the table does not compile, whichever namespace it is in.
#pragma once

#include <warpsan/tile_types.h>

#include <cstddef>
#include <cstdint>

#include "emu/abi/debug_records.h"
#include "emu/abi/lane.h"
#include "emu/abi/records.h"
#include "emu/abi/warp.h"

namespace warpsan::detect {

// Generated code only passes pointers to these along.
struct Cell;
struct FastState;

// The outcome of checking a read.
struct Checked {
  void* address;       // to read from
  emu::Origin origin;  // of the value that will be read
};

// Where an access's shadow cells would be, and whether it has any: it is in bounds, aligned, and needs no special care.
struct Cells {
  Cell* first;
  bool exist;
};

}  // namespace warpsan::detect

namespace warpsan::emu {

struct WarpResult {
  std::uint64_t value;
  Origin origin;
};

// How generated code reaches an entry point.
enum class EntryKind : std::uint8_t {
  external,   // an ordinary call into the runtime's shared library
  no_return,  // the same, and it ends the lane or the run
  inlined,    // defined in the runtime's bitcode (fast_path.bc), which the compiler inlines
  invariant,  // inlined too. What it loads cannot change while a lane runs, and the compiler tells the optimiser so
  marker,     // has no definition: the bitcode calls it, and the compiler replaces each call
  unmergeable_marker,  // a marker whose calls the optimiser must keep apart, since each names its own site
};

// The attributes of each kind.
#define WARPSAN_ENTRY_external
#define WARPSAN_ENTRY_no_return [[noreturn]]
#define WARPSAN_ENTRY_inlined
#define WARPSAN_ENTRY_invariant
#define WARPSAN_ENTRY_marker
#define WARPSAN_ENTRY_unmergeable_marker [[clang::nomerge]]

extern "C" {

#define WARPSAN_ENTRY_POINT(kind, result, name, parameters) WARPSAN_ENTRY_##kind result __warpsan_##name parameters;
#include "emu/abi/entry_points.def"

// Host code sets this around each call that leaves the user's code.
extern __thread const Site* __warpsan_current_call_site;

// Debug information finds threadIdx and shared variables through this. A debugger points it at the lane in focus.
extern Lane* const* __warpsan_debug_lane;
}

}  // namespace warpsan::emu
