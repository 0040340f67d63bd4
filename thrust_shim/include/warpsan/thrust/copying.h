// Copies on the device, and between it and the host.
#pragma once

#include <thrust/system/cuda/detail/cross_system.h>
#include <thrust/type_traits/is_trivially_relocatable.h>
#include <warpsan/thrust/ranges.h>

#include <iterator>

THRUST_NAMESPACE_BEGIN
namespace checked {

// A copy of bytes is faster than one of elements, and bytes that nothing wrote stay unwritten without being used.
template <class In>
constexpr bool reads_bytes() {
  if constexpr (is_contiguous<In>) {
    return std::is_trivially_copyable<ValueOf<In>>::value || thrust::is_trivially_relocatable<ValueOf<In>>::value;
  }
  return false;
}

template <class In, class Out>
constexpr bool copies_bytes() {
  if constexpr (reads_bytes<In>() && is_contiguous<Out>) return std::is_same<ValueOf<In>, ValueOf<Out>>::value;
  return false;
}

inline bool device_can_reach(const void* address) {
  cudaPointerAttributes attributes{};
  return cudaPointerGetAttributes(&attributes, address) == cudaSuccess && attributes.type != cudaMemoryTypeUnregistered;
}

// Otherwise the copy is the contract's business, or a fault that cudaMemcpy would forgive.
inline bool are_apart_on_device(const void* one, const void* other, std::size_t bytes) {
  const auto a = reinterpret_cast<std::uintptr_t>(one);
  const auto b = reinterpret_cast<std::uintptr_t>(other);
  return (a < b ? b - a : a - b) >= bytes && device_can_reach(one) && device_can_reach(other);
}

// As admitted(), for a range that the host goes through element by element. The runtime checks a copy of bytes itself.
template <class Iterator>
Index admitted_on_host(Role role, const Iterator& first, Index count) {
  const Index room = checked::admitted(role, first, count);
  if constexpr (is_contiguous<Iterator>) {
    constexpr std::size_t kSize = sizeof(ValueOf<Iterator>);
    if (room > 0)
      return __warpsan_call_host_range(checked::unwrapped(first), room * kSize, role == Role::output) / kSize;
  }
  return room;
}

template <class In, class Out>
void copy_contiguous(Call& call, Index count, In first, Out result, cudaMemcpyKind kind) {
  const Index readable = checked::admitted(Role::input, first, count);
  const Index writable = checked::admitted(Role::output, result, count);
  call.copy_bytes(checked::unwrapped(result), checked::unwrapped(first),
                  (readable < writable ? readable : writable) * sizeof(ValueOf<In>), kind);
}

template <class In, class Out>
Out copy_on_device(Call& call, Index count, In first, Out result) {
  if constexpr (copies_bytes<In, Out>()) {
    const std::size_t bytes = count * sizeof(ValueOf<In>);
    if (count > 0 && are_apart_on_device(checked::unwrapped(first), checked::unwrapped(result), bytes)) {
      checked::copy_contiguous(call, count, first, result, cudaMemcpyDeviceToDevice);
      return checked::advanced(result, count);
    }
  }
  checked::transfer(call, count, checked::range(Role::input, first), checked::range(Role::output, result));
  return checked::advanced(result, count);
}

template <class In, class Out>
Out copy_to_device(Call& call, Index count, In first, Out result) {
  using Value = ValueOf<In>;
  if constexpr (copies_bytes<In, Out>()) {
    if (count == 0) return result;
    checked::copy_contiguous(call, count, first, result, cudaMemcpyHostToDevice);
  } else {
    const Index readable = checked::admitted_on_host(Role::input, first, count);
    const auto staged = call.scratch<Value>(readable);
    for (Index i = 0; i < readable; ++i) {
      if (i > 0) ++first;
      ::new (static_cast<void*>(staged.data + i)) Value(*first);
    }
    checked::transfer(call, readable, staged, checked::range(Role::output, result));
  }
  return checked::advanced(result, count);
}

template <class In, class Out>
Out copy_to_host(Call& call, Index count, In first, Out result) {
  using Value = ValueOf<In>;
  if (count == 0) return result;
  if constexpr (copies_bytes<In, Out>()) {
    checked::copy_contiguous(call, count, first, result, cudaMemcpyDeviceToHost);
    return checked::advanced(result, count);
  } else {
    const auto staged = call.scratch<Value>(count);
    if constexpr (reads_bytes<In>()) {
      const Index readable = checked::admitted(Role::input, first, count);
      call.copy_bytes(staged.data, checked::unwrapped(first), readable * sizeof(Value), cudaMemcpyDefault);
    } else {
      checked::transfer(call, count, checked::range(Role::input, first), staged);
    }
    call.wait();
    const Index writable = checked::admitted_on_host(Role::output, result, count);
    for (Index i = 0; i < count; ++i, ++result) {
      if (i < writable) *result = staged.data[i];
    }
    return result;
  }
}

template <class System>
constexpr bool is_device = std::is_convertible<System*, cuda_cub::execution_policy<System>*>::value;

// Copies from system From to system To, of which one is the host's. It blocks under any policy, as the real one does.
template <class From, class To, class In, class Size, class Out>
Out copy_across(thrust::execution_policy<From>& from, thrust::execution_policy<To>& to, const char* name, In first,
                Size size, Out result) {
  if constexpr (is_device<From>) {
    From& policy = thrust::detail::derived_cast(from);
    return checked::run_in(cuda_cub::stream(policy), true, policy, name,
                           [&](Call& call) { return checked::copy_to_host(call, call.open(size), first, result); });
  } else {
    To& policy = thrust::detail::derived_cast(to);
    return checked::run_in(cuda_cub::stream(policy), true, policy, name,
                           [&](Call& call) { return checked::copy_to_device(call, call.open(size), first, result); });
  }
}

}  // namespace checked
THRUST_NAMESPACE_END
