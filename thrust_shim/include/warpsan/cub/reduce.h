// cub::DeviceReduce.
#pragma once

#include <warpsan/cub/call.h>
#include <warpsan/cub/runs.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

// The type in which Values are reduced onto an Initial, for an output of Out.
#if CUB_VERSION < 200000
template <class Out, class Initial, class Combine, class Value>
using ReducedAs = ValueOr<Out, Value>;
#else
template <class Out, class Initial, class Combine, class Value>
using ReducedAs = typename checked::ResultOf<Combine, Initial&, Value&>::type;
#endif

// What Min and Max give for no items.
template <class T>
T highest() {
#if CUB_VERSION >= 300000
  return ::cuda::std::numeric_limits<T>::max();
#else
  return Traits<T>::Max();
#endif
}
template <class T>
T lowest() {
#if CUB_VERSION >= 300000
  return ::cuda::std::numeric_limits<T>::lowest();
#else
  return Traits<T>::Lowest();
#endif
}

// An item and its index, which is negative where there is no item.
template <class Value>
using Found = KeyValuePair<long long, Value>;
// CUB's index for an empty range.
constexpr long long kIndexOfNothing = 1;

template <class In>
struct WithIndices {
  checked::Range<In> items;

  __device__ Found<ValueOf<In>> read(Index i) { return {static_cast<long long>(i), items.read(i)}; }
};

template <class In>
auto with_indices(In in) {
  return WithIndices<decltype(checked::unwrapped(in))>{checked::range(Role::input, in)};
}

// Pick is ArgMin or ArgMax.
template <class Pick>
struct Extremum {
  template <class Value>
  __device__ Found<Value> operator()(const Found<Value>& a, const Found<Value>& b) const {
    return a.key < 0 ? b : b.key < 0 ? a : Pick()(a, b);
  }

  template <class Value>
  static Found<Value> nothing() {
    return {-1, std::is_same<Pick, ArgMin>::value ? highest<Value>() : lowest<Value>()};
  }
};

// The sink of an extremum, for an output of pairs.
template <class Out, class Pair>
struct PairSink {
  checked::Range<Out> out;

  template <class Value>
  __device__ void write(Index i, Index position, const Found<Value>& found) {
    Pair pair(found.key < 0 ? kIndexOfNothing : found.key, found.value);
    out.write(i, position, pair);
  }
};

template <class DefaultPair, class Out>
auto pair_sink(Out out) {
  return PairSink<decltype(checked::unwrapped(out)), ValueOr<Out, DefaultPair>>{checked::range(Role::output, out)};
}

// The same for two outputs.
template <class Values, class Indices>
struct SplitSink {
  Values values;
  Indices indices;

  template <class Value>
  __device__ void write(Index i, Index position, const Found<Value>& found) {
    values.write(i, position, found.value);
    indices.write(i, position, found.key < 0 ? kIndexOfNothing : found.key);
  }
};

template <class Values, class Indices>
auto split_sink(Values values, Indices indices) {
  auto left = checked::range(Role::output, values);
  auto right = checked::range(Role::second_output, indices);
  return SplitSink<decltype(left), decltype(right)>{left, right};
}

template <class Source, class Out, class Combine, class Initial>
void reduce_source(Call& call, Index count, Source source, Out out, Combine combine, Initial initial) {
  using Total = ReducedAs<Out, Initial, Combine, typename checked::SourceValue<Source>::type>;
  checked::fold(call, count, source, static_cast<Total>(initial), combine, checked::range(Role::output, out));
}

template <class In, class Out, class Combine, class Initial>
void reduce(Call& call, In in, Out out, long long size, Combine combine, Initial initial) {
  const Index count = call.open(size);
  warpsan_checked::reduce_source(call, count, checked::range(Role::input, in), out, combine, initial);
}

template <class In, class Out, class Combine, class Function, class Initial>
void transform_reduce(Call& call, In in, Out out, long long size, Combine combine, Function function, Initial initial) {
  const Index count = call.open(size);
  warpsan_checked::reduce_source(call, count, checked::mapped(checked::range(Role::input, in), function), out, combine,
                                 initial);
}

template <class Pick, class In, class Sink>
void find_extremum(Call& call, In in, Sink sink, long long size) {
  const Index count = call.open(size);
  checked::fold(call, count, warpsan_checked::with_indices(in), Extremum<Pick>::template nothing<ValueOf<In>>(),
                Extremum<Pick>(), sink);
}

template <class Keys, class KeysOut, class Values, class ValuesOut, class Total, class Combine>
void reduce_by_key(Call& call, Keys keys_in, KeysOut keys_out, Values values_in, ValuesOut values_out, Total total,
                   Combine combine, long long size) {
  using Sum = ReducedAs<ValuesOut, ValueOf<Values>, Combine, ValueOf<Values>>;
  const Index count = call.open(size);
  const auto keys = checked::load(call, count, Role::input, keys_in);
  const Runs runs = warpsan_checked::find_runs(call, count, keys, Equal());
  const auto sums = call.scratch<Sum>(count);
  checked::transfer(call, count, checked::range(Role::values, values_in), sums);
  checked::scan_in_place(call, count, sums, runs.heads, false, combine);
  warpsan_checked::write_selected(call, runtime::coin_by_seed() ? runs.firsts : runs.lasts, keys, Role::output,
                                  keys_out);
  warpsan_checked::write_selected(call, runs.lasts, sums, Role::second_output, values_out);
  warpsan_checked::write_total(call, total, runs.firsts.count);
}

