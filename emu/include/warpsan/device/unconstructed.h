// nvcc never constructs or destroys a function's __shared__ variable, where clang refuses one whose type would need it.
// The compiler driver respells such a declaration with this macro, after moving it into the struct `Holder`.
#pragma once

#include <warpsan/device/common.h>

namespace warpsan {
namespace device {

template <class T>
union Unconstructed {
  WARPSAN_HOST_DEVICE Unconstructed() {}
  WARPSAN_HOST_DEVICE ~Unconstructed() {}
  T value;
};

}  // namespace device
}  // namespace warpsan

// The reference is static, so that no lambda captures a copy of the variable. Reports leave the storage's suffix out.
#define WARPSAN_UNCONSTRUCTED(Holder, name)                                                                \
  alignas(Holder) __shared__ warpsan::device::Unconstructed<decltype(Holder::name)> name##__unconstructed; \
  static constexpr auto& name = name##__unconstructed.value
