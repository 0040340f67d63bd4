// How a library of parallel algorithms has its calls judged by contract, not by thread. Plain C++11.
//
// Between begin and end, the launches that the host thread makes (all on one stream) form one call. Their device code
// names a role and a position with __warpsan_tag() before it touches the user's memory. Two accesses of the call that
// share a byte, one of them a write, then race unless the contract allows it, whatever barriers or launches lie
// between them. Towards other work the call is ordered as its launches are. Copies in a call are ordinary copies.
#pragma once

namespace warpsan {

enum class Overlap : unsigned char { never, same_position, always };

struct ContractRole {
  const char* name;  // a noun phrase such as "the keys range" or "the comparator"
  bool range;        // a range must stay within its container's size; a functor's own accesses need not
  // What to do if work that is not ordered with the call uses this role's memory too. Null for the usual advice.
  const char* hint_if_shared;
};

struct ContractRule {
  Overlap overlap;
  const char* rule;  // one sentence
  const char* hint;  // a legal alternative
};

// Must outlive the run, with all that it points to.
struct Contract {
  const char* algorithm;  // such as "thrust::sort_by_key"
  unsigned role_count;    // at most 16
  const ContractRole* roles;
  const ContractRule* rules;  // role_count rows of role_count, symmetric
  bool names_parameters;      // its ranges go by their parameters' names, as CUB's do: "d_in"
};

// The offsets that may be added to an iterator: from `lowest` up to, but not including, `end`.
struct Reach {
  long long lowest = -__LONG_LONG_MAX__;
  long long end = __LONG_LONG_MAX__;
};

}  // namespace warpsan

extern "C" {

// Every position that is tagged in the call is below `positions`. Calls nest: only the outermost counts, and the
// result says whether this is it. Tags in an inner call are read against the outermost contract.
bool __warpsan_call_begin(const warpsan::Contract* contract, unsigned long long positions);
void __warpsan_call_end();

// Zero-filled memory that both sides may use and nothing checks. It orders nothing, and lives until the outermost
// call and its launches have ended. Device code is fastest when it passes the pointer through __warpsan_unchecked().
// Null if the device is out of memory.
void* __warpsan_call_scratch(unsigned long bytes);

// Launches made while this is on leave no trace: they write only local and scratch memory, print nothing and report
// nothing, and a thread that fails just ends.
void __warpsan_call_probing(bool on);

// Reports a broken precondition at the user's call. The strings are copied. One report is kept per call site and rule.
void __warpsan_call_precondition(const char* message, const char* rule, const char* witness, const char* hint);

// Blocks until the call's launches so far have ended, so that the host may work in scratch memory. Orders nothing.
void __warpsan_call_settle();

// Reports that a range reaches `offset`, where its container's elements end at offset `end`. Device code has
// __warpsan_overrun() for this.
void __warpsan_call_overrun(unsigned role, long long offset, long long end);

// The call is about to read or write a range from the host. Reports one that leaves an object of the host's own, and
// returns how many of its bytes may be touched.
unsigned long __warpsan_call_host_range(const void* start, unsigned long bytes, bool writes);

// Says that the container whose storage starts at `data` now holds `bytes` bytes of elements. The rest of its capacity
// is off limits to ranges. A pointer to ordinary host memory is ignored.
void __warpsan_container_size(const void* data, unsigned long bytes, unsigned long capacity_bytes);
// The same for any memory, and the container is known to __warpsan_container_reach() until the function above is
// called for it. That must happen before the storage is given up.
void __warpsan_container_holds(const void* data, unsigned long bytes, unsigned long capacity_bytes);
// The bounds of the container that holds `element`, in elements, where the checks of accesses do not see them.
void __warpsan_container_reach(const void* element, unsigned long element_bytes, warpsan::Reach* reach);
// Calls between these two are a container's own: they may pass its size, their ranges may overlap, and they are not
// counted. They nest.
void __warpsan_container_enter();
void __warpsan_container_leave();

// The schedule's seed: 0 asks for the plainest order.
unsigned long long __warpsan_seed();
}
