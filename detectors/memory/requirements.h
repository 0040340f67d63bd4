// What an instruction asks of its address besides that its bytes exist.
//
// THE RULE. cp.async, ldmatrix, wmma and vector atomics need more alignment than the elements that they access, and
// most of them, like __ldg and each PTX access that names a state space, work in one space only (PTX ISA, under each
// instruction). The first fault is `misaligned`, and the second `invalid-pointer`. The accesses are made all the same.
#pragma once

#include <warpsan/operations.h>

#include "emu/abi/lane.h"

namespace warpsan::detect {

// On a GPU, a __constant__ variable's generic address is one in global memory.
constexpr bool is_in_window(Space space, Window window) {
  switch (window) {
    case Window::generic: return true;
    case Window::global: return space != Space::shared && space != Space::local && space != Space::none;
    case Window::shared: return space == Space::shared;
    case Window::local: return space == Space::local;
    case Window::constant: return space == Space::constant;
  }
  return false;
}

// A thread may arrive at another block's mbarrier, but not wait there.
void report_wait_in_another_block(const emu::Lane& lane, const emu::Site& site, const emu::Object& barrier);

}  // namespace warpsan::detect
