// cub::DeviceSegmentedReduce.
#pragma once

#include <warpsan/cub/reduce.h>
#include <warpsan/cub/segments.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

// Reduces the items from `begin` up to `end`, of which there is at least one. It goes by stretches, and stretches of
// those, which keeps the rounding error as small as a GPU's.
template <int kLevels, class Total, class Source, class Combine>
__device__ Total fold_items(Source& source, long long begin, long long end, Combine& combine) {
  if constexpr (kLevels == 0) {
    return static_cast<Total>(source.read(begin));
  } else {
    constexpr long long kStretch = 1LL << 7 * (kLevels - 1);
    // The first stretch is part of the loop, so that the source and the levels below are compiled once.
    alignas(Total) unsigned char room[sizeof(Total)];
    Total* total = nullptr;
#pragma nounroll
    for (long long from = begin; from < end; from += kStretch) {
      Total part = fold_items<kLevels - 1, Total>(source, from, end - from > kStretch ? from + kStretch : end, combine);
      if (total == nullptr) {
        total = ::new (static_cast<void*>(room)) Total(part);
      } else {
        checked::tag(Role::combiner, from);
        *total = combine(*total, part);
      }
    }
    return *total;
  }
}

// Probes the operator with the initial value and items of the longest segment.
template <class Segments, class Source, class Total, class Combine>
void probe_segments(Call& call, Index count, Segments segments, Source source, Total initial, Combine combine) {
  const auto operands = call.scratch<Total>(1 + runtime::kSampleSize);
  const auto longest = call.scratch<runtime::Segment>(1);
  const auto sampled = call.scratch<Index>(runtime::kSampleSize);
  const auto find_longest = [=] __device__(Index) mutable {
    operands.write(0, 0, initial);
    for (Index s = 0; s < count; ++s) {
      const runtime::Segment segment = segments.read(s);
      if (segment.end - segment.begin > longest[0].end - longest[0].begin) longest[0] = segment;
    }
  };
  call.probe([&] { call.each(1, find_longest); });
  const Index sample_count = runtime::sample_positions(longest.data->end - longest.data->begin, sampled.data);
  for (Index k = 0; k < sample_count; ++k) sampled.data[k] += longest.data->begin;
  call.probe([&] { checked::transfer(call, sample_count, source, operands.from(1), sampled); });
  auto combine_on_device = [&](const runtime::Trials& asked) { checked::answer(call, asked, operands, combine); };
  runtime::check_reduction(call.algorithm(), {checked::values_of(operands), 0, sampled.data, sample_count},
                           runtime::Callback<const runtime::Trials&>(&combine_on_device));
}

template <class Combine>
constexpr bool finds_extremum = false;
template <class Pick>
constexpr bool finds_extremum<Extremum<Pick>> = true;

template <class Segments, class Source, class Total, class Combine, class Sink>
void fold_segments(Call& call, Index count, Segments segments, Source source, Total initial, Combine combine,
                   Sink sink) {
  if constexpr (!checked::is_known_lawful<Total, Combine>)
    warpsan_checked::probe_segments(call, count, segments, source, initial, combine);
  constexpr Index kLikelyLength = 256;
  const auto fold_segment = [=] __device__(Index s) mutable {
    const runtime::Segment segment = segments.read(s);
    Total total = initial;
    if (segment.begin < segment.end) {
      Total items = fold_items<3, Total>(source, segment.begin, segment.end, combine);
      checked::tag(Role::combiner, s);
      total = combine(total, items);
      if constexpr (finds_extremum<Combine>) total.key -= segment.begin;
    }
    sink.write(s, s, total);
  };
  call.each(count, fold_segment, kLikelyLength);
}

template <class In, class Out, class Segments, class Combine, class Initial>
void reduce_segments(Call& call, In in, Out out, long long size, Segments segments, Combine combine, Initial initial) {
  const Index count = call.open(size);
  warpsan_checked::fold_segments(call, count, segments, checked::range(Role::input, in),
                                 static_cast<ReducedAs<Out, Initial, Combine, ValueOf<In>>>(initial), combine,
                                 checked::range(Role::output, out));
}

