// What CUB's contracts ask besides separate buffers, and what their reports say. The types are those of
// cub_rules_test.cu wherever they can be, since each new one costs seconds to compile.
#include <cmath>
#include <numeric>

#include "cub_support.h"

namespace {

template <class T>
struct Buffer : thrust::device_vector<T> {
  explicit Buffer(const std::vector<T>& values) : thrust::device_vector<T>(values) {}
  T* get() { return thrust::raw_pointer_cast(this->data()); }
  std::vector<T> values() { return read_back(get(), this->size()); }
};

Buffer<int> ints(std::vector<int> values) { return Buffer<int>(values); }

// Any of the ways in which a functor can break its contract.
struct Flawed {
  enum class Flaw { none, not_associative, not_commutative, peeks } flaw;
  const int* memory = nullptr;

  __device__ int operator()(int x, int y) const {
    return flaw == Flaw::not_associative ? x + y * y : flaw == Flaw::not_commutative ? y : x + y + (flaw == Flaw::peeks ? *memory * 0 : 0);
  }
};
using Flaw = Flawed::Flaw;

struct Ordering {
  bool accepts_ties;
  const int* weights = nullptr;

  __device__ bool operator()(int x, int y) const {
    return weights != nullptr ? weights[x] < weights[y] : accepts_ties ? x <= y : x < y;
  }
};

TEST(CubReports, NameTheParametersAndTheAlternative) {
  auto keys = ints({3, 1, 2}), values = ints({0, 1, 2}), sorted = ints({0, 0, 0});
  const std::string report = errors_of("race", [&] { RUN_CUB(DeviceRadixSort::SortPairs, keys.get(), keys.get(), values.get(), sorted.get(), 3); });
  EXPECT_TRUE(says(report, "cub_calls_test.cu"));
  EXPECT_TRUE(says(report, "data race in cub::DeviceRadixSort::SortPairs: d_keys_in overlaps d_keys_out"));
  EXPECT_TRUE(says(report, "pass a cub::DoubleBuffer"));
}

TEST(CubOverlap, IsFoundAtAnyLength) {
  for (const int count : {1, 50000}) {
    auto items = ints(std::vector<int>(count, 1)), flags = ints(std::vector<int>(count, 1)), kept = ints({0});
    EXPECT_NE(errors_of("race", [&] { RUN_CUB(DeviceSelect::Flagged, items.get(), flags.get(), items.get(), kept.get(), count); }), "");
  }
  auto items = ints({1}), kept = ints({7});
  WARPSAN_EXPECT_CLEAN(RUN_CUB(DeviceSelect::Flagged, items.get(), items.get(), items.get(), kept.get(), 0));
  EXPECT_EQ(kept.values(), std::vector<int>{0});
}

TEST(CubOverlap, IsFoundThroughAnIterator) {
  auto weights = ints({4, 5, 6, 7}), indices = ints({3, 2, 1, 0}), total = ints({0});
  const auto picked = thrust::make_permutation_iterator(weights.get(), indices.get());
  WARPSAN_EXPECT_CLEAN(RUN_CUB(DeviceReduce::Sum, picked, total.get(), 4));
  EXPECT_EQ(total.values(), std::vector<int>{22});
  EXPECT_TRUE(says(errors_of("race", [&] { RUN_CUB(DeviceReduce::Sum, picked, indices.get() + 1, 4); }), "d_in overlaps d_out"));
}

TEST(CubOverlap, AllowsInputsToShare) {
  auto items = ints({2, 0, 1}), sorted = ints({0, 0, 0}), copy = ints({0, 0, 0});
  WARPSAN_EXPECT_CLEAN(RUN_CUB(DeviceRadixSort::SortPairs, items.get(), sorted.get(), items.get(), copy.get(), 3));
  EXPECT_EQ(copy.values(), (std::vector<int>{0, 1, 2}));
}

TEST(CubSegments, MayLeaveGapsButNotOverlap) {
  auto keys = ints({4, 3, 9, 2, 1}), out = ints({0, 0, 0, 0, 0}), values = ints({0, 1, 2, 3, 4}), moved = ints({0, 0, 0, 0, 0});
  auto begins = ints({3, 0, 2}), ends = ints({5, 2, 1}), long_ends = ints({5, 4, 1}), outside = ints({6, 2, 1});
#define SORT_SEGMENTS(ends) \
  RUN_CUB(DeviceSegmentedRadixSort::SortPairs, keys.get(), out.get(), values.get(), moved.get(), 5, 3, begins.get(), ends.get())
  WARPSAN_EXPECT_CLEAN(SORT_SEGMENTS(ends));
  EXPECT_EQ(out.values(), (std::vector<int>{3, 4, 0, 1, 2}));
  EXPECT_TRUE(says(errors_of("race", [&] { SORT_SEGMENTS(long_ends); }), "no two segments share an item"));
  EXPECT_TRUE(says(errors_of("precondition", [&] { SORT_SEGMENTS(outside); }), "segment 0 runs from 3 up to 6, and num_items is 5"));
#undef SORT_SEGMENTS
}

TEST(CubSegments, OfAReductionMayOverlapButNotLeaveTheInput) {
  auto items = ints({1, 2, 3}), sums = ints({0, 0}), begins = ints({0, 1}), ends = ints({3, 3}), outside = ints({3, 4});
  WARPSAN_EXPECT_CLEAN(RUN_CUB(DeviceSegmentedReduce::Reduce, items.get(), sums.get(), 2, begins.get(), ends.get(), Flawed{Flaw::none}, 0));
  EXPECT_EQ(sums.values(), (std::vector<int>{6, 5}));
  const std::string report = errors_of("out-of-bounds", [&] {
    RUN_CUB(DeviceSegmentedReduce::Reduce, items.get(), sums.get(), 2, begins.get(), outside.get(), Flawed{Flaw::none}, 0);
  });
  EXPECT_TRUE(says(report, "by d_in at position 3"));
}

TEST(CubOperators, AreProbed) {
  auto items = ints({1, 2, 3, 4}), out = ints({0, 0, 0, 0}), offsets = ints({0, 4});
  const auto reduce = [&](Flaw flaw) { RUN_CUB(DeviceReduce::Reduce, items.get(), out.get(), 4, Flawed{flaw}, 0); };
  const auto scan = [&](Flaw flaw) { RUN_CUB(DeviceScan::InclusiveScan, items.get(), out.get(), Flawed{flaw, out.get()}, 4); };
  WARPSAN_EXPECT_CLEAN(reduce(Flaw::none));
  EXPECT_TRUE(says(errors_of("precondition", [&] { reduce(Flaw::not_commutative); }), "reduction_op of cub::DeviceReduce::Reduce is not commutative"));
  WARPSAN_EXPECT_CLEAN(scan(Flaw::not_commutative));
  EXPECT_TRUE(says(errors_of("precondition", [&] { scan(Flaw::not_associative); }), "scan_op of cub::DeviceScan::InclusiveScan is not associative"));
  EXPECT_TRUE(says(errors_of("race", [&] { scan(Flaw::peeks); }), "scan_op reads memory that d_out writes"));
  const std::string report = errors_of("precondition", [&] {
    RUN_CUB(DeviceSegmentedReduce::Reduce, items.get(), out.get(), 1, offsets.get(), offsets.get() + 1, Flawed{Flaw::not_associative}, 0);
  });
  EXPECT_TRUE(says(report, "is not associative"));
}

TEST(CubComparators, AreProbed) {
  auto keys = ints({2, 0, 2, 1}), items = ints({7, 6, 5, 4}), weights = ints({9, 8, 7});
  WARPSAN_EXPECT_CLEAN(RUN_CUB(DeviceMergeSort::SortPairs, keys.get(), items.get(), 4, Ordering{false, weights.get()}));
  EXPECT_EQ(keys.values(), (std::vector<int>{2, 2, 1, 0}));
  EXPECT_TRUE(says(errors_of("precondition", [&] { RUN_CUB(DeviceMergeSort::SortPairs, keys.get(), items.get(), 4, Ordering{true}); }), "strict weak ordering"));
  EXPECT_TRUE(says(errors_of("race", [&] { RUN_CUB(DeviceMergeSort::SortPairs, keys.get(), items.get(), 4, Ordering{false, items.get()}); }),
                   "compare_op reads memory that d_items writes"));
}

class CubStorage : public testing::Test {
 protected:
  static constexpr int kCount = 1000;

