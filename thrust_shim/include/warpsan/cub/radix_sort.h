// cub::DeviceRadixSort, cub::DeviceSegmentedRadixSort and cub::DeviceSegmentedSort.
#pragma once

#include <warpsan/cub/radix_order.h>
#include <warpsan/cub/segments.h>

CUB_NAMESPACE_BEGIN
namespace warpsan_checked {

// The keys or the values of a sort. Values of NullType are none.
template <class T>
struct Buffers {
  const T* in;
  T* out;
  int* selector;  // of a DoubleBuffer, or null
};

template <class T>
Buffers<T> buffers(const T* in, T* out) {
  return {in, out, nullptr};
}
template <class T>
Buffers<T> buffers(DoubleBuffer<T>& both) {
  return {both.Current(), both.Alternate(), &both.selector};
}
inline Buffers<NullType> no_values() { return {nullptr, nullptr, nullptr}; }

// Items that lie one after the other.
struct AllItems {
  template <class Elements>
  Elements among(Elements elements) const {
    return elements;
  }
};

// The listed items of a range. An item's position is its place in the list, so one that is listed twice races.
template <class Elements>
struct Listed {
  Elements elements;
  Scratch<Index> items;

  __device__ auto read(Index k) { return elements.read(items[k], k); }
  template <class From>
  __device__ void write(Index k, Index position, From& value) {
    elements.write(items[k], position, value);
  }
};

struct ListedItems {
  Scratch<Index> items;

  template <class Elements>
  Listed<Elements> among(Elements elements) const {
    return {elements, items};
  }
};

// The keys or the values of a sort, in scratch memory.
template <class T, class Items>
class Column {
 public:
  Column(Call& call, Index count, Items items, Role role, Buffers<T> buffers)
      : call_(call), count_(count), items_(items), role_(role), buffers_(buffers) {
    if constexpr (kExists) {
      copy_ = call.scratch<T>(count);
      checked::transfer(call, count, items.among(checked::range(role, const_cast<T*>(buffers.in))), copy_);
    }
  }

  Scratch<T> copy() const { return copy_; }

  // CUB may write both halves of a DoubleBuffer, and does not promise in which the result ends. With the plainest
  // schedule it is in both.
  void write(Role output_role, Scratch<Index> order, bool changes_buffer) const {
    if constexpr (kExists) {
      checked::transfer(call_, count_, copy_, items_.among(checked::range(output_role, buffers_.out)), order);
      if (buffers_.selector == nullptr) return;
      checked::transfer(call_, count_, copy_, items_.among(checked::range(role_, const_cast<T*>(buffers_.in))),
                        changes_buffer ? Scratch<Index>{} : order);
      if (changes_buffer) *buffers_.selector ^= 1;
    }
  }

 private:
  static constexpr bool kExists = !std::is_same<T, NullType>::value;

