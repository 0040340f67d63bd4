// The functions that the headers declare and warpsan does not implement. A program that names them builds and runs,
// and ends with status 69 if it calls one.
//
// None of them reads its arguments or returns, so they are defined without their signatures, in a translation unit that
// does not see their declarations.
#include "emu/core/events/hooks.h"
#include "emu/core/memory/modules.h"

namespace {

[[noreturn, gnu::noinline]] void stop_at_call(const char* name) {
  warpsan::emu::hooks::on_unsupported(name, warpsan::emu::current_call_site());
}

}  // namespace

#define WARPSAN_STOP(name) \
  extern "C" void name() { stop_at_call(#name); }

#define WARPSAN_ABSENT(name, ...) WARPSAN_STOP(name)
#include <warpsan/api/absent_calls.def>
#undef WARPSAN_ABSENT

#define WARPSAN_STOP_IF_PLAIN(name)
#define WARPSAN_STOP_IF_STREAM(name)
#define WARPSAN_STOP_IF_ABSENT(name) WARPSAN_STOP(name)
#define WARPSAN_CALL(kind, name, ...) WARPSAN_STOP_IF_##kind(name)
#define WARPSAN_REVISION(kind, name, suffix, ...) WARPSAN_STOP_IF_##kind(name##suffix)
#define WARPSAN_ALIAS(kind, name, suffix) WARPSAN_STOP_IF_##kind(name##suffix)
#include <warpsan/driver/calls.def>

#define WARPSAN_ABSENT(Result, name, ...) WARPSAN_STOP(name)
#include <warpsan/absent/cufft.def>
#include <warpsan/absent/cufftXt.def>
#include <warpsan/absent/cusolver.def>
#include <warpsan/absent/cusolverDn.def>
#include <warpsan/absent/cusolverSp.def>
#include <warpsan/absent/cusparse.def>
#include <warpsan/absent/nvml.def>
#include <warpsan/absent/nvrtc.def>
