// The channel format that stands for a C++ type.
#pragma once

#include <cuda_runtime_api.h>

#ifdef __cplusplus
#include <type_traits>

namespace warpsan {

// A vector type is told from a scalar by its member `x`.
template <class T, class = void>
struct ChannelOf {
  using Type = T;
};
template <class T>
struct ChannelOf<T, decltype(void(T::x))> {
  using Type = decltype(T::x);
};

}  // namespace warpsan

template <class T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  using Channel = typename warpsan::ChannelOf<T>::Type;
  const int bits = 8 * sizeof(Channel);
  const int count = 8 * sizeof(T) / bits;
  if (!std::is_arithmetic<Channel>::value || bits > 32 || count == 3 || count > 4) {
    return {0, 0, 0, 0, cudaChannelFormatKindNone};
  }
  const cudaChannelFormatKind integer =
      std::is_signed<Channel>::value ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned;
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0,
          std::is_floating_point<Channel>::value ? cudaChannelFormatKindFloat : integer};
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() { return {16, 0, 0, 0, cudaChannelFormatKindFloat}; }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() { return {16, 16, 0, 0, cudaChannelFormatKindFloat}; }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() { return {16, 16, 16, 16, cudaChannelFormatKindFloat}; }
#endif
