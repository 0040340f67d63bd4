// cub::DeviceAdjacentDifference.
#pragma once

#include <warpsan/cub/call.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

enum class Neighbour { left, right };

// The item that has no neighbour is copied.
template <class In, class Out, class Function>
void subtract(Call& call, Neighbour neighbour, In in, Role role, Out out, long long size, Function function) {
  const Index count = call.open(size);
  const auto items = checked::load(call, count, Role::input, in);
  call.each(count, [=, sink = checked::range(role, out)] __device__(Index i) mutable {
    using Difference = typename checked::ResultOf<Function, ValueOf<In>&, ValueOf<In>&>::type;
    const bool is_left = neighbour == Neighbour::left;
    checked::tag(Role::function, i);
    Difference difference = (is_left ? i == 0 : i + 1 == count) ? static_cast<Difference>(items[i])
                                                                : function(items[i], items[is_left ? i - 1 : i + 1]);
    sink.write(i, i, difference);
  });
}

#define WARPSAN_CUB_SUBTRACT(Name, side)                                                                               \
  template <class In, class Out, class Function = Minus, class Count = int>                                            \
  WARPSAN_CUB_FUNCTION Name##Copy(WARPSAN_CUB_STORAGE, In in, Out out, Count count, Function function = {},            \
                                  WARPSAN_CUB_STREAM) {                                                                \
    WARPSAN_CUB_CALL(DeviceAdjacentDifference, Name##Copy, plain,                                                      \
                     subtract(call, Neighbour::side, in, Role::output, out, count, function), in, out, count,          \
                     function);                                                                                        \
  }                                                                                                                    \
  template <class Data, class Function = Minus, class Count = int>                                                     \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, Data data, Count count, Function function = {}, WARPSAN_CUB_STREAM) { \
    WARPSAN_CUB_CALL(DeviceAdjacentDifference, Name, plain,                                                            \
                     subtract(call, Neighbour::side, data, Role::input, data, count, function), data, count,           \
                     function);                                                                                        \
  }

template <class Plain>
struct CheckedDeviceAdjacentDifference : Plain {
  WARPSAN_CUB_SUBTRACT(SubtractLeft, left)
  WARPSAN_CUB_SUBTRACT(SubtractRight, right)
};

#undef WARPSAN_CUB_SUBTRACT

}  // namespace warpsan_checked
CUB_NAMESPACE_END
