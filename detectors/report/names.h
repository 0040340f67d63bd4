// The spelling of kinds and severities in options and in every report format.
#pragma once

#include <array>
#include <string_view>

#include "detectors/report/finding.h"

namespace warpsan::report {

struct KindInfo {
  Kind kind;
  std::string_view name;
  std::string_view summary;
};

// In the order of the enumeration.
inline constexpr std::array kKinds = std::to_array<KindInfo>({
    {Kind::race, "race", "Two accesses share a byte, one of them writes, and nothing orders them"},
    {Kind::out_of_bounds, "out-of-bounds", "An access or copy leaves its object"},
    {Kind::use_after_free, "use-after-free", "Freed memory is used"},
    {Kind::invalid_free, "invalid-free", "A free is doubled, interior or of the wrong family"},
    {Kind::misaligned, "misaligned", "An access is not aligned as its type requires"},
    {Kind::invalid_pointer, "invalid-pointer", "A pointer is null, or belongs to the other side of the bus"},
    {Kind::uninitialized_read, "uninitialized-read", "Device code uses a value that nothing wrote"},
    {Kind::barrier_divergence, "barrier-divergence", "Threads of a block wait at different barriers"},
    {Kind::warp_mask, "warp-mask", "A warp primitive's mask does not match the lanes that take part"},
    {Kind::deadlock, "deadlock", "No thread can ever proceed"},
    {Kind::precondition, "precondition", "A requirement of a Thrust algorithm is broken"},
    {Kind::assertion, "assertion", "An assertion failed in device code"},
    {Kind::trap, "trap", "Device code trapped"},
    {Kind::stack_overflow, "stack-overflow", "A device thread ran out of stack"},
    {Kind::timeout, "timeout", "A launch ran past the time limit"},
    {Kind::leak, "leak", "Device memory is never freed"},
    {Kind::api_error, "api-error", "A call failed and the program never read its error"},
});

std::string_view name_of(Kind kind);
std::string_view name_of(Severity severity);

// Throws UsageError, listing the kinds, if there is none of that name.
Kind kind_named(std::string_view name);

}  // namespace warpsan::report
