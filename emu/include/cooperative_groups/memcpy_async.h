// Copies that a group starts together. The destination belongs to the copy until the group has waited.
#pragma once

#ifdef __CUDA__
#include <cooperative_groups.h>
#include <warpsan/concurrency/async_copy.h>

namespace cooperative_groups {

template <class Group, class T, class Bytes>
__device__ void memcpy_async(const Group& group, T* destination, const T* source, const Bytes& bytes) {
  warpsan::concurrency::check_promise(destination, source, bytes);
  warpsan::concurrency::start_copy(group, destination, source, bytes);
  __warpsan_async_commit();
}

template <class Group, class T, class DestinationCount, class SourceCount>
__device__ void memcpy_async(const Group& group, T* destination, const DestinationCount& destination_count,
                             const T* source, const SourceCount& source_count) {
  const size_t count = ::min(static_cast<size_t>(destination_count), static_cast<size_t>(source_count));
  cooperative_groups::memcpy_async(group, destination, source, count * sizeof(T));
}

template <unsigned pending, class Group>
__device__ void wait_prior(const Group& group) {
  __warpsan_async_wait(pending);
  group.sync();
}

template <class Group>
__device__ void wait(const Group& group) {
  wait_prior<0>(group);
}

}  // namespace cooperative_groups
#endif
