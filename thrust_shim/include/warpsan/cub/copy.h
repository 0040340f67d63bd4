// cub::DeviceMemcpy and cub::DeviceCopy.
#pragma once

#include <warpsan/cub/extents.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

// These copy one buffer, all of which has the same position.
struct CopyBytes {
  __device__ void operator()(Index buffer, const void* from, void* to, Index size) const {
    constexpr Index kPiece = 64;
    unsigned char piece[kPiece];
    for (Index done = 0; done < size; done += kPiece) {
      const Index length = size - done < kPiece ? size - done : kPiece;
      checked::tag(Role::input, buffer);
      __builtin_memcpy(piece, static_cast<const unsigned char*>(from) + done, length);
      checked::tag(Role::output, buffer);
      __builtin_memcpy(static_cast<unsigned char*>(to) + done, piece, length);
    }
  }
};

struct CopyElements {
  template <class In, class Out>
  __device__ void operator()(Index buffer, In from, Out to, Index size) const {
    checked::Range<In> source{from, Role::input, {}};
    checked::Range<Out> sink{to, Role::output, {}};
    for (Index i = 0; i < size; ++i) {
      auto element = source.read(i, buffer);
      sink.write(i, buffer, element);
    }
  }
};

template <class Ins, class Outs, class Sizes, class Copy>
void copy_batch(Call& call, Ins ins, Outs outs, Sizes sizes, long long size, Copy copy) {
  constexpr Index kLikelyLength = 256;
  const Index count = call.open(size);
  const auto copy_buffer = [copy, from = checked::range(Role::values, ins),
                            to = checked::range(Role::second_values, outs), lengths = checked::range(Role::map, sizes)]
      __device__(Index buffer) mutable {
        const auto length = static_cast<long long>(lengths.read(buffer));
        if (length > 0) copy(buffer, from.read(buffer), to.read(buffer), length);
      };
  call.each(count, copy_buffer, kLikelyLength);
}

template <class In, class Out>
void copy_mdspan(Call& call, In in, Out out) {
  bool fits = true;
  for (std::size_t dimension = 0; dimension < In::rank(); ++dimension) {
    runtime::check_equal_extents(call.algorithm(), dimension, in.extent(dimension), out.extent(dimension));
    fits = fits && static_cast<Index>(in.extent(dimension)) <= static_cast<Index>(out.extent(dimension));
  }
  call.each(call.open(fits ? warpsan_checked::size_of(in.extents()) : 0), [=] __device__(Index i) {
    warpsan_checked::at_coordinates(in.extents(), Fastest::last, i, [&](auto... coordinates) {
      checked::tag(Role::input, i);
      const typename In::value_type element = in(coordinates...);
      checked::tag(Role::output, i);
      out(coordinates...) = element;
    });
  });
}

template <class Plain>
struct CheckedDeviceMemcpy : Plain {
  template <class Ins, class Outs, class Sizes>
  WARPSAN_CUB_FUNCTION Batched(WARPSAN_CUB_STORAGE, Ins ins, Outs outs, Sizes sizes, long long count,
                               WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceMemcpy, Batched, plain, copy_batch(call, ins, outs, sizes, count, CopyBytes()), ins, outs,
                     sizes, count);
  }
};

template <class Plain>
struct CheckedDeviceCopy : Plain {
  template <class Ins, class Outs, class Sizes>
  WARPSAN_CUB_FUNCTION Batched(WARPSAN_CUB_STORAGE, Ins ins, Outs outs, Sizes sizes, long long count,
                               WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceCopy, Batched, plain, copy_batch(call, ins, outs, sizes, count, CopyElements()), ins, outs,
                     sizes, count);
  }

  // CUB's own function would assert what the contract is to report, so it is not asked for its size: it needs none.
  template <class In, class Out>
  WARPSAN_CUB_FUNCTION Copy(WARPSAN_CUB_STORAGE, In in, Out out, cudaStream_t stream = nullptr) {
    const auto on_host = [&] __host__() {
      if (storage == nullptr) {
        bytes = 1;
        return cudaSuccess;
      }
      if (is_capturing(stream)) return Plain::Copy(storage, bytes, in, out, stream);
      return warpsan_checked::run_checked({"DeviceCopy::Copy", Form::plain, stream}, nullptr, 0,
                                          [&] __host__(Call & call) { warpsan_checked::copy_mdspan(call, in, out); });
    };
    WARPSAN_CUB_DISPATCH(Plain::Copy(storage, bytes, in, out, stream));
  }
};

}  // namespace warpsan_checked
CUB_NAMESPACE_END