#define WARPSAN_CUB_REDUCTION(Name, Combine, initial)                                                              \
  template <class In, class Out, class Count>                                                                      \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, In in, Out out, Count count, WARPSAN_CUB_STREAM) {                \
    WARPSAN_CUB_CALL(DeviceReduce, Name, plain, reduce(call, in, out, count, Combine(), initial), in, out, count); \
  }                                                                                                                \
  template <class In, class Out, class Count, class Environment = cudaStream_t>                                    \
  WARPSAN_CUB_FUNCTION Name(In in, Out out, Count count, Environment environment = {}) {                           \
    WARPSAN_CUB_CALL_IN_ENVIRONMENT(DeviceReduce, Name, reduce(call, in, out, count, Combine(), initial), in, out, \
                                    count);                                                                        \
  }

#define WARPSAN_CUB_EXTREMUM(Name)                                                                                   \
  template <class In, class Out, class Count, IfCount<Count> = 0>                                                    \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, In in, Out out, Count count, WARPSAN_CUB_STREAM) {                  \
    using Pair = KeyValuePair<int, ValueOf<In>>;                                                                     \
    WARPSAN_CUB_CALL(DeviceReduce, Name, plain,                                                                      \
                     find_extremum<CUB_NS_QUALIFIER::Name>(call, in, pair_sink<Pair>(out), count), in, out, count);  \
  }                                                                                                                  \
  template <class In, class Out, class IndexOut, IfIterator<IndexOut> = 0>                                           \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, In in, Out out, IndexOut index, long long count,                    \
                            WARPSAN_CUB_STREAM) {                                                                    \
    WARPSAN_CUB_CALL(DeviceReduce, Name, plain,                                                                      \
                     find_extremum<CUB_NS_QUALIFIER::Name>(call, in, split_sink(out, index), count), in, out, index, \
                     count);                                                                                         \
  }                                                                                                                  \
  template <class In, class Out, class IndexOut, class Environment = cudaStream_t, IfIterator<Out> = 0>              \
  WARPSAN_CUB_FUNCTION Name(In in, Out out, IndexOut index, long long count, Environment environment = {}) {         \
    WARPSAN_CUB_CALL_IN_ENVIRONMENT(DeviceReduce, Name,                                                              \
                                    find_extremum<CUB_NS_QUALIFIER::Name>(call, in, split_sink(out, index), count),  \
                                    in, out, index, count);                                                          \
  }

template <class Plain>
struct CheckedDeviceReduce : Plain {
  template <class In, class Out, class Combine, class Initial, class Count>
  WARPSAN_CUB_FUNCTION Reduce(WARPSAN_CUB_STORAGE, In in, Out out, Count count, Combine combine, Initial initial,
                              WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceReduce, Reduce, plain, reduce(call, in, out, count, combine, initial), in, out, count,
                     combine, initial);
  }
  template <class In, class Out, class Combine, class Initial, class Count, class Environment = cudaStream_t>
  WARPSAN_CUB_FUNCTION Reduce(In in, Out out, Count count, Combine combine, Initial initial,
                              Environment environment = {}) {
    WARPSAN_CUB_CALL_IN_ENVIRONMENT(DeviceReduce, Reduce, reduce(call, in, out, count, combine, initial), in, out,
                                    count, combine, initial);
  }

  WARPSAN_CUB_REDUCTION(Sum, Plus, (ValueOr<Out, ValueOf<In>>()))
  WARPSAN_CUB_REDUCTION(Min, Least, highest<ValueOf<In>>())
  WARPSAN_CUB_REDUCTION(Max, Greatest, lowest<ValueOf<In>>())
  WARPSAN_CUB_EXTREMUM(ArgMin)
  WARPSAN_CUB_EXTREMUM(ArgMax)

  template <class In, class Out, class Combine, class Function, class Initial, class Count>
  WARPSAN_CUB_FUNCTION TransformReduce(WARPSAN_CUB_STORAGE, In in, Out out, Count count, Combine combine,
                                       Function function, Initial initial, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceReduce, TransformReduce, plain,
                     transform_reduce(call, in, out, count, combine, function, initial), in, out, count, combine,
                     function, initial);
  }

  template <class Keys, class KeysOut, class Values, class ValuesOut, class Total, class Combine, class Count>
  WARPSAN_CUB_FUNCTION ReduceByKey(WARPSAN_CUB_STORAGE, Keys keys, KeysOut keys_out, Values values,
                                   ValuesOut values_out, Total total, Combine combine, Count count,
                                   WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceReduce, ReduceByKey, plain,
                     reduce_by_key(call, keys, keys_out, values, values_out, total, combine, count), keys, keys_out,
                     values, values_out, total, combine, count);
  }
};

#undef WARPSAN_CUB_REDUCTION
#undef WARPSAN_CUB_EXTREMUM

}  // namespace warpsan_checked
CUB_NAMESPACE_END

THRUST_NAMESPACE_BEGIN
namespace checked {
template <class Pick, class Total>
constexpr bool is_lawful_for<CUB_NS_QUALIFIER::warpsan_checked::Extremum<Pick>, Total> = true;
}  // namespace checked
THRUST_NAMESPACE_END
