// The detector of pageable memory that changes or ends while a batched copy may still read it: race and use-after-free.
//
// THE RULE. An ordinary copy has read a pageable source by the time its call returns. A batched one has not, unless its
// srcAccessOrder is cudaMemcpySrcAccessOrderDuringApiCall. So the source must stay as it is until the host has waited.
//
// THE METHOD. Pageable memory has no shadow. Each such source is listed instead, until a host thread waits for its
// batch. Frees and host code's writes are compared with the list. A source on the stack has its frame looked for, by
// unwinding, when its thread next waits.
//
// WHAT IT MISSES
//   - Writes by code that warpsan did not compile, by other copies, and to scalar locals.
//   - A write before the copy has run, since a callback ahead of it in the stream may legally make one.
//   - A frame that was left and then entered again from the same place, and at -O0 the end of a scope within a frame.
//   - What one host thread does after another has waited for the batch.
#pragma once

#include <atomic>
#include <cstddef>

#include "detectors/memory/heap_blocks.h"
#include "emu/abi/records.h"

namespace warpsan::detect {

// While it is 0, none of the functions below does anything.
inline constinit std::atomic<std::size_t> pageable_source_count = 0;

// The calling thread is about to free a block of the heap. False if it must not, since a copy has yet to read it.
bool check_free_of_pageable_sources(HostRange block);
// A local variable of the calling thread has ended.
void check_end_of_pageable_sources(HostRange local);
void check_write_to_pageable_sources(HostRange written, const emu::Site* site);
bool overlaps_pageable_source(HostRange range);

// These two come before and after the calling thread acquires what it has waited for.
void check_frames_of_pageable_sources();
void forget_awaited_pageable_sources();

}  // namespace warpsan::detect
