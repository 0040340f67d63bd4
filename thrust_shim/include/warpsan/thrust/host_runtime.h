// The half of a call on the host that depends on no user type; detectors/contracts/host_calls.h has the method.
#pragma once

#include <warpsan/thrust/runtime.h>

// Makes its caller watched code. The compiler takes the call away, and nothing defines it.
extern "C" void __warpsan_watch_caller() noexcept;

namespace warpsan::thrust_shim {

class HostCall;

// Null for a call that is not checked: a vector's own, or one inside another. The stack below `frame` is the call's.
HostCall* begin_host_call(const char* name, const void* frame);
// Ends the checks that come before the algorithm runs, which may use scratch memory and report preconditions.
void start_running(HostCall& call);
void end_host_call(HostCall* call);

const Algorithm& algorithm_of(const HostCall& call);
// Whether a recent call from the same line has asked this about the same range.
bool repeats_last_call(const HostCall& call, const volatile void* first, Index count);

// The range in `role` has these elements at consecutive positions. Its contract says whether it writes them.
void add_elements(HostCall& call, Role role, Index position, const volatile void* first, std::size_t element_bytes,
                  Index count);
void note_host_iterator(HostCall& call, Role role, const char* iterator_type);
// Reports that the range reaches `offset`, where its vector's elements end at offset `end`.
void note_overrun(HostCall& call, Role role, long long offset, long long end);

// Runs `work` so that the program cannot tell. Returns false if that had to be given up.
bool rehearse(HostCall& call, Callback<> work);
// In a rehearsal: the reads that follow are made for this position. Returns false if the call has room for no more.
bool read_as(HostCall& call, Role role, Index position);
void stop_reading(HostCall& call);

// Around each real call of a functor. Its calls are for consecutive positions, from `first` up to `end` and over again.
void enter_functor(HostCall& call, Role role, Index first, Index end);
void add_argument(HostCall& call, const volatile void* address, std::size_t bytes);
void leave_functor(HostCall& call);

}  // namespace warpsan::thrust_shim
