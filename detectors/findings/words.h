// The phrases and locations that findings are made of.
#pragma once

#include <fmt/format.h>

#include <string>

#include "detectors/findings/collector.h"
#include "detectors/happens_before/current_access.h"
#include "detectors/report/finding.h"

namespace warpsan::detect {

using report::Finding;
using report::Kind;
using report::Role;

struct Explanation {
  std::string why, hint;
};

// The location is at the innermost frame in the user's code, which may be that of the call.
report::Location locate(const Place& place, Role role = Role::none, std::string note = {}, std::string label = {});
// "line 14".
std::string line_of(const Place& place);

// The place of an instruction in an activity. The user's call is part of it only if the instruction is a library's.
Place place_in(const Activity& activity, const emu::Site* site);
Place place_of(const emu::Lane& lane, const emu::Site& site);

// "block (0,0,0), thread (0,2,0): warp 1, lane 0", a position of a Thrust call, a copy, or a host thread.
std::string name_of(const EpochOwner& owner);
std::string name_of(const emu::Lane& lane);
// "the bulk copy that block (0,0,0), thread (0,0,0) started", or "the wgmma of block (0,0,0), warpgroup 1".
std::string name_of_operation(const emu::Site& site, const EpochOwner& owner);
// "block (1,0,0)".
std::string name_of(const emu::Block& block);
// " of block (1,0,0)", if the address is in the shared memory of a cluster with several blocks. Otherwise empty.
std::string whose_shared_memory(const emu::Lane* lane, std::uintptr_t address);
// "kernel 'scale'", "thrust::sort", "cudaMemcpy" or "host code".
std::string name_of(const Activity& activity);
std::string name_of(const emu::Stream& stream);
// "read", "volatile write", "atomic write"...
std::string name_of(AccessClass type);
Role role_of(AccessClass type);
// "lanes 0-15, 20".
std::string name_of_lanes(std::uint32_t mask);

// "shared variable 'tile'" or "an allocation of 400 bytes".
std::string name_of(const emu::Object& object);
// "shared variable 'tile[0][2]'" or "global memory (element 3 of an allocation of 400 bytes)".
std::string name_of_element(const emu::Object& object, std::uintptr_t address, std::size_t size);

// Adds where the object was declared, allocated and freed.
void add_object(report::Finding& finding, const emu::Object& object);
// Adds where the activity was launched or called, unless the finding already points there, and names the kernel.
// For a node of a graph, it adds the replay too.
void add_activity(report::Finding& finding, const Activity& activity);

// Whether what happens in this lane is to go unreported.
inline bool is_muted(const emu::Lane& lane) {
  return state_of(lane).activity->muted || state_of(lane).operation->probing;
}

}  // namespace warpsan::detect
