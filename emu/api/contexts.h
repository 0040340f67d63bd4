// Contexts, which own memory, streams and events. The runtime API works in the calling thread's current context, and
// makes the device's primary context current if there is none.
//
// The contexts of one device share its default streams and its limits.
#pragma once

#include "emu/api/call.h"

struct CUctx_st;

namespace warpsan::api {

// Lives as long as the run, because it may still be current in some thread after it has been destroyed.
struct Context {
  CUctx_st* handle = nullptr;
  int device = 0;
  bool primary = false;
  bool active = false;  // a primary context can become active again
  unsigned flags = 0;

  // A primary context stays active while the program, or the runtime API, holds it.
  int retains = 0;
  bool held_by_runtime = false;
};

void initialise();
// Fails with the driver API's error if the need is not met.
void require_driver_state(Needs needs);

Context& primary_context(int device);
Context& create_context(int device);
// Fails unless the handle is of a primary context, or of another that has not been destroyed.
Context& context_of(CUctx_st* handle);
// Fails unless the calling thread has a current context that is active.
Context& current_context();

// Replaces the top of the calling thread's stack.
void make_current(Context& context);
void push_context(Context& context);
void pop_context();

// Gives the calling thread an active context for a call of the runtime API.
void bind_runtime_context();

// Waits for the device, releases all that the context owns, and leaves it inactive.
void destroy_context(Context& context);

// Gives a new allocation to the current context.
void assign_to_context(const emu::Object& object);
Context& owner_of(const emu::Object& object);

}  // namespace warpsan::api
