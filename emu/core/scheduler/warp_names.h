#pragma once

#include <warpsan/operations.h>

#include <array>

namespace warpsan::emu {

// For tables in traces and in the debugger.
inline constexpr std::array kWarpOpNames = {"syncwarp",   "shuffle",    "shuffle up", "shuffle down", "shuffle xor",
                                            "ballot",     "all",        "any",        "match any",    "match all",
                                            "reduce add", "reduce min", "reduce max", "reduce min",   "reduce max",
                                            "reduce and", "reduce or",  "reduce xor"};
static_assert(kWarpOpNames.size() == static_cast<std::size_t>(WarpOp::reduce_xor) + 1);

inline const char* short_name(WarpOp op) { return kWarpOpNames.at(static_cast<std::size_t>(op)); }

}  // namespace warpsan::emu
