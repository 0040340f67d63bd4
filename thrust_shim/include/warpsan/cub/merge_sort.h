// cub::DeviceMergeSort and cub::DeviceMerge.
#pragma once

#include <warpsan/cub/runs.h>
#include <warpsan/thrust/ordering.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

// An input and the output that it goes to, which may be the same range in the same role.
template <class In, class Out>
struct Moving {
  using Value = ValueOr<Out, ValueOf<In>>;

  Role from;
  In in;
  Role to;
  Out out;

  Scratch<Value> load(Call& call, Index count) const {
    const auto copy = call.scratch<Value>(count);
    checked::transfer(call, count, checked::range(from, in), copy);
    return copy;
  }
};

template <class In, class Out>
Moving<In, Out> moving(Role from, In in, Role to, Out out) {
  return {from, in, to, out};
}
template <class Data>
Moving<Data, Data> in_place(Role role, Data data) {
  return {role, data, role, data};
}

template <class Keys, class Compare>
Scratch<Index> sort_keys(Call& call, Index count, Keys keys, Compare compare, runtime::Payload payload = {}) {
  const auto copy = keys.load(call, count);
  const auto order = checked::sorted_order(call, count, copy, compare, payload);
  checked::transfer(call, count, copy, checked::range(keys.to, keys.out), order);
  return order;
}

template <class Keys, class Values, class Compare>
void sort_pairs(Call& call, Index count, Keys keys, Values values, Compare compare) {
  using Value = typename Values::Value;
  if constexpr (std::is_same<Value, NullType>::value) {
    warpsan_checked::sort_keys(call, count, keys, compare);
  } else {
    const auto copy = values.load(call, count);
    const runtime::Payload payload{copy.data, sizeof(Value), std::is_trivially_copyable<Value>::value};
    const auto order = warpsan_checked::sort_keys(call, count, keys, compare, payload);
    checked::transfer(call, count, copy, checked::range(values.to, values.out), order);
  }
}

#define WARPSAN_CUB_MERGE_SORT(SortKeys, SortPairs)                                                                   \
  template <class Keys, class Count, class Compare>                                                                   \
  WARPSAN_CUB_FUNCTION SortKeys(WARPSAN_CUB_STORAGE, Keys keys, Count count, Compare compare, WARPSAN_CUB_STREAM) {   \
    WARPSAN_CUB_CALL(DeviceMergeSort, SortKeys, plain,                                                                \
                     sort_keys(call, call.open(count), in_place(Role::input, keys), compare), keys, count, compare);  \
  }                                                                                                                   \
  template <class In, class Out, class Count, class Compare>                                                          \
  WARPSAN_CUB_FUNCTION SortKeys##Copy(WARPSAN_CUB_STORAGE, In in, Out out, Count count, Compare compare,              \
                                      WARPSAN_CUB_STREAM) {                                                           \
    WARPSAN_CUB_CALL(DeviceMergeSort, SortKeys##Copy, plain,                                                          \
                     sort_keys(call, call.open(count), moving(Role::input, in, Role::output, out), compare), in, out, \
                     count, compare);                                                                                 \
  }                                                                                                                   \
  template <class Keys, class Values, class Count, class Compare>                                                     \
  WARPSAN_CUB_FUNCTION SortPairs(WARPSAN_CUB_STORAGE, Keys keys, Values values, Count count, Compare compare,         \
                                 WARPSAN_CUB_STREAM) {                                                                \
    WARPSAN_CUB_CALL(                                                                                                 \
        DeviceMergeSort, SortPairs, plain,                                                                            \
        sort_pairs(call, call.open(count), in_place(Role::input, keys), in_place(Role::values, values), compare),     \
        keys, values, count, compare);                                                                                \
  }

template <class Plain>
struct CheckedDeviceMergeSort : Plain {
  WARPSAN_CUB_MERGE_SORT(SortKeys, SortPairs)
  WARPSAN_CUB_MERGE_SORT(StableSortKeys, StableSortPairs)

  template <class Keys, class Values, class KeysOut, class ValuesOut, class Count, class Compare>
  WARPSAN_CUB_FUNCTION SortPairsCopy(WARPSAN_CUB_STORAGE, Keys keys, Values values, KeysOut keys_out,
                                     ValuesOut values_out, Count count, Compare compare, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceMergeSort, SortPairsCopy, plain,
                     sort_pairs(call, call.open(count), moving(Role::input, keys, Role::output, keys_out),
                                moving(Role::values, values, Role::second_output, values_out), compare),
                     keys, values, keys_out, values_out, count, compare);
  }
};

#undef WARPSAN_CUB_MERGE_SORT

template <class First, class Second, class Out, class Compare>
checked::Merged<ValueOf<First>> merge_keys(Call& call, First first, long long first_size, Second second,
                                           long long second_size, Out out, Compare compare) {
  const auto merged =
      checked::open_merged_n(call, first, Call::length(first_size), second, Call::length(second_size), compare);
  warpsan_checked::write_selected(call, merged.selection, merged.keys, Role::output, out);
  return merged;
}

template <class Key, class First, class Second, class Out>
void merge_values(Call& call, const checked::Merged<Key>& merged, First first, Second second, Out out) {
  warpsan_checked::write_selected(call, merged.selection, checked::joined_values(first, second, merged.split),
                                  Role::second_output, out);
}

template <class Plain>
struct CheckedDeviceMerge : Plain {
  template <class First, class Second, class Out, class Compare = THRUST_NS_QUALIFIER::less<void>>
  WARPSAN_CUB_FUNCTION MergeKeys(WARPSAN_CUB_STORAGE, First first, long long first_count, Second second,
                                 long long second_count, Out out, Compare compare = {}, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceMerge, MergeKeys, plain,
                     merge_keys(call, first, first_count, second, second_count, out, compare), first, first_count,
                     second, second_count, out, compare);
  }

  template <class First, class FirstValues, class Second, class SecondValues, class Out, class ValuesOut,
            class Compare = THRUST_NS_QUALIFIER::less<void>>
  WARPSAN_CUB_FUNCTION MergePairs(WARPSAN_CUB_STORAGE, First first, FirstValues first_values, long long first_count,
                                  Second second, SecondValues second_values, long long second_count, Out out,
                                  ValuesOut values_out, Compare compare = {}, WARPSAN_CUB_STREAM) {
    WARPSAN_CUB_CALL(DeviceMerge, MergePairs, plain,
                     merge_values(call, merge_keys(call, first, first_count, second, second_count, out, compare),
                                  first_values, second_values, values_out),
                     first, first_values, first_count, second, second_values, second_count, out, values_out, compare);
  }
};

}  // namespace warpsan_checked
CUB_NAMESPACE_END
