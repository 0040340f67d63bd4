// cuda::ptx's functions that change a tensor map in a kernel.
#pragma once

#include <warpsan/ptx/modifiers.h>

namespace warpsan {
namespace ptx {

// The ordinal and the new value are operands 1 and up.
#define WARPSAN_REPLACE_IN_global(field, bits, operands, ...)                                                          \
  asm volatile("tensormap.replace.tile." #field ".global.b1024.b" #bits " [%0], " operands ";" ::"l"(map), __VA_ARGS__ \
               : "memory")
#define WARPSAN_REPLACE_IN_shared(field, bits, operands, ...)                                   \
  asm volatile("tensormap.replace.tile." #field ".shared::cta.b1024.b" #bits " [%0], " operands \
               ";" ::"r"(shared_address(map)),                                                  \
               __VA_ARGS__                                                                      \
               : "memory")

#define WARPSAN_REPLACE_NUMBER(space, field, bits, constraint)                                        \
  template <class T>                                                                                  \
  WARPSAN_DEVICE If##bits##Bits<T> tensormap_replace_##field(space_##space##_t, void* map, T value) { \
    WARPSAN_REPLACE_IN_##space(field, bits, "%1", constraint(device::to_bits(value)));                \
  }
#define WARPSAN_REPLACE_ENTRY(space, name, field, bits, constraint)                                                  \
  template <int ordinal, class T>                                                                                    \
  WARPSAN_DEVICE If##bits##Bits<T> tensormap_replace_##name(space_##space##_t, void* map, n32_t<ordinal>, T value) { \
    WARPSAN_REPLACE_IN_##space(field, bits, "%1, %2", "n"(ordinal), constraint(device::to_bits(value)));             \
  }
#define WARPSAN_REPLACE_ENUMERATOR(space, field)                                              \
  template <int value>                                                                        \
  WARPSAN_DEVICE void tensormap_replace_##field(space_##space##_t, void* map, n32_t<value>) { \
    WARPSAN_REPLACE_IN_##space(field, 32, "%1", "n"(value));                                  \
  }
#define WARPSAN_REPLACEMENTS(space)                                     \
  WARPSAN_REPLACE_NUMBER(space, global_address, 64, "l")                \
  WARPSAN_REPLACE_NUMBER(space, rank, 32, "r")                          \
  WARPSAN_REPLACE_ENTRY(space, box_dim, box_dim, 32, "r")               \
  WARPSAN_REPLACE_ENTRY(space, global_dim, global_dim, 32, "r")         \
  WARPSAN_REPLACE_ENTRY(space, global_stride, global_stride, 64, "l")   \
  WARPSAN_REPLACE_ENTRY(space, element_stride, element_stride, 32, "r") \
  WARPSAN_REPLACE_ENTRY(space, element_size, element_stride, 32, "r")   \
  WARPSAN_REPLACE_ENUMERATOR(space, elemtype)                           \
  WARPSAN_REPLACE_ENUMERATOR(space, interleave_layout)                  \
  WARPSAN_REPLACE_ENUMERATOR(space, swizzle_mode)                       \
  WARPSAN_REPLACE_ENUMERATOR(space, fill_mode)
WARPSAN_REPLACEMENTS(global)
WARPSAN_REPLACEMENTS(shared)
#undef WARPSAN_REPLACEMENTS
#undef WARPSAN_REPLACE_ENUMERATOR
#undef WARPSAN_REPLACE_ENTRY
#undef WARPSAN_REPLACE_NUMBER
#undef WARPSAN_REPLACE_IN_shared
#undef WARPSAN_REPLACE_IN_global

// A whole warp copies a map from shared to global memory, and releases it to the copies that will use it.
#define WARPSAN_PUBLISH(scope)                                                                                         \
  template <int bytes>                                                                                                 \
  WARPSAN_DEVICE void tensormap_cp_fenceproxy(sem_release_t, scope_##scope##_t, void* destination, const void* source, \
                                              n32_t<bytes>) {                                                          \
    asm volatile("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release." #scope                       \
                 ".sync.aligned [%0], [%1], %2;" ::"l"(destination),                                                   \
                 "r"(shared_address(source)), "n"(bytes)                                                               \
                 : "memory");                                                                                          \
  }
WARPSAN_PUBLISH(cta)
WARPSAN_PUBLISH(cluster)
WARPSAN_PUBLISH(gpu)
WARPSAN_PUBLISH(sys)
#undef WARPSAN_PUBLISH

}  // namespace ptx
}  // namespace warpsan