  Call& call_;
  Index count_;
  Items items_;
  Role role_;
  Buffers<T> buffers_;
  Scratch<T> copy_{};
};

// `owners` has the number of each item's segment, if there are segments.
template <class Items, class Key, class Value, class Decomposer>
void sort_items(Call& call, Index count, Items items, Scratch<Index> owners, Direction direction, Buffers<Key> keys,
                Buffers<Value> values, Bits bits, Decomposer decomposer) {
  const Column<Key, Items> key_column(call, count, items, Role::input, keys);
  const Column<Value, Items> value_column(call, count, items, Role::values, values);
  const auto order = warpsan_checked::radix_order(call, count, key_column.copy(), direction, bits, decomposer);
  if (owners.data != nullptr && count > 0)
    runtime::sort_numbers(owners.data, {checked::scalar_of<Index>(), false}, order.data, count);
  const bool changes_buffer = keys.selector != nullptr && count > 0 && call.launches() && runtime::coin_by_seed();
  key_column.write(Role::output, order, changes_buffer);
  value_column.write(Role::second_output, order, changes_buffer);
}

template <class Key, class Value, class Decomposer = WholeKey>
void radix_sort(Call& call, Direction direction, Buffers<Key> keys, Buffers<Value> values, long long size, Bits bits,
                Decomposer decomposer = {}) {
  warpsan_checked::sort_items(call, call.open(size), AllItems(), {}, direction, keys, values, bits, decomposer);
}

template <class Key, class Value, class Segments>
void sort_segments(Call& call, Direction direction, Buffers<Key> keys, Buffers<Value> values, long long size,
                   long long segment_count, Segments offsets, Bits bits) {
  // Segments that overlap have more positions than there are items.
  constexpr Index kPositionsPerItem = 4;
  call.reserve_positions(kPositionsPerItem * Call::length(size));
  const Index count = call.open(size > 0 ? segment_count : 0);
  const auto segments = call.scratch<runtime::Segment>(count);
  checked::transfer(call, count, offsets, segments);
  call.settle();
  const Index item_count = runtime::fit_segments(call.algorithm(), segments.data, count, Call::length(size));
  const auto items = call.scratch<Index>(item_count);
  const auto owners = call.scratch<Index>(item_count);
  runtime::list_segments(segments.data, count, items.data, owners.data);
  warpsan_checked::sort_items(call, item_count, ListedItems{items}, owners, direction, keys, values, bits, WholeKey());
}

template <class T>
using IfDecomposer = std::enable_if_t<!std::is_convertible<T, int>::value, int>;

// Every sort has overloads for these four ways to give its items. Each is passed to `Overloads` as the name, the
// contract's form, and in parentheses its template parameters, its parameters, their names, and its Buffers.
// clang-format off
#define WARPSAN_CUB_SORTS(Overloads, Keys, Pairs, direction)                                               \
  Overloads(Keys, plain, direction, (class Key), (const Key* keys_in, Key* keys_out), (keys_in, keys_out), \
            (buffers(keys_in, keys_out), no_values()))                                                     \
  Overloads(Keys, double_buffer, direction, (class Key), (DoubleBuffer<Key>& keys), (keys),                \
            (buffers(keys), no_values()))                                                                  \
  Overloads(Pairs, plain, direction, (class Key, class Value),                                             \
            (const Key* keys_in, Key* keys_out, const Value* values_in, Value* values_out),                \
            (keys_in, keys_out, values_in, values_out),                                                    \
            (buffers(keys_in, keys_out), buffers(values_in, values_out)))                                  \
  Overloads(Pairs, double_buffer, direction, (class Key, class Value),                                     \
            (DoubleBuffer<Key>& keys, DoubleBuffer<Value>& values), (keys, values),                        \
            (buffers(keys), buffers(values)))
// clang-format on

#define WARPSAN_CUB_RADIX_SORT(Name, form, direction, Types, parameters, names, both)                             \
  template <WARPSAN_CUB_LIST Types, class Count>                                                                  \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, WARPSAN_CUB_LIST parameters, Count count, int begin_bit = 0,     \
                            int end_bit = 8 * sizeof(Key), WARPSAN_CUB_STREAM) {                                  \
    WARPSAN_CUB_CALL(DeviceRadixSort, Name, form,                                                                 \
                     radix_sort(call, Direction::direction, WARPSAN_CUB_LIST both, count, {begin_bit, end_bit}),  \
                     WARPSAN_CUB_LIST names, count, begin_bit, end_bit);                                          \
  }                                                                                                               \
  template <WARPSAN_CUB_LIST Types, class Count, class Decomposer, IfDecomposer<Decomposer> = 0>                  \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, WARPSAN_CUB_LIST parameters, Count count, Decomposer decomposer, \
                            int begin_bit, int end_bit, WARPSAN_CUB_STREAM) {                                     \
    WARPSAN_CUB_CALL(                                                                                             \
        DeviceRadixSort, Name, form,                                                                              \
        radix_sort(call, Direction::direction, WARPSAN_CUB_LIST both, count, {begin_bit, end_bit}, decomposer),   \
        WARPSAN_CUB_LIST names, count, decomposer, begin_bit, end_bit);                                           \
  }                                                                                                               \
  template <WARPSAN_CUB_LIST Types, class Count, class Decomposer, IfDecomposer<Decomposer> = 0>                  \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, WARPSAN_CUB_LIST parameters, Count count, Decomposer decomposer, \
                            cudaStream_t stream = nullptr) {                                                      \
    constexpr bool debug_synchronous = false;                                                                     \
    WARPSAN_CUB_CALL(DeviceRadixSort, Name, form,                                                                 \
                     radix_sort(call, Direction::direction, WARPSAN_CUB_LIST both, count, {}, decomposer),        \
                     WARPSAN_CUB_LIST names, count, decomposer);                                                  \
  }

