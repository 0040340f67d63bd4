// Switching between fibers. This uses the raw form of Boost.Context, whose higher forms unwind a fiber when they drop
// it. A lane must never be unwound: after a trap or a deadlock its fiber is abandoned.
#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <type_traits>

#include "emu/abi/lane.h"

namespace warpsan::emu {

static_assert(std::is_same_v<Context, boost::context::detail::fcontext_t>);

// Saves the caller's context in `save`, and continues `next`.
[[gnu::always_inline]] inline void switch_context(Context& save, Context next) {
  const auto from = boost::context::detail::jump_fcontext(next, static_cast<void*>(&save));
  *static_cast<Context*>(from.data) = from.fctx;
}

}  // namespace warpsan::emu
