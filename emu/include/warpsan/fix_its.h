// Helpers that fix-its write into code that nvcc accepts and clang does not. tools/nvcc/fix_its.h lists the fix-its.
#pragma once

#include <stddef.h>
#include <warpsan/device/common.h>

#include <initializer_list>
#include <type_traits>

#ifdef __CUDA__
#include <warpsan/api/device_runtime.h>
#endif

namespace warpsan {
namespace fix_its {

template <class T>
union Unconstructed {
  WARPSAN_HOST_DEVICE Unconstructed() {}
  WARPSAN_HOST_DEVICE ~Unconstructed() {}
  T value;
};

// Initialises an array whose length is not a constant.
template <class T>
decltype(nullptr) initialise(T* first, size_t bytes, std::initializer_list<device::NotDeduced<T>> values) {
  for (size_t i = 0; i < bytes / sizeof(T); ++i) first[i] = i < values.size() ? values.begin()[i] : T();
  return nullptr;
}

// Arithmetic on void* counts bytes. `p - n` becomes `p + Bytes() - n`, and `p += n` becomes `p += Bytes() = n`.
struct Bytes {
  ptrdiff_t count = 0;
  WARPSAN_HOST_DEVICE Bytes& operator=(ptrdiff_t bytes) {
    count = bytes;
    return *this;
  }
};

template <class Void>
struct ByteAddress {
  Void* address;
  WARPSAN_HOST_DEVICE Void* operator+(ptrdiff_t bytes) const { return (char*)address + bytes; }
  WARPSAN_HOST_DEVICE Void* operator-(ptrdiff_t bytes) const { return (char*)address - bytes; }
  template <class Other>
  WARPSAN_HOST_DEVICE ptrdiff_t operator-(Other* other) const {
    return (char*)address - (char*)other;
  }
};

template <class Void>
WARPSAN_HOST_DEVICE ByteAddress<Void> operator+(Void* address, Bytes) {
  return {address};
}
template <class Void>
WARPSAN_HOST_DEVICE Void*& operator+=(Void*& address, Bytes bytes) {
  return address = address + Bytes() + bytes.count;
}
template <class Void>
WARPSAN_HOST_DEVICE Void*& operator-=(Void*& address, Bytes bytes) {
  return address = address + Bytes() - bytes.count;
}

// `p++` becomes `stepping(p)++`.
template <class Void>
struct Stepping {
  Void*& address;
  WARPSAN_HOST_DEVICE Void*& operator++() const { return address += Bytes() = 1; }
  WARPSAN_HOST_DEVICE Void*& operator--() const { return address -= Bytes() = 1; }
  WARPSAN_HOST_DEVICE Void* operator++(int) const { return ++*this + Bytes() - 1; }
  WARPSAN_HOST_DEVICE Void* operator--(int) const { return --*this + Bytes() + 1; }
};
template <class Void>
WARPSAN_HOST_DEVICE Stepping<Void> stepping(Void*& address) {
  return {address};
}

#ifdef __CUDA__
namespace device_runtime = ::warpsan::device_runtime;

// Clang lets a __host__ __device__ function name a kernel, and objects only if it finds that device code calls the
// function. It does not follow a call through a variable. So a launch, or a kernel's address, goes into such a lambda,
// which unseen() calls.
template <class Lambda>
WARPSAN_HOST_DEVICE auto call(Lambda& lambda) {
  return lambda();
}
template <class Lambda>
constexpr auto kCall = &call<Lambda>;
template <class Lambda>
WARPSAN_HOST_DEVICE auto unseen(Lambda lambda) {
  return kCall<Lambda>(lambda);
}

// Takes the place of something that device code cannot call here, so that the run stops only if it gets there.
template <class Result>
struct Absent {
  const char* feature;
  template <class... Arguments>
  WARPSAN_DEVICE Result operator()(const Arguments&...) const {
    __warpsan_unsupported(feature);
  }
};
#endif

// The class that a reference or a pointer refers to.
template <class Handle>
using ClassOf =
    typename std::remove_cv<typename std::remove_pointer<typename std::remove_reference<Handle>::type>::type>::type;

}  // namespace fix_its
}  // namespace warpsan

// A function's __shared__ variable, which nvcc never constructs or destroys. Its declaration has moved into the struct
// `Holder`. The reference is static, so that no lambda captures a copy. Reports leave the storage's suffix out.
#define WARPSAN_UNCONSTRUCTED(Holder, name)                                                                 \
  alignas(Holder) __shared__ warpsan::fix_its::Unconstructed<decltype(Holder::name)> name##__unconstructed; \
  static constexpr auto& name = name##__unconstructed.value
