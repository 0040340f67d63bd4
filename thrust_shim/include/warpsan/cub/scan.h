// cub::DeviceScan.
#pragma once

#include <warpsan/cub/call.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

// The type in which Values are scanned, starting from an Initial. An inclusive scan starts from a Value.
#if CUB_VERSION < 200000
template <class Initial, class Combine, class Value>
using ScannedAs = Initial;
#else
template <class Initial, class Combine, class Value>
using ScannedAs = typename checked::ResultOf<Combine, Initial&, Value&>::type;
#endif

// Where an exclusive sum starts.
template <class T>
T zero() {
#if CUB_VERSION < 200000
  return static_cast<T>(0);
#else
  return T{};
#endif
}

// The first item of each segment, or null for one segment.
using Heads = Scratch<bool>;

template <class In, class Out, class Combine>
void scan_inclusively(Call& call, Index count, Heads heads, Role role, In in, Out out, Combine combine) {
  const auto totals = call.scratch<ScannedAs<ValueOf<In>, Combine, ValueOf<In>>>(count);
  checked::transfer(call, count, checked::range(role, in), totals);
  checked::scan_in_place(call, count, totals, heads, false, combine);
  checked::transfer(call, count, totals, checked::range(Role::output, out));
}

template <class In, class Out, class Combine, class Initial>
void scan_exclusively(Call& call, Index count, Heads heads, Role role, In in, Out out, Combine combine,
                      Initial initial) {
  const auto start = static_cast<ScannedAs<Initial, Combine, ValueOf<In>>>(initial);
  const auto totals = checked::exclusive_totals(call, count, checked::range(role, in), heads, start, combine);
  checked::transfer(call, count, totals, checked::range(Role::output, out));
}

template <class Initial>
Initial value_of(Call& /*call*/, Initial initial) {
  return initial;
}

// A value that earlier work in the stream leaves in device memory.
template <class Initial, class Iterator>
Initial value_of(Call& call, FutureValue<Initial, Iterator> future) {
  const auto value = call.scratch<Initial>(1);
  call.each(1, [=] __device__(Index) mutable {
    checked::tag(Role::second_input, 0);
    const Initial initial = future;
    value.write(0, 0, initial);
  });
  call.settle();
  return *value.data;
}

template <class In, class Out, class Combine>
void inclusive_scan(Call& call, In in, Out out, Combine combine, long long size) {
  warpsan_checked::scan_inclusively(call, call.open(size), {}, Role::input, in, out, combine);
}

template <class In, class Out, class Combine, class Initial>
void inclusive_scan_from(Call& call, In in, Out out, Combine combine, Initial initial, long long size) {
  const Index count = call.open(size);
  if (count == 0) return;
  const auto totals = checked::inclusive_totals_from(call, count, checked::range(Role::input, in),
                                                     warpsan_checked::value_of(call, initial), combine);
  checked::transfer(call, count, totals, checked::range(Role::output, out));
}

template <class In, class Out, class Combine, class Initial>
void exclusive_scan(Call& call, In in, Out out, Combine combine, Initial initial, long long size) {
  const Index count = call.open(size);
  if (count == 0) return;
  warpsan_checked::scan_exclusively(call, count, {}, Role::input, in, out, combine,
                                    warpsan_checked::value_of(call, initial));
}

template <class Keys, class In, class Out, class Combine, class Predicate>
void inclusive_scan_by_key(Call& call, Keys keys, In in, Out out, Combine combine, long long size, Predicate joined) {
  const Index count = call.open(size);
  const Heads heads = checked::heads_of(call, count, checked::load(call, count, Role::input, keys), joined);
  warpsan_checked::scan_inclusively(call, count, heads, Role::values, in, out, combine);
}

template <class Keys, class In, class Out, class Combine, class Initial, class Predicate>
void exclusive_scan_by_key(Call& call, Keys keys, In in, Out out, Combine combine, Initial initial, long long size,
                           Predicate joined) {
  const Index count = call.open(size);
  const Heads heads = checked::heads_of(call, count, checked::load(call, count, Role::input, keys), joined);
  warpsan_checked::scan_exclusively(call, count, heads, Role::values, in, out, combine, initial);
}

