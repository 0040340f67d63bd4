// Every contract of CUB's, with a legal call whose result is known, and a call that breaks each of its overlap rules.
//
// An entry calls an algorithm on up to six buffers, named a to f. Its rules are listed apart from the back end's
// declarations: a buffer that is written may overlap no other, unless "ac=" says that a and c may be the same range.
#include <array>
#include <functional>
#include <map>

#include "cub_support.h"

namespace {

constexpr int kItems = 8;

struct Operands {
  void* storage;
  size_t& bytes;
  int *a, *b, *c, *d, *e, *f;
};

// What a buffer holds. A capital says that the call writes it too.
const std::vector<int>& content_of(char letter) {
  static const std::map<char, std::vector<int>> contents = {
      {'k', {5, 3, 3, 8, 1, 1, 1, 6}}, {'v', {10, 11, 12, 13, 14, 15, 16, 17}}, {'s', {1, 3, 5, 7, 9, 11, 13, 15}},
      {'f', {1, 0, 0, 1, 1, 0, 1, 0}}, {'b', {0, 3, 8}},  {'e', {3, 8}}, {'i', {0, 1, 2, 0, 1, 2, 0, 1}},
      {'o', std::vector<int>(2 * kItems, -1)}};
  return contents.at(static_cast<char>(std::tolower(letter)));
}

struct Entry {
  std::string name, contents, exact;
  std::function<cudaError_t(Operands)> call;
  std::vector<std::vector<int>> results;  // how each buffer that is written starts afterwards
};

void PrintTo(const Entry& entry, std::ostream* out) { *out << entry.name; }

struct Above {
  int limit;
  __host__ __device__ bool operator()(int x) const { return x > limit; }
};
struct Larger {
  __host__ __device__ bool operator()(int x, int y) const { return x > y; }
};
struct Add {
  __host__ __device__ int operator()(int x, int y) const { return x + y; }
};
struct Bump {
  __device__ void operator()(int& x) const { ++x; }
};

using Pair = cub::KeyValuePair<int, int>;
using Both = cub::DoubleBuffer<int>;

// Leaves the result of a sort in the first buffer of each pair, wherever CUB has put it.
template <class Sort>
cudaError_t sort_double_buffers(Operands x, const Sort& sort) {
  Both keys(x.a, x.c), values(x.b, x.d);
  const cudaError_t status = sort(keys, values);
  for (Both* both : {&keys, &values}) {
    if (x.storage != nullptr && both->Current() != both->Alternate())
      cudaMemcpy(both->Alternate(), both->Current(), kItems * sizeof(int), cudaMemcpyDeviceToDevice);
  }
  return status;
}

#define CALL(...) [](Operands x) { return cub::__VA_ARGS__; }
#define STORAGE x.storage, x.bytes

std::vector<Entry> entries() {
  const std::vector<int> rising = {1, 1, 1, 3, 3, 5, 6, 8}, by_rising = {14, 15, 16, 11, 12, 10, 17, 13};
  const std::vector<int> falling = {8, 6, 5, 3, 3, 1, 1, 1}, by_falling = {13, 17, 10, 11, 12, 14, 15, 16};
  const std::vector<int> in_segments = {3, 3, 5, 1, 1, 1, 6, 8}, by_segments = {11, 12, 10, 14, 15, 16, 17, 13};
  return {
    {"Reduce_Sum", "kO", "", CALL(DeviceReduce::Sum(STORAGE, x.a, x.b, kItems)), {{28}}},
    {"Reduce_Reduce", "kO", "", CALL(DeviceReduce::Reduce(STORAGE, x.a, x.b, kItems, Add(), 100)), {{128}}},
    {"Reduce_ArgMin", "kO", "", CALL(DeviceReduce::ArgMin(STORAGE, x.a, reinterpret_cast<Pair*>(x.b), kItems)), {{4, 1}}},
    {"Reduce_ReduceByKey", "kOvOO", "", CALL(DeviceReduce::ReduceByKey(STORAGE, x.a, x.b, x.c, x.d, x.e, Add(), kItems)),
     {{5, 3, 8, 1, 6}, {10, 23, 13, 45, 17}, {5}}},
    {"SegmentedReduce_Reduce", "kObe", "", CALL(DeviceSegmentedReduce::Reduce(STORAGE, x.a, x.b, 2, x.c, x.d, Add(), 1)), {{12, 18}}},
    {"Scan_InclusiveSum", "kO", "ab=", CALL(DeviceScan::InclusiveSum(STORAGE, x.a, x.b, kItems)), {{5, 8, 11, 19, 20, 21, 22, 28}}},
    {"Scan_ExclusiveSumByKey", "kvO", "ac= bc=", CALL(DeviceScan::ExclusiveSumByKey(STORAGE, x.a, x.b, x.c, kItems)),
     {{0, 0, 11, 0, 0, 14, 29, 0}}},
    {"AdjacentDifference_SubtractLeftCopy", "kO", "", CALL(DeviceAdjacentDifference::SubtractLeftCopy(STORAGE, x.a, x.b, kItems)),
     {{5, -2, 0, 5, -7, 0, 0, 5}}},
    {"AdjacentDifference_SubtractLeft", "K", "", CALL(DeviceAdjacentDifference::SubtractLeft(STORAGE, x.a, kItems)),
     {{5, -2, 0, 5, -7, 0, 0, 5}}},
    {"Select_Flagged", "kfOO", "", CALL(DeviceSelect::Flagged(STORAGE, x.a, x.b, x.c, x.d, kItems)), {{5, 8, 1, 1, -1}, {4}}},
    {"Select_Unique", "kOO", "", CALL(DeviceSelect::Unique(STORAGE, x.a, x.b, x.c, kItems)), {{5, 3, 8, 1, 6, -1}, {5}}},
    {"Select_UniqueByKey", "kvOOO", "", CALL(DeviceSelect::UniqueByKey(STORAGE, x.a, x.b, x.c, x.d, x.e, kItems)),
     {{5, 3, 8, 1, 6}, {10, 11, 13, 14, 17}, {5}}},
    {"Partition_Flagged", "kfOO", "", CALL(DevicePartition::Flagged(STORAGE, x.a, x.b, x.c, x.d, kItems)),
     {{5, 8, 1, 1, 6, 1, 3, 3}, {4}}},
    {"Partition_If_three_way", "kOOOO", "", CALL(DevicePartition::If(STORAGE, x.a, x.b, x.c, x.d, x.e, kItems, Above{5}, Above{2})),
     {{8, 6}, {5, 3, 3}, {1, 1, 1}, {2, 3}}},
    {"RunLengthEncode_Encode", "kOOO", "", CALL(DeviceRunLengthEncode::Encode(STORAGE, x.a, x.b, x.c, x.d, kItems)),
     {{5, 3, 8, 1, 6}, {1, 2, 1, 3, 1}, {5}}},
    {"RunLengthEncode_NonTrivialRuns", "kOOO", "", CALL(DeviceRunLengthEncode::NonTrivialRuns(STORAGE, x.a, x.b, x.c, x.d, kItems)),
     {{1, 4}, {2, 3}, {2}}},
    {"RadixSort_SortPairs", "kOvO", "", CALL(DeviceRadixSort::SortPairs(STORAGE, x.a, x.b, x.c, x.d, kItems)), {rising, by_rising}},
    {"RadixSort_SortPairs_double_buffer", "KVOO", "",
     [](Operands x) {
       return sort_double_buffers(x, [&](Both& keys, Both& values) { return cub::DeviceRadixSort::SortPairs(STORAGE, keys, values, kItems); });
     },
     {rising, by_rising, rising, by_rising}},
    {"SegmentedRadixSort_SortPairs", "kOvObe", "",
     CALL(DeviceSegmentedRadixSort::SortPairs(STORAGE, x.a, x.b, x.c, x.d, kItems, 2, x.e, x.f)), {in_segments, by_segments}},
    {"SegmentedRadixSort_SortPairs_double_buffer", "KVOObe", "",
     [](Operands x) {
       return sort_double_buffers(x, [&](Both& keys, Both& values) {
         return cub::DeviceSegmentedRadixSort::SortPairs(STORAGE, keys, values, kItems, 2, x.e, x.f);
       });
     },
     {in_segments, by_segments, in_segments, by_segments}},
    // The values of equal keys may come in any order.
    {"SegmentedSort_SortPairs", "kOvObe", "", CALL(DeviceSegmentedSort::SortPairs(STORAGE, x.a, x.b, x.c, x.d, kItems, 2, x.e, x.f)),
     {in_segments, {}}},
    {"SegmentedSort_SortPairs_double_buffer", "KVOObe", "",
     [](Operands x) {
       return sort_double_buffers(x, [&](Both& keys, Both& values) {
         return cub::DeviceSegmentedSort::SortPairs(STORAGE, keys, values, kItems, 2, x.e, x.f);
       });
     },
     {in_segments, {}, in_segments, {}}},
    {"MergeSort_SortPairs", "KV", "", CALL(DeviceMergeSort::SortPairs(STORAGE, x.a, x.b, kItems, Larger())), {falling, {13, 17, 10}}},
    {"MergeSort_StableSortPairs", "KV", "", CALL(DeviceMergeSort::StableSortPairs(STORAGE, x.a, x.b, kItems, Larger())),
     {falling, by_falling}},
    {"MergeSort_SortPairsCopy", "kvOO", "", CALL(DeviceMergeSort::SortPairsCopy(STORAGE, x.a, x.b, x.c, x.d, kItems, Larger())),
     {falling, {13, 17, 10}}},
    {"Histogram_HistogramRange", "kOs", "", CALL(DeviceHistogram::HistogramRange(STORAGE, x.a, x.b, 4, x.c, kItems)), {{3, 2, 2, -1}}},
    {"Histogram_HistogramEven", "kO", "", CALL(DeviceHistogram::HistogramEven(STORAGE, x.a, x.b, 3, 0, 8, kItems)), {{5, 2, -1}}},
#if CUB_VERSION < 300000
    {"Spmv_CsrMV", "kbivO", "", CALL(DeviceSpmv::CsrMV(STORAGE, x.a, x.b, x.c, x.d, x.e, 2, 3, kItems)), {{119, 179}}},
#endif
#if CUB_VERSION >= 200800
    {"Reduce_ArgMax_apart", "kOO", "", CALL(DeviceReduce::ArgMax(STORAGE, x.a, x.b, x.c, kItems)), {{8}, {3}}},
    {"Select_Flagged_in_place", "KfO", "ab=", CALL(DeviceSelect::Flagged(STORAGE, x.a, x.b, x.c, kItems)), {{5, 8, 1, 1}, {4}}},
    {"MergeSort_StableSortKeysCopy", "kO", "", CALL(DeviceMergeSort::StableSortKeysCopy(STORAGE, x.a, x.b, kItems, Larger())), {falling}},
    {"Merge_MergePairs", "svvkOO", "", CALL(DeviceMerge::MergePairs(STORAGE, x.a, x.b, 7, x.c, x.d, 2, x.e, x.f)),
     {{1, 3, 5, 7, 9, 10, 11, 11, 13}, {10, 11, 12, 13, 14, 5, 15, 3, 16}}},
    {"For_ForEachN", "K", "no storage", CALL(DeviceFor::ForEachN(STORAGE, x.a, kItems, Bump())), {{6, 4, 4, 9, 2, 2, 2, 7}}},
    {"Transform_Transform", "kvO", "ac= bc= no storage",
     CALL(DeviceTransform::Transform(STORAGE, cuda::std::make_tuple(x.a, x.b), x.c, kItems, Add())), {{15, 14, 15, 21, 15, 16, 17, 23}}},
    {"Copy_Batched", "kOb", "",
     [](Operands x) {
       using Same = thrust::constant_iterator<int*>;
       return cub::DeviceCopy::Batched(STORAGE, Same(x.a), Same(x.b), x.c, 2);
     },
     {{5, 3, 3, -1}}},
    {"Memcpy_Batched", "kO", "",
     [](Operands x) {
       using Same = thrust::constant_iterator<int*>;
       return cub::DeviceMemcpy::Batched(STORAGE, Same(x.a), Same(x.b), thrust::constant_iterator<int>(8), 1);
     },
     {{5, 3, -1}}},
#endif
#if CUB_VERSION >= 300200
    {"Copy_Copy", "kO", "no storage",
     [](Operands x) {
       using Shape = cuda::std::dextents<int, 2>;
       const cuda::std::mdspan<int, Shape, cuda::std::layout_left> columns(x.b, 2, 4);
       return cub::DeviceCopy::Copy(STORAGE, cuda::std::mdspan<int, Shape>(x.a, 2, 4), columns);
     },
     {{5, 1, 3, 1, 3, 1, 8, 6}}},
    {"TopK_MaxPairs", "kOvO", "",
     [](Operands x) {
       namespace execution = cuda::execution;
       const auto any_order = execution::require(execution::determinism::not_guaranteed, execution::output_ordering::unsorted);
       return cub::DeviceTopK::MaxPairs(STORAGE, x.a, x.b, x.c, x.d, kItems, 1, any_order);
     },
     {{8, -1}, {13, -1}}},
#endif
  };
}

class CubRules : public testing::TestWithParam<Entry> {
 protected:
  static constexpr std::size_t kStorage = 6;  // the buffer after f
  static constexpr std::size_t kBufferBytes = 1 << 20;

