// Sites for the operands of library calls. Shadow memory remembers a site, so a report can name the parameter through
// which an access was made, long after the call has ended.
#pragma once

#include <string>
#include <string_view>

#include "emu/abi/records.h"
#include "emu/core/device/library_call.h"

namespace warpsan::detect {

// A numbered site for the use of `operand` by the library call at `call`, which may be null.
const emu::Site& operand_site(const emu::Site* call, const emu::Operand& operand, emu::OperandUse use);

// " through 'A'" for such a site, and empty for any other.
std::string through_operand(const emu::Site& site);

}  // namespace warpsan::detect
