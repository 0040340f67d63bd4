#include "emu/api/contexts.h"

#include <list>

#include "emu/api/allocation.h"
#include "emu/api/devices.h"
#include "emu/api/events.h"
#include "emu/api/ordering.h"

namespace warpsan::api {
namespace {

struct Contexts {
  bool initialised = false;
  std::unordered_map<CUctx_st*, Context> by_handle;
  std::array<Context*, kMaxDevices> primaries{};
  std::list<std::vector<Context*>> stacks;
  // An allocation that is not here belongs to its device's primary context.
  std::unordered_map<const emu::Object*, Context*> owners;
};

Contexts& contexts() { return global<Contexts>(); }

Context& add_context(int device) {
  auto* const handle = reinterpret_cast<CUctx_st*>(next_handle());
  return contexts().by_handle[handle] = {.handle = handle, .device = device};
}

bool outlasts_contexts(const emu::Object& object) {
  return object.family == emu::Family::variable || object.family == emu::Family::reservation ||
         object.space == Space::scratch || (object.api_flags & kStreamOrdered) != 0;
}

void release_memory_of(const Context& context) {
  std::vector<emu::Object*> doomed;
  emu::for_each_live_object([&](emu::Object& object) {
    if (!outlasts_contexts(object) && &owner_of(object) == &context) doomed.push_back(&object);
  });
  for (emu::Object* object : doomed) {
    forget_advice(*object);
    contexts().owners.erase(object);
    emu::release(*object, host_thread().site);
  }
}

}  // namespace

void initialise() { contexts().initialised = true; }

void require_driver_state(Needs needs) {
  if (needs == Needs::nothing) return;
  require(contexts().initialised, "cuInit has not been called", cudaErrorInitializationError);
  if (needs == Needs::context) current_context();
}

Context& primary_context(int device) {
  Context*& context = contexts().primaries.at(valid_device(device));
  if (context == nullptr) {
    context = &add_context(device);
    context->primary = true;
  }
  return *context;
}

Context& create_context(int device) {
  Context& context = add_context(valid_device(device));
  context.active = true;
  return context;
}

Context& context_of(CUctx_st* handle) {
  const auto found = contexts().by_handle.find(handle);
  require(found != contexts().by_handle.end() && (found->second.active || found->second.primary),
          "the context was never created, or has been destroyed", cudaErrorDeviceUninitialized);
  return found->second;
}

Context& current_context() {
  Context* context = host_thread().context;
  require(context != nullptr, "the calling thread has no current context", cudaErrorDeviceUninitialized);
  require(context->active, "the current context has been destroyed", cudaErrorContextIsDestroyed);
  return *context;
}

void make_current(Context& context) {
  host_thread().context = &context;
  host_thread().device = context.device;
}

void push_context(Context& context) {
  HostThread& thread = host_thread();
  if (thread.pushed_contexts == nullptr) thread.pushed_contexts = &contexts().stacks.emplace_back();
  if (thread.context != nullptr) thread.pushed_contexts->push_back(thread.context);
  make_current(context);
}

void pop_context() {
  HostThread& thread = host_thread();
  thread.context = nullptr;
  if (thread.pushed_contexts == nullptr || thread.pushed_contexts->empty()) return;
  make_current(*thread.pushed_contexts->back());
  thread.pushed_contexts->pop_back();
}

void bind_runtime_context() {
  HostThread& thread = host_thread();
  if (thread.context == nullptr) make_current(primary_context(thread.device));
  if (thread.context->primary) thread.context->active = thread.context->held_by_runtime = true;
  current_context();
}

void destroy_context(Context& context) {
  for (const emu::OperationRef& operation : work_to_await(context.device)) wait_ignoring_failure(operation);
  forget_device_failure();
  global<Streams>().remove_if([&](const Stream& stream) { return stream.context == &context; });
  global<Events>().remove_if([&](const Event& event) { return event.context == &context; });
  release_memory_of(context);
  context.active = context.held_by_runtime = false;
  if (context.primary) {
    context.flags = 0;
    reset_device(context.device);
  }
}

void assign_to_context(const emu::Object& object) {
  Context* context = host_thread().context;
  if (context != nullptr && !context->primary) {
    contexts().owners[&object] = context;
  } else {
    contexts().owners.erase(&object);  // the descriptor may have served an earlier allocation
  }
}

Context& owner_of(const emu::Object& object) {
  const auto found = contexts().owners.find(&object);
  return found != contexts().owners.end() ? *found->second : primary_context(object.device);
}

}  // namespace warpsan::api