// A call with d_data is one whose d_in and d_out are the same.
template <class Plain>
struct CheckedDeviceScan : Plain {
  template <class In, class Out, class Count, IfIterator<Out> = 0>
  WARPSAN_CUB_FUNCTION InclusiveSum(WARPSAN_CUB_STORAGE, In in, Out out, Count count, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, InclusiveSum, plain, inclusive_scan(call, in, out, Plus(), count), in, out, count);
  }
  template <class Data, class Count, IfCount<Count> = 0>
  WARPSAN_CUB_FUNCTION InclusiveSum(WARPSAN_CUB_STORAGE, Data data, Count count, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, InclusiveSum, plain, inclusive_scan(call, data, data, Plus(), count), data, count);
  }

  template <class In, class Out, class Count, IfIterator<Out> = 0>
  WARPSAN_CUB_FUNCTION ExclusiveSum(WARPSAN_CUB_STORAGE, In in, Out out, Count count, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, ExclusiveSum, plain, exclusive_scan(call, in, out, Plus(), zero<ValueOf<In>>(), count),
                     in, out, count);
  }
  template <class Data, class Count, IfCount<Count> = 0>
  WARPSAN_CUB_FUNCTION ExclusiveSum(WARPSAN_CUB_STORAGE, Data data, Count count, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, ExclusiveSum, plain,
                     exclusive_scan(call, data, data, Plus(), zero<ValueOf<Data>>(), count), data, count);
  }
  template <class In, class Out, class Count, class Environment = cudaStream_t, IfIterator<Out> = 0>
  WARPSAN_CUB_FUNCTION ExclusiveSum(In in, Out out, Count count, Environment environment = {}) {
    WARPSAN_CUB_CALL_IN_ENVIRONMENT(DeviceScan, ExclusiveSum,
                                    exclusive_scan(call, in, out, Plus(), zero<ValueOf<In>>(), count), in, out, count);
  }

  template <class In, class Out, class Combine, class Count, IfIterator<Combine> = 0>
  WARPSAN_CUB_FUNCTION InclusiveScan(WARPSAN_CUB_STORAGE, In in, Out out, Combine combine, Count count,
                                     WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, InclusiveScan, plain, inclusive_scan(call, in, out, combine, count), in, out, combine,
                     count);
  }
  template <class Data, class Combine, class Count, IfCount<Count> = 0>
  WARPSAN_CUB_FUNCTION InclusiveScan(WARPSAN_CUB_STORAGE, Data data, Combine combine, Count count, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, InclusiveScan, plain, inclusive_scan(call, data, data, combine, count), data, combine,
                     count);
  }

  template <class In, class Out, class Combine, class Initial, class Count>
  WARPSAN_CUB_FUNCTION InclusiveScanInit(WARPSAN_CUB_STORAGE, In in, Out out, Combine combine, Initial initial,
                                         Count count, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, InclusiveScanInit, plain, inclusive_scan_from(call, in, out, combine, initial, count),
                     in, out, combine, initial, count);
  }

  template <class In, class Out, class Combine, class Initial, class Count, IfCount<Count> = 0>
  WARPSAN_CUB_FUNCTION ExclusiveScan(WARPSAN_CUB_STORAGE, In in, Out out, Combine combine, Initial initial, Count count,
                                     WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, ExclusiveScan, plain, exclusive_scan(call, in, out, combine, initial, count), in, out,
                     combine, initial, count);
  }
  template <class Data, class Combine, class Initial, class Count, IfCount<Count> = 0>
  WARPSAN_CUB_FUNCTION ExclusiveScan(WARPSAN_CUB_STORAGE, Data data, Combine combine, Initial initial, Count count,
                                     WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, ExclusiveScan, plain, exclusive_scan(call, data, data, combine, initial, count), data,
                     combine, initial, count);
  }
  template <class In, class Out, class Combine, class Initial, class Count, class Environment = cudaStream_t,
            IfIterator<Out> = 0>
  WARPSAN_CUB_FUNCTION ExclusiveScan(In in, Out out, Combine combine, Initial initial, Count count,
                                     Environment environment = {}) {
    WARPSAN_CUB_CALL_IN_ENVIRONMENT(DeviceScan, ExclusiveScan, exclusive_scan(call, in, out, combine, initial, count),
                                    in, out, combine, initial, count);
  }

  template <class Keys, class In, class Out, class Predicate = Equal, class Count = int>
  WARPSAN_CUB_FUNCTION InclusiveSumByKey(WARPSAN_CUB_STORAGE, Keys keys, In in, Out out, Count count,
                                         Predicate joined = {}, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, InclusiveSumByKey, plain,
                     inclusive_scan_by_key(call, keys, in, out, Plus(), count, joined), keys, in, out, count, joined);
  }
  template <class Keys, class In, class Out, class Predicate = Equal, class Count = int>
  WARPSAN_CUB_FUNCTION ExclusiveSumByKey(WARPSAN_CUB_STORAGE, Keys keys, In in, Out out, Count count,
                                         Predicate joined = {}, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, ExclusiveSumByKey, plain,
                     exclusive_scan_by_key(call, keys, in, out, Plus(), zero<ValueOf<In>>(), count, joined), keys, in,
                     out, count, joined);
  }
  template <class Keys, class In, class Out, class Combine, class Predicate = Equal, class Count = int>
  WARPSAN_CUB_FUNCTION InclusiveScanByKey(WARPSAN_CUB_STORAGE, Keys keys, In in, Out out, Combine combine, Count count,
                                          Predicate joined = {}, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, InclusiveScanByKey, plain,
                     inclusive_scan_by_key(call, keys, in, out, combine, count, joined), keys, in, out, combine, count,
                     joined);
  }
  template <class Keys, class In, class Out, class Combine, class Initial, class Predicate = Equal, class Count = int>
  WARPSAN_CUB_FUNCTION ExclusiveScanByKey(WARPSAN_CUB_STORAGE, Keys keys, In in, Out out, Combine combine,
                                          Initial initial, Count count, Predicate joined = {}, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceScan, ExclusiveScanByKey, plain,
                     exclusive_scan_by_key(call, keys, in, out, combine, initial, count, joined), keys, in, out,
                     combine, initial, count, joined);
  }
};

}  // namespace warpsan_checked
CUB_NAMESPACE_END
