// cub::DeviceSelect and cub::DevicePartition.
#pragma once

#include <warpsan/cub/runs.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

// The conditions, as sources.
template <class Flags>
auto flagged(Flags flags) {
  return checked::range(Role::stencil, flags);
}

// A predicate gets copies, so it cannot change the range.
template <class Elements, class Predicate>
struct Passing {
  Elements elements;
  Predicate predicate;

  __device__ bool read(Index i) {
    auto element = elements.read(i);
    checked::tag(Role::predicate, i);
    return static_cast<bool>(predicate(element));
  }
};

template <class Iterator, class Predicate>
auto passing(Role role, Iterator first, Predicate predicate) {
  auto elements = checked::range(role, first);
  return Passing<decltype(elements), Predicate>{elements, predicate};
}

template <class In, class Condition, class Out, class Total>
void select(Call& call, In in, Condition condition, Out out, Total total, long long size) {
  const Index count = call.open(size);
  const checked::Selection selection = checked::select(call, count, checked::flags_of(call, count, condition));
  checked::read_and_drop(call, count, Role::input, in);
  warpsan_checked::write_selected(call, selection, checked::range(Role::input, in), Role::output, out);
  warpsan_checked::write_total(call, total, selection.count);
}

template <class Data, class Condition, class Total>
void select_in_place(Call& call, Data data, Condition condition, Total total, long long size) {
  const Index count = call.open(size);
  const checked::Selection selection = checked::select(call, count, checked::flags_of(call, count, condition));
  checked::read_and_drop(call, count, Role::input, data);
  const auto kept = checked::load(call, selection.count, Role::input, data, selection.order);
  checked::transfer(call, selection.count, kept, checked::range(Role::input, data));
  warpsan_checked::write_total(call, total, selection.count);
}

// Returns the first position of each run.
template <class In, class Out, class Total, class Predicate>
checked::Selection unique(Call& call, In in, Out out, Total total, long long size, Predicate joined) {
  const Index count = call.open(size);
  const auto keys = checked::load(call, count, Role::input, in);
  const checked::Selection firsts = checked::select(call, count, checked::heads_of(call, count, keys, joined));
  warpsan_checked::write_selected(call, firsts, keys, Role::output, out);
  warpsan_checked::write_total(call, total, firsts.count);
  return firsts;
}

template <class Keys, class Values, class KeysOut, class ValuesOut, class Total, class Predicate>
void unique_by_key(Call& call, Keys keys, Values values, KeysOut keys_out, ValuesOut values_out, Total total,
                   long long size, Predicate joined) {
  const checked::Selection firsts = warpsan_checked::unique(call, keys, keys_out, total, size, joined);
  checked::read_and_drop(call, Call::length(size), Role::values, values);
  warpsan_checked::write_selected(call, firsts, checked::range(Role::values, values), Role::second_output, values_out);
}

// The rejected items go to the back, in reverse order.
template <class In, class Condition, class Out, class Total>
void partition(Call& call, In in, Condition condition, Out out, Total total, long long size) {
  const Index count = call.open(size);
  const auto flags = checked::flags_of(call, count, condition);
  const checked::Selection selection = checked::select(call, count, flags);
  for (Index i = 0, back = count; i < count; ++i) {
    if (!flags.data[i]) selection.order.data[--back] = i;
  }
  warpsan_checked::write_selected(call, {selection.order, count}, checked::range(Role::input, in), Role::output, out);
  warpsan_checked::write_total(call, total, selection.count);
}

template <class In, class First, class Second, class Rest, class Totals, class IsFirst, class IsSecond>
void partition_in_three(Call& call, In in, First first, Second second, Rest rest, Totals totals, long long size,
                        IsFirst is_first, IsSecond is_second) {
  const Index count = call.open(size);
  const auto items = checked::load(call, count, Role::input, in);
  const auto firsts = call.scratch<bool>(count);
  const auto seconds = call.scratch<bool>(count);
  const auto others = call.scratch<bool>(count);
  call.each(count, [=] __device__(Index i) mutable {
    checked::tag(Role::predicate, i);
    firsts[i] = static_cast<bool>(is_first(items[i]));
    checked::tag(Role::function, i);
    if (!firsts[i]) (is_second(items[i]) ? seconds : others)[i] = true;
  });
  const checked::Selection parts[] = {checked::select(call, count, firsts), checked::select(call, count, seconds),
                                      checked::select(call, count, others)};
  warpsan_checked::write_selected(call, parts[0], items, Role::output, first);
  warpsan_checked::write_selected(call, parts[1], items, Role::second_output, second);
  warpsan_checked::write_selected(call, parts[2], items, Role::third_output, rest);
  const auto counts = call.scratch<long long>(2);
  for (const int part : {0, 1}) counts.data[part] = parts[part].count;
  checked::transfer(call, 2, counts, checked::range(Role::total, totals));
}

