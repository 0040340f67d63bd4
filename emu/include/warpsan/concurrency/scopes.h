// libcu++'s scopes and memory orders. Where a real libcu++ has headers for them, its other parts use those, so we do
// too.
#pragma once

#include <warpsan/device/common.h>

#if __has_include(<cuda/std/__atomic/scopes.h>)
#include <cuda/std/__atomic/order.h>
#include <cuda/std/__atomic/scopes.h>
#else
namespace cuda {

enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread = 10 };

namespace std {
enum memory_order {
  memory_order_relaxed,
  memory_order_consume,
  memory_order_acquire,
  memory_order_release,
  memory_order_acq_rel,
  memory_order_seq_cst
};
}  // namespace std

using std::memory_order;
using std::memory_order_acq_rel;
using std::memory_order_acquire;
using std::memory_order_consume;
using std::memory_order_relaxed;
using std::memory_order_release;
using std::memory_order_seq_cst;

}  // namespace cuda
#endif

namespace warpsan {
namespace concurrency {

WARPSAN_HOST_DEVICE constexpr Scope to_scope(cuda::thread_scope scope) {
  return scope == cuda::thread_scope_system   ? Scope::system
         : scope == cuda::thread_scope_device ? Scope::device
         : scope == cuda::thread_scope_block  ? Scope::block
                                              : Scope::thread;
}

}  // namespace concurrency
}  // namespace warpsan