template <class Pair, class In, class Out, class Segments, class Pick>
void find_extrema(Call& call, In in, Out out, long long size, Segments segments, Pick /*pick*/) {
  const Index count = call.open(size);
  warpsan_checked::fold_segments(call, count, segments, warpsan_checked::with_indices(in),
                                 Extremum<Pick>::template nothing<ValueOf<In>>(), Extremum<Pick>(),
                                 warpsan_checked::pair_sink<Pair>(out));
}

#if CUB_VERSION >= 300000
template <class Value>
using PairOfFixedSegments = ::cuda::std::pair<int, Value>;
#else
template <class Value>
using PairOfFixedSegments = KeyValuePair<int, Value>;
#endif

// `work` uses `segments`, and `Pair` is what ArgMin and ArgMax write where the output does not say.
#define WARPSAN_CUB_SEGMENTED(Name, work)                                                                         \
  template <class In, class Out, class Begins, class Ends, IfIterator<Begins> = 0>                                \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, In in, Out out, long long count, Begins begins, Ends ends,       \
                            WARPSAN_CUB_STREAM) {                                                                 \
    using Pair = KeyValuePair<int, ValueOf<In>>;                                                                  \
    const auto segments = [&] __host__() { return warpsan_checked::segments_at(begins, ends); };                  \
    WARPSAN_CUB_CALL(DeviceSegmentedReduce, Name, plain, work, in, out, count, begins, ends);                     \
  }                                                                                                               \
  template <class In, class Out>                                                                                  \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, In in, Out out, long long count, int size, WARPSAN_CUB_STREAM) { \
    using Pair = PairOfFixedSegments<ValueOf<In>>;                                                                \
    const auto segments = [&] __host__() { return SegmentsOfSize{size}; };                                        \
    WARPSAN_CUB_CALL(DeviceSegmentedReduce, Name, plain, work, in, out, count, size);                             \
  }

template <class Plain>
struct CheckedDeviceSegmentedReduce : Plain {
  template <class In, class Out, class Begins, class Ends, class Combine, class Initial, IfIterator<Begins> = 0>
  WARPSAN_CUB_FUNCTION Reduce(WARPSAN_CUB_STORAGE, In in, Out out, long long count, Begins begins, Ends ends,
                              Combine combine, Initial initial, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSegmentedReduce, Reduce, plain,
                     reduce_segments(call, in, out, count, segments_at(begins, ends), combine, initial), in, out, count,
                     begins, ends, combine, initial);
  }
  template <class In, class Out, class Combine, class Initial>
  WARPSAN_CUB_FUNCTION Reduce(WARPSAN_CUB_STORAGE, In in, Out out, long long count, int size, Combine combine,
                              Initial initial, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSegmentedReduce, Reduce, plain,
                     reduce_segments(call, in, out, count, SegmentsOfSize{size}, combine, initial), in, out, count,
                     size, combine, initial);
  }

  WARPSAN_CUB_SEGMENTED(Sum, reduce_segments(call, in, out, count, segments(), Plus(), ValueOr<Out, ValueOf<In>>()))
  WARPSAN_CUB_SEGMENTED(Min, reduce_segments(call, in, out, count, segments(), Least(), highest<ValueOf<In>>()))
  WARPSAN_CUB_SEGMENTED(Max, reduce_segments(call, in, out, count, segments(), Greatest(), lowest<ValueOf<In>>()))
  WARPSAN_CUB_SEGMENTED(ArgMin, find_extrema<Pair>(call, in, out, count, segments(), CUB_NS_QUALIFIER::ArgMin()))
  WARPSAN_CUB_SEGMENTED(ArgMax, find_extrema<Pair>(call, in, out, count, segments(), CUB_NS_QUALIFIER::ArgMax()))
};

#undef WARPSAN_CUB_SEGMENTED

}  // namespace warpsan_checked
CUB_NAMESPACE_END