template <class Plain>
struct CheckedDeviceSelect : Plain {
  template <class In, class Flags, class Out, class Total, IfIterator<Total> = 0>
  WARPSAN_CUB_FUNCTION Flagged(WARPSAN_CUB_STORAGE, In in, Flags flags, Out out, Total total, long long count,
                               WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSelect, Flagged, plain, select(call, in, flagged(flags), out, total, count), in, flags, out,
                     total, count);
  }
  template <class Data, class Flags, class Total>
  WARPSAN_CUB_FUNCTION Flagged(WARPSAN_CUB_STORAGE, Data data, Flags flags, Total total, long long count,
                               WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSelect, Flagged, in_place, select_in_place(call, data, flagged(flags), total, count), data,
                     flags, total, count);
  }

  template <class In, class Out, class Total, class Predicate>
  WARPSAN_CUB_FUNCTION If(WARPSAN_CUB_STORAGE, In in, Out out, Total total, long long count, Predicate predicate,
                          WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSelect, If, plain, select(call, in, passing(Role::input, in, predicate), out, total, count),
                     in, out, total, count, predicate);
  }
  template <class Data, class Total, class Predicate>
  WARPSAN_CUB_FUNCTION If(WARPSAN_CUB_STORAGE, Data data, Total total, long long count, Predicate predicate,
                          WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSelect, If, in_place,
                     select_in_place(call, data, passing(Role::input, data, predicate), total, count), data, total,
                     count, predicate);
  }

  template <class In, class Flags, class Out, class Total, class Predicate>
  WARPSAN_CUB_FUNCTION FlaggedIf(WARPSAN_CUB_STORAGE, In in, Flags flags, Out out, Total total, long long count,
                                 Predicate predicate, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSelect, FlaggedIf, plain,
                     select(call, in, passing(Role::stencil, flags, predicate), out, total, count), in, flags, out,
                     total, count, predicate);
  }
  template <class Data, class Flags, class Total, class Predicate>
  WARPSAN_CUB_FUNCTION FlaggedIf(WARPSAN_CUB_STORAGE, Data data, Flags flags, Total total, long long count,
                                 Predicate predicate, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSelect, FlaggedIf, in_place,
                     select_in_place(call, data, passing(Role::stencil, flags, predicate), total, count), data, flags,
                     total, count, predicate);
  }

  template <class In, class Out, class Total>
  WARPSAN_CUB_FUNCTION Unique(WARPSAN_CUB_STORAGE, In in, Out out, Total total, long long count, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSelect, Unique, plain, unique(call, in, out, total, count, Equal()), in, out, total, count);
  }

  template <class Keys, class Values, class KeysOut, class ValuesOut, class Total, class Count>
  WARPSAN_CUB_FUNCTION UniqueByKey(WARPSAN_CUB_STORAGE, Keys keys, Values values, KeysOut keys_out,
                                   ValuesOut values_out, Total total, Count count, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSelect, UniqueByKey, plain,
                     unique_by_key(call, keys, values, keys_out, values_out, total, count, Equal()), keys, values,
                     keys_out, values_out, total, count);
  }
  template <class Keys, class Values, class KeysOut, class ValuesOut, class Total, class Count, class Predicate,
            std::enable_if_t<!std::is_convertible<Predicate, cudaStream_t>::value, int> = 0, IfIterator<Predicate> = 0>
  WARPSAN_CUB_FUNCTION UniqueByKey(WARPSAN_CUB_STORAGE, Keys keys, Values values, KeysOut keys_out,
                                   ValuesOut values_out, Total total, Count count, Predicate joined,
                                   WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceSelect, UniqueByKey, plain,
                     unique_by_key(call, keys, values, keys_out, values_out, total, count, joined), keys, values,
                     keys_out, values_out, total, count, joined);
  }
};

template <class Plain>
struct CheckedDevicePartition : Plain {
  template <class In, class Flags, class Out, class Total, class Count>
  WARPSAN_CUB_FUNCTION Flagged(WARPSAN_CUB_STORAGE, In in, Flags flags, Out out, Total total, Count count,
                               WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DevicePartition, Flagged, plain, partition(call, in, flagged(flags), out, total, count), in, flags,
                     out, total, count);
  }

  template <class In, class Out, class Total, class Predicate, class Count, IfCount<Count> = 0>
  WARPSAN_CUB_FUNCTION If(WARPSAN_CUB_STORAGE, In in, Out out, Total total, Count count, Predicate predicate,
                          WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DevicePartition, If, plain,
                     partition(call, in, passing(Role::input, in, predicate), out, total, count), in, out, total, count,
                     predicate);
  }
  template <class In, class First, class Second, class Rest, class Totals, class IsFirst, class IsSecond, class Count>
  WARPSAN_CUB_FUNCTION If(WARPSAN_CUB_STORAGE, In in, First first, Second second, Rest rest, Totals totals, Count count,
                          IsFirst is_first, IsSecond is_second, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DevicePartition, If, three_way,
                     partition_in_three(call, in, first, second, rest, totals, count, is_first, is_second), in, first,
                     second, rest, totals, count, is_first, is_second);
  }
};

}  // namespace warpsan_checked
CUB_NAMESPACE_END
