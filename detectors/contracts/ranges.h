// Ranges that leave their vector, where no single access shows it.
#pragma once

#include <warpsan/contract.h>

#include "emu/abi/records.h"

namespace warpsan::detect {

struct Call;

// A range of `call` reaches `offset`, which is outside a vector whose elements end, or start, at offset `bound`.
void report_outside_vector(const Call& call, unsigned role, long long offset, long long bound);
// The same for a call on the host.
void report_outside_vector(const Contract& contract, const emu::Site* site, unsigned role, long long offset,
                           long long bound);

// A range of this thread's open call, or else of its next, finds its elements through indices.
void note_indirect_range(unsigned role);
std::uint16_t take_early_indirect_roles();  // a bit for each that was noted before the call opened

// Whether this thread has an open call, or is in a vector's constructor or member.
bool is_inside_call_or_container();

}  // namespace warpsan::detect
