// Stream-ordered allocation. A pool only keeps statistics: reusing its memory would hide uses after a free.
#include <algorithm>

#include "emu/api/allocation.h"
#include "emu/api/capture.h"
#include "emu/api/devices.h"
#include "emu/api/ordering.h"

namespace warpsan::api {
namespace {

struct Pool {
  static constexpr const char* kNoun = "memory pool";
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  cudaMemPool_t handle = nullptr;
  int device = 0;
  Space space = Space::global;
  std::array<int, 3> reuse = {1, 1, 1};  // the three cudaMemPoolReuse attributes
  std::uint64_t release_threshold = 0, used = 0, most_used = 0, limit = 0;
  emu::Permissions permissions{};
};

struct Pools : Registry<cudaMemPool_t, Pool> {
  std::array<cudaMemPool_t, kMaxDevices> defaults{}, chosen{};
  std::unordered_map<const emu::Object*, std::shared_ptr<Pool>> origins;
};

Pools& pools() { return global<Pools>(); }

cudaMemPool_t add_pool(const Pool& described) {
  const auto pool = std::make_shared<Pool>(described);
  pool->permissions = only_for(pool->device);
  return pool->handle = pools().add(pool);
}

int device_of_pool(const cudaMemLocation* location, cudaMemAllocationType type) {
  if (required(location).type != cudaMemLocationTypeDevice || type != cudaMemAllocationTypePinned)
    unsupported("default pools of host or managed memory");
  return location->id;
}

cudaMemPool_t default_pool(int device) {
  cudaMemPool_t& handle = pools().defaults.at(valid_device(device));
  if (handle == nullptr) handle = add_pool({.device = device});
  return handle;
}

cudaMemPool_t current_pool(int device) {
  cudaMemPool_t chosen = pools().chosen.at(valid_device(device));
  return chosen != nullptr ? chosen : default_pool(device);
}

void choose_pool(int device, cudaMemPool_t pool) {
  require(pools().at(pool)->device == valid_device(device), "the pool belongs to another device");
  pools().chosen.at(device) = pool;
}

void apply_permissions(const Pool& pool, const emu::Object& object) {
  if (device_count() > 1 && pool.space == Space::global)
    emu::set_permissions(object.begin, object.size, pool.permissions);
}

void allocate_in_order(void** pointer, std::size_t bytes, cudaMemPool_t handle, Stream& stream) {
  required(pointer) = nullptr;
  const std::shared_ptr<Pool> pool = pools().at(handle);
  if (bytes == 0) return;
  if (stream.capture == nullptr) forbid_unsafe_call_in_capture();
  require(pool->limit == 0 || bytes <= pool->limit - pool->used, "the pool is full", cudaErrorMemoryAllocation);
  emu::Object& object = allocate(bytes, pool->space, emu::Family::device, pool->device);
  object.api_flags = kStreamOrdered;
  apply_permissions(*pool, object);
  if (stream.capture != nullptr) {
    object.recurs = true;
  } else {
    pools().origins[&object] = pool;
    pool->used += bytes;
    pool->most_used = std::max(pool->most_used, pool->used);
  }
  *pointer = object.data();
  enqueue(stream, emu::Allocation{&object});
}

int* reuse_switch(Pool& pool, cudaMemPoolAttr attribute) {
  require(attribute >= cudaMemPoolReuseFollowEventDependencies && attribute <= cudaMemPoolAttrUsedMemHigh,
          "there is no such attribute");
  return attribute < cudaMemPoolAttrReleaseThreshold ? &pool.reuse.at(attribute - 1) : nullptr;
}

std::uint64_t& counter(Pool& pool, cudaMemPoolAttr attribute) {
  if (attribute == cudaMemPoolAttrReleaseThreshold) return pool.release_threshold;
  const bool high = attribute == cudaMemPoolAttrReservedMemHigh || attribute == cudaMemPoolAttrUsedMemHigh;
  return high ? pool.most_used : pool.used;
}

}  // namespace

emu::Protection protection_of(cudaMemAccessFlags flags) {
  switch (flags) {
    case cudaMemAccessFlagsProtReadWrite: return emu::Protection::read_write;
    case cudaMemAccessFlagsProtRead: return emu::Protection::read_only;
    default: return emu::Protection::no_access;
  }
}

emu::Permissions only_for(int device) {
  emu::Permissions permissions;
  permissions.fill(emu::Protection::no_access);
  permissions.at(device) = emu::Protection::read_write;
  return permissions;
}

emu::Permissions with_access(emu::Permissions permissions, std::span<const cudaMemAccessDesc> access) {
  require(access.empty() || access.data() != nullptr, "the list of access is null");
  for (const cudaMemAccessDesc& each : access) {
    if (each.location.type == cudaMemLocationTypeDevice)
      permissions.at(valid_device(each.location.id)) = protection_of(each.flags);
  }
  return permissions;
}

void return_to_pool(emu::Object& object) {
  object.api_flags &= ~kHeldByGraph;
  if (const auto origin = pools().origins.extract(&object)) origin.mapped()->used -= object.size;
}

cudaMemPool_t pool_of(const emu::Object& object) {
  const auto origin = pools().origins.find(&object);
  return origin != pools().origins.end() ? origin->second->handle : nullptr;
}

extern "C" {

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return call(__func__, [&] {
    Stream& target = stream_of(stream);
    allocate_in_order(pointer, bytes, current_pool(target.queue->device), target);
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return call(__func__, [&] { allocate_in_order(pointer, bytes, pool, stream_of(stream)); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call(__func__, [&] {
    Stream& target = stream_of(stream);
    if (pointer == nullptr) return;
    if (target.capture != nullptr) return capture_work(target, emu::Free{&object_for_free_node(pointer)});
    forbid_unsafe_call_in_capture();
    emu::Object& object = object_to_free(pointer, emu::Family::device);
    require(object.space != Space::managed || (object.api_flags & kStreamOrdered) != 0,
            "memory from cudaMallocManaged must be freed with cudaFree", cudaErrorNotSupported);
    if ((object.api_flags & kFreeQueued) != 0) {
      // Once the first free has happened, this one is reported like any other double free.
      for (int device = 0; device < device_count(); ++device) synchronize_device(device);
      object_to_free(pointer, emu::Family::device);
    }
    object.api_flags |= kFreeQueued;
    return_to_pool(object);
    enqueue(target, emu::Free{&object});
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return call(__func__, [&] {
    cudaMemPool_t& result = required(pool);
    const cudaMemLocation location = required(properties).location;
    require(properties->allocType != cudaMemAllocationTypeInvalid, "the allocation type is not set");
    if (properties->handleTypes != cudaMemHandleTypeNone) unsupported("memory pools shared between processes");
    Pool created{.limit = properties->maxSize};
    if (location.type == cudaMemLocationTypeDevice) {
      created.device = valid_device(location.id);
    } else {
      created.space = Space::pinned;
    }
    if (properties->allocType == cudaMemAllocationTypeManaged) created.space = Space::managed;
    result = add_pool(created);
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return call(__func__, [&] {
    require(pools().defaults.at(pools().at(pool)->device) != pool, "a default pool cannot be destroyed");
    pools().take(pool);
    std::ranges::replace(pools().chosen, pool, nullptr);
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*bytes_to_keep*/) {
  return call(__func__, [&] {
    std::ignore = pools().at(pool);
    forbid_unsafe_call_in_capture();
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call(__func__, [&] {
    Pool& target = *pools().at(pool);
    if (int* reuse = reuse_switch(target, attribute)) {
      *reuse = required(static_cast<int*>(value));
      return;
    }
    const std::uint64_t wanted = required(static_cast<std::uint64_t*>(value));
    std::uint64_t& field = counter(target, attribute);
    require(&field != &target.used, "the attribute is read-only");
    require(&field != &target.most_used || wanted == 0, "a high-water mark can only be reset to 0");
    field = &field == &target.most_used ? target.used : wanted;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return call(__func__, [&] {
    Pool& source = *pools().at(pool);
    if (const int* reuse = reuse_switch(source, attribute)) {
      required(static_cast<int*>(value)) = *reuse;
    } else {
      required(static_cast<std::uint64_t*>(value)) = counter(source, attribute);
    }
  });
}

// It also covers what the pool has handed out already.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* access, size_t count) {
  return call(__func__, [&] {
    const std::shared_ptr<Pool> target = pools().at(pool);
    const emu::Permissions wanted = with_access(target->permissions, {access, count});
    require(target->space != Space::global || wanted.at(target->device) == emu::Protection::read_write,
            "a pool's own device always has access", cudaErrorInvalidDevice);
    target->permissions = wanted;
    for (const auto& [object, origin] : pools().origins) {
      if (origin == target) apply_permissions(*target, *object);
    }
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* location) {
  return call(__func__, [&] {
    const Pool& source = *pools().at(pool);
    const bool is_device = required(location).type == cudaMemLocationTypeDevice;
    emu::Protection protection =
        is_device ? source.permissions.at(valid_device(location->id)) : emu::Protection::no_access;
    if (source.space != Space::global) protection = emu::Protection::read_write;
    required(flags) = cudaMemAccessFlagsProtNone;
    if (protection == emu::Protection::read_only) *flags = cudaMemAccessFlagsProtRead;
    if (protection == emu::Protection::read_write) *flags = cudaMemAccessFlagsProtReadWrite;
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return call(__func__, [&] { required(pool) = default_pool(device); });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return call(__func__, [&] { required(pool) = current_pool(device); });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return call(__func__, [&] { choose_pool(device, pool); });
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* pool, cudaMemLocation* location, cudaMemAllocationType type) {
  return call(__func__, [&] { required(pool) = default_pool(device_of_pool(location, type)); });
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t* pool, cudaMemLocation* location, cudaMemAllocationType type) {
  return call(__func__, [&] { required(pool) = current_pool(device_of_pool(location, type)); });
}

cudaError_t cudaMemSetMemPool(cudaMemLocation* location, cudaMemAllocationType type, cudaMemPool_t pool) {
  return call(__func__, [&] { choose_pool(device_of_pool(location, type), pool); });
}
}

}  // namespace warpsan::api
