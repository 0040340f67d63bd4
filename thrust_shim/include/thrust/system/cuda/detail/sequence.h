#pragma once

#include <warpsan/thrust/ranges.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

template <class T>
struct Progression {
  T start, step;

  __device__ T read(Index i) const {
    if constexpr (std::is_arithmetic<T>::value) {
      return start + step * static_cast<T>(i);
    } else {
      return start + step * i;
    }
  }
};

template <class Out, class T>
void sequence(Call& call, Out first, Out last, T start, T step) {
  checked::transfer(call, call.open(first, last), Progression<T>{start, step}, checked::range(Role::output, first));
}

}  // namespace checked

WARPSAN_THRUST_ALGORITHM(sequence)
THRUST_NAMESPACE_END
