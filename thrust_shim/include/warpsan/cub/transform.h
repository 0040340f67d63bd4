// cub::DeviceTransform.
#pragma once

#include <warpsan/cub/call.h>

#include <cuda/std/tuple>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

struct Always {
  template <class... Arguments>
  __device__ bool operator()(const Arguments&... /*arguments*/) const {
    return true;
  }
};

template <class Sink, class Predicate, class Function>
struct Transforming {
  Sink sink;
  Predicate predicate;
  Function function;

  template <class... Arguments>
  __device__ void operator()(Index i, Arguments&&... arguments) {
    checked::tag(Role::predicate, i);
    if (!predicate(arguments...)) return;
    checked::tag(Role::function, i);
    sink.write(i, i, function(static_cast<Arguments&&>(arguments)...));
  }
};

template <class Out, class Predicate, class Function, class... Ins>
void transform_all(Call& call, Out out, long long size, Predicate predicate, Function function, Ins... ins) {
  const Index count = call.open(size);
  auto sink = checked::range(Role::output, out);
  call.each(count,
            [step = Transforming<decltype(sink), Predicate, Function>{sink, predicate, function},
             sources = ::cuda::std::make_tuple(checked::range(Role::input, ins)...)] __device__(Index i) mutable {
              ::cuda::std::apply([&](auto&... source) { step(i, source.argument(i)...); }, sources);
            });
}

template <class In, class Out, class Predicate, class Function>
void transform(Call& call, In in, Out out, long long size, Predicate predicate, Function function) {
  warpsan_checked::transform_all(call, out, size, predicate, function, in);
}

template <class... Ins, class Out, class Predicate, class Function, std::size_t... kIndices>
void transform_tuple(Call& call, ::cuda::std::tuple<Ins...> ins, Out out, long long size, Predicate predicate,
                     Function function, std::index_sequence<kIndices...> /*indices*/) {
  warpsan_checked::transform_all(call, out, size, predicate, function, ::cuda::std::get<kIndices>(ins)...);
}

template <class... Ins, class Out, class Predicate, class Function>
void transform(Call& call, ::cuda::std::tuple<Ins...> ins, Out out, long long size, Predicate predicate,
               Function function) {
  warpsan_checked::transform_tuple(call, ins, out, size, predicate, function, std::index_sequence_for<Ins...>());
}

template <class Out, class Value>
void fill(Call& call, Out out, long long size, Value value) {
  const Index count = call.open(size);
  checked::transfer(call, count, checked::Constant<Value>{value}, checked::range(Role::output, out));
}

// Each has an overload with storage, which it does not use, and one without.
#define WARPSAN_CUB_TRANSFORM(Name, Types, parameters, names, work)                                            \
  template <WARPSAN_CUB_LIST Types>                                                                            \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, WARPSAN_CUB_LIST parameters, cudaStream_t stream = nullptr) { \
    if (storage == nullptr) return Plain::Name(storage, bytes, WARPSAN_CUB_LIST names, stream);                \
    return Name(WARPSAN_CUB_LIST names, stream);                                                               \
  }                                                                                                            \
  template <WARPSAN_CUB_LIST Types, class Environment = cudaStream_t>                                          \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_LIST parameters, Environment environment = {}) {                       \
    WARPSAN_CUB_CALL_IN_ENVIRONMENT(DeviceTransform, Name, work, WARPSAN_CUB_LIST names);                      \
  }

template <class Plain>
struct CheckedDeviceTransform : Plain {
  WARPSAN_CUB_TRANSFORM(Transform, (class In, class Out, class Count, class Function),
                        (In in, Out out, Count count, Function function), (in, out, count, function),
                        transform(call, in, out, count, Always(), function))
  WARPSAN_CUB_TRANSFORM(TransformStableArgumentAddresses, (class In, class Out, class Count, class Function),
                        (In in, Out out, Count count, Function function), (in, out, count, function),
                        transform(call, in, out, count, Always(), function))
  WARPSAN_CUB_TRANSFORM(TransformIf, (class In, class Out, class Count, class Predicate, class Function),
                        (In in, Out out, Count count, Predicate predicate, Function function),
                        (in, out, count, predicate, function), transform(call, in, out, count, predicate, function))
  WARPSAN_CUB_TRANSFORM(Generate, (class Out, class Count, class Function), (Out out, Count count, Function function),
                        (out, count, function), transform_all(call, out, count, Always(), function))
  WARPSAN_CUB_TRANSFORM(Fill, (class Out, class Count, class Value), (Out out, Count count, Value value),
                        (out, count, value), fill(call, out, count, value))
};

#undef WARPSAN_CUB_TRANSFORM

}  // namespace warpsan_checked
CUB_NAMESPACE_END
