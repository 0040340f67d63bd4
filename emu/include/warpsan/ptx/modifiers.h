// The tags by which the functions of cuda::ptx pick an instruction's modifiers.
//
// Each function in this folder is one statement of inline PTX. Its text must be a literal, so macros make an overload
// for each choice of modifiers. They are in a namespace of our own because <cuda/barrier> needs them beside any version
// of a real libcu++.
#pragma once

#include <stdint.h>
#include <warpsan/device/memory.h>

#include <type_traits>

namespace warpsan {
namespace ptx {

enum class dot_sem { acq_rel, acquire, relaxed, release, sc, weak };
enum class dot_space { global, cluster, shared };
enum class dot_scope { cta, cluster, gpu, sys };
enum class dot_op { add, dec, inc, max, min, and_op, or_op, xor_op, cas, exch };

template <dot_sem sem>
using sem_t = std::integral_constant<dot_sem, sem>;
template <dot_space space>
using space_t = std::integral_constant<dot_space, space>;
template <dot_scope scope>
using scope_t = std::integral_constant<dot_scope, scope>;
template <dot_op op>
using op_t = std::integral_constant<dot_op, op>;
// An operand that must be a constant.
template <int number>
using n32_t = std::integral_constant<int, number>;

#define WARPSAN_TAG(kind, name)                         \
  using kind##_##name##_t = kind##_t<dot_##kind::name>; \
  constexpr kind##_##name##_t kind##_##name{};
WARPSAN_TAG(sem, acq_rel)
WARPSAN_TAG(sem, acquire)
WARPSAN_TAG(sem, relaxed)
WARPSAN_TAG(sem, release)
WARPSAN_TAG(sem, sc)
WARPSAN_TAG(sem, weak)
WARPSAN_TAG(space, global)
WARPSAN_TAG(space, cluster)
WARPSAN_TAG(space, shared)
WARPSAN_TAG(scope, cta)
WARPSAN_TAG(scope, cluster)
WARPSAN_TAG(scope, gpu)
WARPSAN_TAG(scope, sys)
WARPSAN_TAG(op, add)
WARPSAN_TAG(op, dec)
WARPSAN_TAG(op, inc)
WARPSAN_TAG(op, max)
WARPSAN_TAG(op, min)
WARPSAN_TAG(op, and_op)
WARPSAN_TAG(op, or_op)
WARPSAN_TAG(op, xor_op)
WARPSAN_TAG(op, cas)
WARPSAN_TAG(op, exch)
#undef WARPSAN_TAG

// For overloads that take any type of one size, as PTX's .b32 and .b64 do.
template <class T>
using If32Bits = typename std::enable_if<sizeof(T) == 4>::type;
template <class T>
using If64Bits = typename std::enable_if<sizeof(T) == 8>::type;

// In the block's own shared memory, or in that of another block of its cluster.
WARPSAN_DEVICE uint32_t shared_address(const void* address) { return __cvta_generic_to_shared(address); }

}  // namespace ptx
}  // namespace warpsan
