// cub::DeviceSpmv.
#pragma once

#include <warpsan/cub/call.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

// All that a row reads has that row's position.
template <class Value>
void multiply_sparse(Call& call, const Value* values, const int* offsets, const int* columns, const Value* x, Value* y,
                     int rows) {
  constexpr Index kLikelyLength = 16;
  const Index count = call.open(rows);
  const auto multiply_row = [entries = checked::range(Role::input, values), starts = checked::range(Role::map, offsets),
                             places = checked::range(Role::second_input, columns), in = checked::range(Role::values, x),
                             out = checked::range(Role::output, y)] __device__(Index row) mutable {
    auto sum = static_cast<Value>(0);
    for (int k = starts.read(row, row), end = starts.read(row + 1, row); k < end; ++k)
      sum += entries.read(k, row) * in.read(places.read(k, row), row);
    out.write(row, row, sum);
  };
  call.each(count, multiply_row, kLikelyLength);
}

template <class Plain>
struct CheckedDeviceSpmv : Plain {
  // Early versions take no pointers to const, though they write only `y`.
  template <class Value>
  WARPSAN_CUB_FUNCTION CsrMV(WARPSAN_CUB_STORAGE, const Value* values, const int* offsets, const int* columns,
                             const Value* x, Value* y, int rows, int column_count, int entries, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSpmv, CsrMV, plain, multiply_sparse(call, values, offsets, columns, x, y, rows),
                     const_cast<Value*>(values), const_cast<int*>(offsets), const_cast<int*>(columns),
                     const_cast<Value*>(x), y, rows, column_count, entries);
  }
};

}  // namespace warpsan_checked
CUB_NAMESPACE_END