  CubRules() {
    for (int*& buffer : buffers_) cudaMalloc(&buffer, kBufferBytes);
  }
  ~CubRules() override {
    for (int* buffer : buffers_) cudaFree(buffer);
  }

  bool is_written(std::size_t i) const { return std::isupper(GetParam().contents[i]) != 0; }
  std::size_t count() const { return GetParam().contents.size(); }
  bool may_be_the_same(std::size_t i, std::size_t j) const {
    return GetParam().exact.find({static_cast<char>('a' + i), static_cast<char>('a' + j), '='}) != std::string::npos;
  }

  // Operand `moved` starts `shift` items into the buffer of operand `host`.
  void call(std::size_t moved = 0, std::size_t host = 0, int shift = 0) {
    for (std::size_t i = 0; i < count(); ++i) {
      std::vector<int> content = content_of(GetParam().contents[i]);
      content.resize(2 * kItems);
      cudaMemcpy(buffers_[i], content.data(), content.size() * sizeof(int), cudaMemcpyHostToDevice);
    }
    std::array<int*, kStorage + 1> at = buffers_;
    at[moved] = buffers_[host] + shift;
    size_t bytes = 0;
    ASSERT_EQ(GetParam().call({nullptr, bytes, at[0], at[1], at[2], at[3], at[4], at[5]}), cudaSuccess);
    ASSERT_LE(bytes, kBufferBytes);
    ASSERT_EQ(GetParam().call({at[kStorage], bytes, at[0], at[1], at[2], at[3], at[4], at[5]}), cudaSuccess);
    cudaDeviceSynchronize();
  }

