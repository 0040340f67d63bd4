// The runtime's side of the calls that device code makes (<warpsan/api/device_requests.h>). It runs on a lane's fiber,
// often inside the API call that launched the kernel, so it must not take the API's lock.
#include <fmt/core.h>

#include <cstring>
#include <span>

#include "emu/abi/entry_points.h"
#include "emu/api/child_launches.h"
#include "emu/api/clusters.h"
#include "emu/api/copies.h"
#include "emu/api/launch.h"
#include "emu/core/device/parents_pointers.h"
#include "emu/support/assertion.h"

namespace warpsan::api {
namespace {

using device_runtime::Request;

// A pointer may be a member of an argument, so every word is looked at.
void tag_parents_pointers(const DeviceCaller& caller, std::span<std::byte> parameters) {
  for (std::size_t offset = 0; offset + sizeof(void*) <= parameters.size(); offset += sizeof(void*)) {
    std::uintptr_t word = 0;
    std::memcpy(&word, &parameters[offset], sizeof word);
    const Space space = emu::__warpsan_rt_space_of(&caller.lane, &caller.site, reinterpret_cast<const void*>(word));
    if (space != Space::shared && space != Space::local) continue;
    word = emu::tag_parents_pointer(word, space);
    std::memcpy(&parameters[offset], &word, sizeof word);
  }
}

const emu::Kernel& child_kernel(const char* symbol) {
  const emu::Kernel* kernel = emu::find_kernel_by_symbol(symbol);
  if (kernel == nullptr || !kernel->code.exists())
    fail(cudaErrorInvalidDeviceFunction, fmt::format("'{}' was not compiled for the device", symbol));
  return *kernel;
}

std::vector<void*> addresses_in_buffer(const emu::Kernel& kernel, void* parameters) {
  const emu::Object* buffer = emu::find_object(parameters);
  const bool fits = buffer != nullptr && !buffer->freed &&
                    buffer->contains(reinterpret_cast<std::uintptr_t>(parameters), kernel.parameter_bytes);
  require(fits || kernel.parameter_count == 0, "the buffer is too small for the kernel's arguments");
  std::vector<void*> addresses;
  for (const std::uint32_t offset : std::span(kernel.parameter_offsets, kernel.parameter_count))
    addresses.push_back(static_cast<std::byte*>(parameters) + offset);
  return addresses;
}

// `arguments_for` gives the addresses of a kernel's arguments.
template <class Arguments>
void launch_child(const DeviceCaller& caller, ChildLaunches& children, const char* symbol, Arguments arguments_for) {
  auto loss = emu::hooks::Loss::kernel;
  try {
    const device_runtime::Configuration shape = children.pop_configuration(caller);
    if (shape.grid.x == 0 || shape.grid.y == 0 || shape.grid.z == 0) loss = emu::hooks::Loss::call;
    const emu::Kernel& kernel = child_kernel(symbol);
    emu::Launch launch = make_launch(kernel, shape.grid, shape.block, arguments_for(kernel).data(), shape.shared_bytes);
    require_cluster_shape_if_demanded(launch);
    tag_parents_pointers(caller, launch.parameters);
    children.queue(caller, shape.stream, std::move(launch), "kernel launch");
  } catch (Failure& failure) {
    // Device code still gets the error that the host did before CUDA 13.
    if (failure.error == cudaErrorInvalidValue) failure.error = cudaErrorInvalidConfiguration;
    children.note_refused_launch(caller, failure, loss);
    throw;
  }
}

emu::Region global_region(const DeviceCaller& caller, const char* api, const cudaPitchedPtr& pitched, cudaPos position,
                          const emu::Extent& box) {
  require_box(pitched, position, box, cudaErrorInvalidPitchValue);
  const emu::Region region = pitched_region(pitched, position);
  if (emu::find_object(region.start) != nullptr) return region;
  emu::hooks::on_bad_api_pointer(api, region.start,
                                 "a copy or fill that device code queues runs as a child of its kernel, so it can "
                                 "reach global memory, but no shared or local memory.",
                                 &caller.site);
  fail_as_reported(cudaErrorInvalidValue);
}

// The name of the simplest call that takes such a box.
const char* name_by_dimensions(const emu::Extent& box, const std::array<const char*, 3>& names) {
  if (box.depth != 1) return names[2];
  return box.height != 1 ? names[1] : names[0];
}

void queue_copy(const DeviceCaller& caller, ChildLaunches& children, const device_runtime::Copy& request) {
  const cudaMemcpy3DParms& copy = request.box;
  require(copy.kind == cudaMemcpyDeviceToDevice || copy.kind == cudaMemcpyDefault,
          "device code can copy only within the device", cudaErrorInvalidMemcpyDirection);
  require(copy.srcArray == nullptr && copy.dstArray == nullptr, "device code cannot copy arrays");
  const emu::Extent box = {copy.extent.width, copy.extent.height, copy.extent.depth};
  if (is_empty(box)) return;
  const char* api = name_by_dimensions(box, {"cudaMemcpyAsync", "cudaMemcpy2DAsync", "cudaMemcpy3DAsync"});
  children.queue(caller, request.stream,
                 emu::Copy{global_region(caller, api, copy.dstPtr, copy.dstPos, box),
                           global_region(caller, api, copy.srcPtr, copy.srcPos, box), box, nullptr},
                 api);
}

void queue_fill(const DeviceCaller& caller, ChildLaunches& children, const device_runtime::Fill& fill) {
  const emu::Extent box = {fill.extent.width, fill.extent.height, fill.extent.depth};
  if (is_empty(box)) return;
  const char* api = name_by_dimensions(box, {"cudaMemsetAsync", "cudaMemset2DAsync", "cudaMemset3DAsync"});
  children.queue(caller, fill.stream,
                 emu::Fill{global_region(caller, api, fill.to, {}, box), box, static_cast<unsigned char>(fill.value)},
                 api);
}

void use_handles(const DeviceCaller& caller, ChildLaunches& children, Request request,
                 device_runtime::Handles& handles) {
  switch (request) {
    case Request::create_stream:
      // The documents ask for cudaStreamNonBlocking, but a GPU takes either flag for it.
      require(handles.flags <= cudaStreamNonBlocking, "the flags are not stream flags");
      handles.stream = children.create_stream(caller);
      return;
    case Request::create_event:
      require((handles.flags & cudaEventDisableTiming) != 0, "an event of device code needs cudaEventDisableTiming");
      handles.event = children.create_event();
      return;
    case Request::destroy_stream: return children.destroy_stream(handles.stream);
    case Request::destroy_event: return children.destroy_event(handles.event);
    default:
      require(handles.flags == 0, "the flags must be 0");
      if (request == Request::record_event) return children.record_event(caller, handles.event, handles.stream);
      return children.wait_for_event(caller, handles.event, handles.stream);
  }
}

template <class Ask>
void ask_host_api(const DeviceCaller& caller, Ask ask) {
  if (const cudaError_t error = ask_for_device_code(caller.grid().stream->device, ask)) fail_as_reported(error);
}

// `ask` is the host's call, less its arguments after the first.
template <class Answer, class Ask>
void answer(const DeviceCaller& caller, device_runtime::Question& question, Ask ask) {
  Answer value{};
  ask_host_api(caller, [&] { return ask(&value); });
  question.answer = static_cast<std::size_t>(value);
}

void answer_question(const DeviceCaller& caller, Request request, device_runtime::Question& question) {
  switch (request) {
    case Request::ask_device_count: return answer<int>(caller, question, cudaGetDeviceCount);
    case Request::ask_cache_config: return answer<cudaFuncCache>(caller, question, cudaDeviceGetCacheConfig);
    case Request::ask_limit:
      return answer<std::size_t>(caller, question, [&](std::size_t* value) {
        return cudaDeviceGetLimit(value, static_cast<cudaLimit>(question.subject));
      });
    default:
      return answer<int>(caller, question, [&](int* value) {
        return cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(question.subject), question.device);
      });
  }
}

void answer_about_kernel(const DeviceCaller& caller, Request request, device_runtime::KernelQuestion& question) {
  const void* stub = child_kernel(question.symbol).host_stub;
  ask_host_api(caller, [&] {
    if (request == Request::ask_kernel_attributes) return cudaFuncGetAttributes(&question.attributes, stub);
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(&question.resident_blocks, stub, question.block_size,
                                                         question.shared_bytes);
  });
}

void serve(const DeviceCaller& caller, ChildLaunches& children, Request request, void* argument) {
  switch (request) {
    case Request::configure:
      return children.push_configuration(caller, *static_cast<device_runtime::Configuration*>(argument));
    case Request::launch: {
      const auto& called = *static_cast<device_runtime::KernelCall*>(argument);
      return launch_child(caller, children, called.symbol, [&](const emu::Kernel& kernel) {
        return std::span(called.arguments, kernel.parameter_count);
      });
    }
    case Request::launch_packed: {
      const auto& called = *static_cast<device_runtime::PackedCall*>(argument);
      return launch_child(caller, children, called.symbol,
                          [&](const emu::Kernel& kernel) { return addresses_in_buffer(kernel, called.parameters); });
    }
    case Request::copy: return queue_copy(caller, children, *static_cast<device_runtime::Copy*>(argument));
    case Request::fill: return queue_fill(caller, children, *static_cast<device_runtime::Fill*>(argument));
    case Request::create_stream:
    case Request::destroy_stream:
    case Request::create_event:
    case Request::destroy_event:
    case Request::record_event:
    case Request::wait_for_event:
      return use_handles(caller, children, request, *static_cast<device_runtime::Handles*>(argument));
    case Request::ask_device_count:
    case Request::ask_attribute:
    case Request::ask_limit:
    case Request::ask_cache_config:
      return answer_question(caller, request, *static_cast<device_runtime::Question*>(argument));
    case Request::ask_kernel_attributes:
    case Request::ask_occupancy:
      return answer_about_kernel(caller, request, *static_cast<device_runtime::KernelQuestion*>(argument));
    case Request::fail: fail_as_reported(*static_cast<cudaError_t*>(argument));
    case Request::get_last_error:
    case Request::peek_at_last_error: break;
  }
  WARPSAN_CHECK(false);
}

cudaError_t result_of_request(const DeviceCaller& caller, Request request, void* argument) {
  // A launch that must leave no trace, such as a probe of a comparator, queues nothing.
  if (request <= Request::fill && !emu::hooks::may_have_effects(caller.lane)) return cudaSuccess;
  ChildLaunches& children = ChildLaunches::of(caller.grid());
  if (request == Request::get_last_error) return children.read_last_error(caller, ChildLaunches::Afterwards::clear);
  if (request == Request::peek_at_last_error) return children.read_last_error(caller, ChildLaunches::Afterwards::keep);
  const cudaError_t error = error_from([&] { serve(caller, children, request, argument); });
  if (error != cudaSuccess) children.set_last_error(caller, error);
  return error;
}

}  // namespace
}  // namespace warpsan::api

std::uint64_t warpsan::emu::__warpsan_rt_device_runtime(Lane* lane, const Site* site, unsigned call, void* arguments) {
  return api::result_of_request({*lane, *site}, static_cast<device_runtime::Request>(call), arguments);
}