  CubStorage() {
    for (cudaStream_t& stream : streams_) cudaStreamCreate(&stream);
    cub::DeviceScan::InclusiveSum<int*, int*>(NULL, bytes_, nullptr, nullptr, kCount, 0);
    cudaMalloc(&storage_, 2 * bytes_);
  }
  ~CubStorage() override {
    cudaFree(storage_);
    for (cudaStream_t stream : streams_) cudaStreamDestroy(stream);
  }

  Buffer<int> a_ = ints(std::vector<int>(kCount, 1)), b_ = ints(std::vector<int>(kCount, 2));
  size_t bytes_ = 0;
  char* storage_ = nullptr;
  cudaStream_t streams_[2] = {};
};

TEST_F(CubStorage, ThatIsTooSmallIsAWarningUnlessTheProgramLooks) {
  size_t few = 16;
  EXPECT_EQ(errors_of("api-error", [&] { EXPECT_EQ(cub::DeviceScan::InclusiveSum(storage_, few, a_.get(), a_.get(), kCount), cudaErrorInvalidValue); }), "");
  const std::string report = errors_of("api-error", [&] { cub::DeviceScan::InclusiveSum(storage_, few, a_.get(), a_.get(), kCount); });
  EXPECT_TRUE(says(report, "temp_storage_bytes is 16"));
  EXPECT_EQ(a_.values().back(), 1);
}

TEST_F(CubStorage, MustBeAsLongAsItIsSaidToBe) {
  const std::string report = errors_of("out-of-bounds", [&] { cub::DeviceScan::InclusiveSum(storage_ + bytes_ + 1, bytes_, a_.get(), a_.get(), kCount); });
  EXPECT_TRUE(says(report, "d_temp_storage"));
}

TEST_F(CubStorage, IsSharedOnlyByOrderedCalls) {
  const auto scan_both = [&](char* second_storage, cudaStream_t second_stream) {
    cub::DeviceScan::InclusiveSum(storage_, bytes_, a_.get(), a_.get(), kCount, streams_[0]);
    cub::DeviceScan::InclusiveSum(second_storage, bytes_, b_.get(), b_.get(), kCount, second_stream);
    cudaDeviceSynchronize();
  };
  WARPSAN_EXPECT_CLEAN(scan_both(storage_, streams_[0]));
  WARPSAN_EXPECT_CLEAN(scan_both(storage_ + bytes_, streams_[1]));
  EXPECT_TRUE(says(errors_of("race", [&] { scan_both(storage_, streams_[1]); }), "give each stream temporary storage of its own"));
}

TEST_F(CubStorage, OfACapturedCallIsUsedWhenTheGraphRuns) {
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  cudaStreamBeginCapture(streams_[0], cudaStreamCaptureModeGlobal);
  ASSERT_EQ(cub::DeviceScan::InclusiveSum(storage_, bytes_, a_.get(), b_.get(), kCount, streams_[0]), cudaSuccess);
  ASSERT_EQ(cudaStreamEndCapture(streams_[0], &graph), cudaSuccess);
  cudaGraphInstantiate(&runnable, graph, 0);
  EXPECT_EQ(b_.values().back(), 2);
  WARPSAN_EXPECT_CLEAN(cudaGraphLaunch(runnable, streams_[0]));
  EXPECT_EQ(b_.values().back(), kCount);
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

TEST_F(CubStorage, OfACapturedCallLetsItsRangesBeCompared) {
  auto values = ints(std::vector<int>(kCount)), moved = ints(std::vector<int>(kCount));
  const auto capture_sort_into = [&](int* keys_out) {
    cudaGraph_t graph;
    cudaStreamBeginCapture(streams_[0], cudaStreamCaptureModeGlobal);
    EXPECT_EQ(cub::DeviceRadixSort::SortPairs(storage_, bytes_, a_.get(), keys_out, values.get(), moved.get(), 8, 0, 32, streams_[0]), cudaSuccess);
    EXPECT_EQ(cudaStreamEndCapture(streams_[0], &graph), cudaSuccess);
    cudaGraphDestroy(graph);
  };
  WARPSAN_EXPECT_CLEAN(capture_sort_into(b_.get()));
  EXPECT_TRUE(says(errors_of("race", [&] { capture_sort_into(a_.get()); }), "d_keys_in overlaps d_keys_out"));
}

TEST(CubCalls, OrderNothingForTheHost) {
  int* items = nullptr;
  cudaMallocManaged(&items, 4 * sizeof(int));
  std::iota(items, items + 4, 0);
  void* storage = nullptr;
  size_t bytes = 1 << 20;
  cudaMalloc(&storage, bytes);
  WARPSAN_EXPECT_FINDING("race", {
    cub::DeviceSelect::Unique(storage, bytes, items, items + 2, items + 3, 1);
    EXPECT_EQ(items[3], 1);
  });
  cudaFree(storage);
  cudaFree(items);
}

TEST(CubRadixSort, OrdersByTheChosenBits) {
  auto keys = ints({0x31, 0x12, 0x23, 0x14}), out = ints({0, 0, 0, 0}), values = ints({0, 1, 2, 3}), moved = ints({0, 0, 0, 0});
  RUN_CUB(DeviceRadixSort::SortPairs, keys.get(), out.get(), values.get(), moved.get(), 4, 4, 8);
  EXPECT_EQ(moved.values(), (std::vector<int>{1, 3, 2, 0}));
  Buffer<double> reals({1.5, 0.0, -INFINITY, -0.0, -2.0}), sorted(std::vector<double>(5));
  RUN_CUB(DeviceRadixSort::SortKeysDescending, reals.get(), sorted.get(), 5);
  EXPECT_EQ(sorted.values(), (std::vector<double>{1.5, 0.0, 0.0, -2.0, -INFINITY}));
  EXPECT_TRUE(std::signbit(sorted.values()[2])) << "the two zeros are equal, and the sort is stable";
}

TEST(CubHistogram, NeedsWholeSamplesInARowAndCountersForEachChannel) {
  auto samples = ints({0, 1, 1, 0, 9, 9, 1, 1, 1, 0}), counters = ints({7, 7, 7, 7});
  int level_counts[] = {3, 3}, lower[] = {0, 0}, upper[] = {2, 2};
  const auto count = [&](int second_channel, size_t stride) {
    int* histograms[] = {counters.get(), counters.get() + second_channel};
    with_storage([&](void* storage, size_t& bytes) {
      return cub::DeviceHistogram::MultiHistogramEven<2, 2>(storage, bytes, samples.get(), histograms, level_counts, lower, upper, 2, 2, stride);
    });
  };
  WARPSAN_EXPECT_CLEAN(count(2, 24));
  EXPECT_EQ(counters.values(), (std::vector<int>{1, 3, 2, 2}));
  EXPECT_TRUE(says(errors_of("race", [&] { count(1, 24); }), "no two channels share a counter"));
  EXPECT_TRUE(says(errors_of("precondition", [&] { count(2, 6); }), "row_stride_bytes is 6"));
}

#if CUB_VERSION >= 200800
TEST(CubMerge, NeedsSortedInputs) {
  auto sorted = ints({1, 2}), unsorted = ints({4, 3}), keys = ints({0, 0, 0, 0}), values = ints({0, 0, 0, 0});
  const std::string report = errors_of("precondition", [&] {
    RUN_CUB(DeviceMerge::MergePairs, sorted.get(), sorted.get(), 2, unsorted.get(), sorted.get(), 2, keys.get(), values.get());
  });
  EXPECT_TRUE(says(report, "keys_in2 of cub::DeviceMerge::MergePairs is not sorted"));
}

TEST(CubBatches, MayShareSourcesButNotDestinations) {
  auto source = ints({1, 2}), target = ints({0, 0, 0, 0}), sizes = ints({2, 2});
  Buffer<int*> from({source.get(), source.get()}), apart({target.get(), target.get() + 2}), close({target.get(), target.get() + 1});
  WARPSAN_EXPECT_CLEAN(RUN_CUB(DeviceCopy::Batched, from.get(), apart.get(), sizes.get(), 2));
  EXPECT_EQ(target.values(), (std::vector<int>{1, 2, 1, 2}));
  EXPECT_TRUE(says(errors_of("race", [&] { RUN_CUB(DeviceCopy::Batched, from.get(), close.get(), sizes.get(), 2); }), "no two destinations overlap"));
}

struct Shift {
  int* items;
  int distance;
  __device__ void operator()(int i) const { items[i] = items[i + distance]; }
};

TEST(CubFor, KeepsPositionsApart) {
  auto items = ints({0, 1, 2, 3});
  WARPSAN_EXPECT_CLEAN(cub::DeviceFor::Bulk(2, Shift{items.get(), 2}));
  EXPECT_EQ(items.values(), (std::vector<int>{2, 3, 2, 3}));
  WARPSAN_EXPECT_FINDING("race", cub::DeviceFor::Bulk(2, Shift{items.get(), 1}));
}
#endif

#if CUB_VERSION >= 300200
TEST(CubCopy, NeedsEqualExtents) {
  using Shape = cuda::std::dextents<int, 2>;
  auto source = ints({1, 2, 3, 4, 5, 6}), target = ints({0, 0, 0, 0, 0, 0});
  const cuda::std::mdspan<int, Shape> in(source.get(), 2, 3);
  const cuda::std::mdspan<int, Shape, cuda::std::layout_left> out(target.get(), 3, 2);
  EXPECT_TRUE(says(errors_of("precondition", [&] { RUN_CUB(DeviceCopy::Copy, in, out); }), "mdspan_in has 2 and mdspan_out has 3"));
}
#endif

}  // namespace
