// Loads and stores with cache hints, and address-space queries.
#pragma once

#include <stddef.h>
#include <warpsan/device/common.h>

template <class T>
WARPSAN_DEVICE T __ldg(const T* address) {
  __warpsan_require(address, 1, warpsan::Window::global);
  return *static_cast<const T*>(__warpsan_non_coherent(address));
}

// A cache hint orders nothing, so these are ordinary accesses to global memory.
#define WARPSAN_LOAD(name)                                  \
  template <class T>                                        \
  WARPSAN_DEVICE T name(const T* address) {                 \
    __warpsan_require(address, 1, warpsan::Window::global); \
    return *address;                                        \
  }
#define WARPSAN_STORE(name)                                                    \
  template <class T>                                                           \
  WARPSAN_DEVICE void name(T* address, warpsan::device::NotDeduced<T> value) { \
    __warpsan_require(address, 1, warpsan::Window::global);                    \
    *address = value;                                                          \
  }
WARPSAN_LOAD(__ldca)
WARPSAN_LOAD(__ldcg)
WARPSAN_LOAD(__ldcs)
WARPSAN_LOAD(__ldlu)
WARPSAN_LOAD(__ldcv)
WARPSAN_STORE(__stwb)
WARPSAN_STORE(__stcg)
WARPSAN_STORE(__stcs)
WARPSAN_STORE(__stwt)
#undef WARPSAN_STORE
#undef WARPSAN_LOAD

WARPSAN_DEVICE unsigned __isClusterShared(const void* address) {
  return __warpsan_space_of(address) == warpsan::Space::shared;
}
WARPSAN_DEVICE unsigned __isShared(const void* address) {
  const size_t offset = reinterpret_cast<size_t>(address) - reinterpret_cast<size_t>(__warpsan_shared_window());
  return __isClusterShared(address) &
         (offset >> warpsan::kBlockRankShift == __warpsan_register(warpsan::Register::cluster_rank));
}
WARPSAN_DEVICE unsigned __isLocal(const void* address) { return __warpsan_space_of(address) == warpsan::Space::local; }
WARPSAN_DEVICE unsigned __isConstant(const void* address) {
  return __warpsan_space_of(address) == warpsan::Space::constant;
}
// On a GPU, whatever lies outside the other windows is global.
WARPSAN_DEVICE unsigned __isGlobal(const void* address) {
  return !(__isClusterShared(address) | __isLocal(address) | __isConstant(address));
}

// Shared addresses must fit in 32 bits. The other spaces keep their generic addresses.
WARPSAN_DEVICE size_t __cvta_generic_to_shared(const void* address) {
  return static_cast<const char*>(address) - __warpsan_shared_window();
}
// The older, undocumented name, which programs declare for themselves.
extern "C" WARPSAN_DEVICE unsigned __nvvm_get_smem_pointer(void* address) { return __cvta_generic_to_shared(address); }
// By way of an integer: a pointer derived from the window would belong to the variable at its start.
WARPSAN_DEVICE void* __cvta_shared_to_generic(size_t offset) {
  return reinterpret_cast<void*>(reinterpret_cast<size_t>(__warpsan_shared_window()) + offset);
}
#define WARPSAN_SAME_ADDRESS(space)                                                                                  \
  WARPSAN_DEVICE size_t __cvta_generic_to_##space(const void* address) { return reinterpret_cast<size_t>(address); } \
  WARPSAN_DEVICE void* __cvta_##space##_to_generic(size_t address) { return reinterpret_cast<void*>(address); }
WARPSAN_SAME_ADDRESS(global)
WARPSAN_SAME_ADDRESS(constant)
WARPSAN_SAME_ADDRESS(local)
#undef WARPSAN_SAME_ADDRESS