  std::array<int*, kStorage + 1> buffers_{};
};

TEST_P(CubRules, AllowSeparateBuffers) {
  WARPSAN_EXPECT_CLEAN(call());
  auto expected = GetParam().results.begin();
  for (std::size_t i = 0; i < count(); ++i) {
    if (!is_written(i)) continue;
    ASSERT_NE(expected, GetParam().results.end());
    EXPECT_EQ(read_back(buffers_[i], expected->size()), *expected) << "buffer " << i;
    ++expected;
  }
}

TEST_P(CubRules, JudgeEachOverlap) {
  for (std::size_t j = 0; j < count(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      if (!is_written(i) && !is_written(j)) continue;
      SCOPED_TRACE(testing::Message() << "buffers " << i << " and " << j);
      // The one that is read keeps what it holds.
      const auto [moved, host] = is_written(j) ? std::pair(j, i) : std::pair(i, j);
      if (may_be_the_same(i, j)) EXPECT_EQ(errors_of("race", [&, moved = moved, host = host] { call(moved, host); }), "");
      const int shift = may_be_the_same(i, j) ? 1 : 0;
      EXPECT_NE(errors_of("race", [&, moved = moved, host = host] { call(moved, host, shift); }), "");
    }
    const bool uses_storage = GetParam().exact.find("no storage") == std::string::npos;
    EXPECT_EQ(!errors_of("race", [&] { call(kStorage, j); }).empty(), uses_storage) << "storage in buffer " << j;
  }
}

INSTANTIATE_TEST_SUITE_P(, CubRules, testing::ValuesIn(entries()), testing::PrintToStringParamName());

#undef CALL
#undef STORAGE

}  // namespace
