// cuda::ptx's fences, both between threads and between proxies.
#pragma once

#include <warpsan/ptx/modifiers.h>

namespace warpsan {
namespace ptx {

#define WARPSAN_FENCE(name, text, ...) \
  WARPSAN_DEVICE void name(__VA_ARGS__) { asm volatile("fence." text ";" ::: "memory"); }

#define WARPSAN_FENCES(scope)                                                                                          \
  WARPSAN_FENCE(fence, "sc." #scope, sem_sc_t, scope_##scope##_t)                                                      \
  WARPSAN_FENCE(fence, "acq_rel." #scope, sem_acq_rel_t, scope_##scope##_t)                                            \
  WARPSAN_FENCE(fence, "acquire." #scope, sem_acquire_t, scope_##scope##_t)                                            \
  WARPSAN_FENCE(fence, "release." #scope, sem_release_t, scope_##scope##_t)                                            \
  WARPSAN_FENCE(fence_proxy_tensormap_generic, "proxy.tensormap::generic.release." #scope, sem_release_t,              \
                scope_##scope##_t)                                                                                     \
  template <int bytes>                                                                                                 \
  WARPSAN_DEVICE void fence_proxy_tensormap_generic(sem_acquire_t, scope_##scope##_t, const void* map, n32_t<bytes>) { \
    asm volatile("fence.proxy.tensormap::generic.acquire." #scope " [%0], %1;" ::"l"(map), "n"(bytes) : "memory");     \
  }
WARPSAN_FENCES(cta)
WARPSAN_FENCES(cluster)
WARPSAN_FENCES(gpu)
WARPSAN_FENCES(sys)
#undef WARPSAN_FENCES

WARPSAN_FENCE(fence_mbarrier_init, "mbarrier_init.release.cluster", sem_release_t, scope_cluster_t)
WARPSAN_FENCE(fence_sync_restrict, "acquire.sync_restrict::shared::cluster.cluster", sem_acquire_t, space_cluster_t,
              scope_cluster_t)
WARPSAN_FENCE(fence_sync_restrict, "release.sync_restrict::shared::cta.cluster", sem_release_t, space_shared_t,
              scope_cluster_t)

WARPSAN_FENCE(fence_proxy_alias, "proxy.alias", void)
WARPSAN_FENCE(fence_proxy_async, "proxy.async", void)
WARPSAN_FENCE(fence_proxy_async, "proxy.async.global", space_global_t)
WARPSAN_FENCE(fence_proxy_async, "proxy.async.shared::cluster", space_cluster_t)
WARPSAN_FENCE(fence_proxy_async, "proxy.async.shared::cta", space_shared_t)
WARPSAN_FENCE(fence_proxy_async_generic_sync_restrict,
              "proxy.async::generic.acquire.sync_restrict::shared::cluster.cluster", sem_acquire_t, space_cluster_t,
              scope_cluster_t)
WARPSAN_FENCE(fence_proxy_async_generic_sync_restrict,
              "proxy.async::generic.release.sync_restrict::shared::cta.cluster", sem_release_t, space_shared_t,
              scope_cluster_t)
#undef WARPSAN_FENCE

}  // namespace ptx
}  // namespace warpsan
