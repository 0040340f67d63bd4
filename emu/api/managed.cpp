// Advice about managed memory, and prefetches. They only move pages, so all that a program can see of them is their
// place in a stream and what a range then answers.
#include <algorithm>
#include <map>
#include <span>

#include "emu/api/allocation.h"
#include "emu/api/capture.h"
#include "emu/api/devices.h"
#include "emu/api/ordering.h"

namespace warpsan::api {
namespace {

constexpr std::uintptr_t kManagedPageBytes = 4096;

struct Pages {
  std::uintptr_t begin, end;
};

// A number for each page.
class PageValues {
 public:
  void set(Pages pages, int value) {
    const int after = at(pages.end);
    changes_.erase(changes_.lower_bound(pages.begin), changes_.lower_bound(pages.end));
    changes_[pages.begin] = value;
    changes_[pages.end] = after;
  }

  // cudaInvalidDeviceId, which is also what pages start with, unless they all have the same.
  [[nodiscard]] int common(Pages pages) const {
    const int first = at(pages.begin);
    const bool same = std::all_of(changes_.upper_bound(pages.begin), changes_.lower_bound(pages.end),
                                  [&](const auto& change) { return change.second == first; });
    return same ? first : cudaInvalidDeviceId;
  }

 private:
  [[nodiscard]] int at(std::uintptr_t address) const { return std::prev(changes_.upper_bound(address))->second; }

  std::map<std::uintptr_t, int> changes_ = {{0, cudaInvalidDeviceId}};
};

// Processors are devices, or cudaCpuDeviceId.
struct Advice {
  PageValues read_mostly, preferred, prefetched;
  std::map<int, PageValues> accessed_by;
};
using AdviceByObject = std::unordered_map<const emu::Object*, Advice>;

std::pair<Advice&, Pages> advice_on(const void* pointer, std::size_t bytes) {
  require(bytes != 0, "the range is empty");
  const emu::Object& object = require_space(pointer, bytes, Space::managed);
  const auto begin = reinterpret_cast<std::uintptr_t>(pointer);
  return {global<AdviceByObject>()[&object],
          {begin / kManagedPageBytes * kManagedPageBytes, round_up(begin + bytes, kManagedPageBytes)}};
}

int processor_at(cudaMemLocation location) {
  require(location.type != cudaMemLocationTypeInvalid, "the type of location is not set");
  return location.type == cudaMemLocationTypeDevice ? valid_device(location.id) : cudaCpuDeviceId;
}

int location_type_of(int processor) {
  if (processor == cudaInvalidDeviceId) return cudaMemLocationTypeInvalid;
  return processor == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
}

// Devices come before the host.
void list_accessors(const Advice& advice, Pages pages, std::span<int> list) {
  std::vector<int> found;
  for (const auto& [processor, values] : advice.accessed_by) {
    if (values.common(pages) == 1) found.push_back(processor);
  }
  if (!found.empty() && found.front() == cudaCpuDeviceId) std::ranges::rotate(found, found.begin() + 1);
  found.resize(list.size(), cudaInvalidDeviceId);
  std::ranges::copy(found, list.begin());
}

int answer(const Advice& advice, Pages pages, cudaMemRangeAttribute attribute) {
  switch (attribute) {
    case cudaMemRangeAttributeReadMostly: return advice.read_mostly.common(pages) == 1 ? 1 : 0;
    case cudaMemRangeAttributePreferredLocation:
    case cudaMemRangeAttributePreferredLocationId: return advice.preferred.common(pages);
    case cudaMemRangeAttributePreferredLocationType: return location_type_of(advice.preferred.common(pages));
    case cudaMemRangeAttributeLastPrefetchLocation:
    case cudaMemRangeAttributeLastPrefetchLocationId: return advice.prefetched.common(pages);
    case cudaMemRangeAttributeLastPrefetchLocationType: return location_type_of(advice.prefetched.common(pages));
    default: fail(cudaErrorInvalidValue, "the attribute is not a cudaMemRangeAttribute");
  }
}

void get_range_attribute(void* data, std::size_t data_bytes, cudaMemRangeAttribute attribute, const void* pointer,
                         std::size_t bytes) {
  const auto [advice, pages] = advice_on(pointer, bytes);
  const bool is_list = attribute == cudaMemRangeAttributeAccessedBy;
  require(data_bytes == sizeof(int) || (is_list && data_bytes != 0 && data_bytes % sizeof(int) == 0),
          "the size does not suit the attribute");
  int& first = required(static_cast<int*>(data));
  if (is_list) return list_accessors(advice, pages, {&first, data_bytes / sizeof(int)});
  first = answer(advice, pages, attribute);
}

}  // namespace

void forget_advice(const emu::Object& object) { global<AdviceByObject>().erase(&object); }

extern "C" {

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise what, cudaMemLocation location) {
  return call(__func__, [&] {
    const auto [advice, pages] = advice_on(pointer, bytes);
    switch (what) {
      case cudaMemAdviseSetReadMostly: return advice.read_mostly.set(pages, 1);
      case cudaMemAdviseUnsetReadMostly: return advice.read_mostly.set(pages, 0);
      case cudaMemAdviseSetPreferredLocation: return advice.preferred.set(pages, processor_at(location));
      case cudaMemAdviseUnsetPreferredLocation: return advice.preferred.set(pages, cudaInvalidDeviceId);
      case cudaMemAdviseSetAccessedBy: return advice.accessed_by[processor_at(location)].set(pages, 1);
      case cudaMemAdviseUnsetAccessedBy: return advice.accessed_by[processor_at(location)].set(pages, 0);
    }
    fail(cudaErrorInvalidValue, "the advice is not a cudaMemoryAdvise");
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  return call(__func__, [&] {
    const auto [advice, pages] = advice_on(pointer, bytes);
    require(flags == 0, "the flags must be 0");
    forbid_in_capturing_stream(stream_of(stream));
    advice.prefetched.set(pages, processor_at(location));
    enqueue(stream_of(stream), emu::Marker{});
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned flags) {
  return call(__func__, [&] {
    const emu::Object& object = require_space(pointer, bytes, Space::managed);
    require(pointer == object.data() && (bytes == 0 || bytes == object.size),
            "only a whole allocation can be attached");
    require(flags != cudaMemAttachSingle || stream != nullptr || host_thread().per_thread_default,
            "memory cannot be attached to the null stream alone");
    forbid_in_capturing_stream(stream_of(stream));
    enqueue(stream_of(stream), emu::Marker{});
  });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t data_bytes, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t bytes) {
  return call(__func__, [&] { get_range_attribute(data, data_bytes, attribute, pointer, bytes); });
}

cudaError_t cudaMemRangeGetAttributes(void** data, size_t* data_bytes, cudaMemRangeAttribute* attributes, size_t count,
                                      const void* pointer, size_t bytes) {
  return call(__func__, [&] {
    require(data != nullptr && data_bytes != nullptr && attributes != nullptr, "a list is null");
    for (std::size_t i = 0; i < count; ++i) get_range_attribute(data[i], data_bytes[i], attributes[i], pointer, bytes);
  });
}
}

}  // namespace warpsan::api