#define WARPSAN_CUB_SEGMENTED_RADIX_SORT(Name, form, direction, Types, parameters, names, both)                    \
  template <WARPSAN_CUB_LIST Types, class Begins, class Ends>                                                      \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, WARPSAN_CUB_LIST parameters, long long count, long long segments, \
                            Begins begins, Ends ends, int begin_bit = 0, int end_bit = 8 * sizeof(Key),            \
                            WARPSAN_CUB_STREAM) {                                                                  \
    WARPSAN_CUB_CALL(DeviceSegmentedRadixSort, Name, form,                                                         \
                     sort_segments(call, Direction::direction, WARPSAN_CUB_LIST both, count, segments,             \
                                   segments_at(begins, ends), {begin_bit, end_bit}),                               \
                     WARPSAN_CUB_LIST names, count, segments, begins, ends, begin_bit, end_bit);                   \
  }

#define WARPSAN_CUB_SEGMENTED_SORT(Name, form, direction, Types, parameters, names, both)                          \
  template <WARPSAN_CUB_LIST Types, class Begins, class Ends>                                                      \
  WARPSAN_CUB_FUNCTION Name(WARPSAN_CUB_STORAGE, WARPSAN_CUB_LIST parameters, long long count, long long segments, \
                            Begins begins, Ends ends, WARPSAN_CUB_STREAM) {                                        \
    WARPSAN_CUB_CALL(DeviceSegmentedSort, Name, form,                                                              \
                     sort_segments(call, Direction::direction, WARPSAN_CUB_LIST both, count, segments,             \
                                   segments_at(begins, ends), {}),                                                 \
                     WARPSAN_CUB_LIST names, count, segments, begins, ends);                                       \
  }

template <class Plain>
struct CheckedDeviceRadixSort : Plain {
  WARPSAN_CUB_SORTS(WARPSAN_CUB_RADIX_SORT, SortKeys, SortPairs, ascending)
  WARPSAN_CUB_SORTS(WARPSAN_CUB_RADIX_SORT, SortKeysDescending, SortPairsDescending, descending)
};

template <class Plain>
struct CheckedDeviceSegmentedRadixSort : Plain {
  WARPSAN_CUB_SORTS(WARPSAN_CUB_SEGMENTED_RADIX_SORT, SortKeys, SortPairs, ascending)
  WARPSAN_CUB_SORTS(WARPSAN_CUB_SEGMENTED_RADIX_SORT, SortKeysDescending, SortPairsDescending, descending)
};

template <class Plain>
struct CheckedDeviceSegmentedSort : Plain {
  WARPSAN_CUB_SORTS(WARPSAN_CUB_SEGMENTED_SORT, SortKeys, SortPairs, ascending)
  WARPSAN_CUB_SORTS(WARPSAN_CUB_SEGMENTED_SORT, SortKeysDescending, SortPairsDescending, descending)
  WARPSAN_CUB_SORTS(WARPSAN_CUB_SEGMENTED_SORT, StableSortKeys, StableSortPairs, ascending)
  WARPSAN_CUB_SORTS(WARPSAN_CUB_SEGMENTED_SORT, StableSortKeysDescending, StableSortPairsDescending, descending)
};

#undef WARPSAN_CUB_SORTS
#undef WARPSAN_CUB_RADIX_SORT
#undef WARPSAN_CUB_SEGMENTED_RADIX_SORT
#undef WARPSAN_CUB_SEGMENTED_SORT

}  // namespace warpsan_checked
CUB_NAMESPACE_END
