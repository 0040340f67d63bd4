// Execution policies, transfers, and what a seed varies.
#include <thrust/version.h>
#include <warpsan/contract.h>

#include <algorithm>
#include <list>
#include <numeric>

#include "support.h"

#if THRUST_VERSION < 200000
#include <thrust/async/copy.h>
#include <thrust/async/for_each.h>
#include <thrust/async/reduce.h>
#include <thrust/async/scan.h>
#include <thrust/async/sort.h>
#include <thrust/async/transform.h>
#endif

namespace {

class Streams : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking), cudaSuccess);
    ASSERT_EQ(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), cudaSuccess);
  }
  void TearDown() override {
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_EQ(cudaStreamDestroy(one), cudaSuccess);
    EXPECT_EQ(cudaStreamDestroy(other), cudaSuccess);
  }

  int sum_in_other() { return thrust::reduce(thrust::cuda::par.on(other), values.begin(), values.end()); }

  cudaStream_t one = nullptr, other = nullptr;
  Ints values = Ints(100, 1);
};

TEST_F(Streams, ABlockingCallWaitsForItsOwnStreamOnly) {
  thrust::fill(thrust::cuda::par.on(one), values.begin(), values.end(), 2);
  WARPSAN_EXPECT_CLEAN(EXPECT_EQ(sum_in_other(), 200));
  Ints unrelated(1);
  thrust::fill(thrust::cuda::par_nosync.on(one), values.begin(), values.end(), 3);
  thrust::sort(thrust::cuda::par.on(other), unrelated.begin(), unrelated.end());
  WARPSAN_EXPECT_FINDING("race", sum_in_other());
}

TEST_F(Streams, NosyncOrdersNothingEvenWhenItSorts) {
  thrust::sort(thrust::cuda::par_nosync.on(one), values.begin(), values.end());
  WARPSAN_EXPECT_FINDING("race", sum_in_other());
}

TEST_F(Streams, NosyncWaitsForAResult) {
  thrust::remove(thrust::cuda::par_nosync.on(one), values.begin(), values.end(), 5);
  WARPSAN_EXPECT_CLEAN(EXPECT_EQ(sum_in_other(), 100));
}

TEST_F(Streams, ACapturedCallIsCheckedWhenItsGraphRuns) {
  const auto run_twice = [&](int shift) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal), cudaSuccess);
    thrust::transform(thrust::cuda::par_nosync.on(one), values.begin(), values.end() - 1, values.begin() + shift,
                      [] __device__(int x) { return 1 - 2 * x; });
    ASSERT_EQ(cudaStreamEndCapture(one, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&executable, graph, 0), cudaSuccess);
    for (int k = 0; k < 2; ++k) EXPECT_EQ(cudaGraphLaunch(executable, one), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(one), cudaSuccess);
    EXPECT_EQ(cudaGraphExecDestroy(executable), cudaSuccess);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  };
  WARPSAN_EXPECT_CLEAN(run_twice(0));
  EXPECT_EQ(sum_in_other(), 99 * 3 + 1);
  WARPSAN_EXPECT_FINDING("race", run_twice(1));
}

TEST_F(Streams, ASortCannotBeCaptured) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto capture = [&] {
    cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
    thrust::sort(thrust::cuda::par_nosync.on(one), values.begin(), values.end());
  };
  EXPECT_EXIT(capture(), ::testing::ExitedWithCode(69), "capturing thrust::sort into a graph");
}

struct CountingAllocator {
  using value_type = char;

  char* allocate(std::size_t bytes) {
    if (exhausted) throw std::bad_alloc();
    char* block = nullptr;
    EXPECT_EQ(cudaMalloc(&block, bytes), cudaSuccess);
    ++taken;
    return block;
  }
  void deallocate(char* block, std::size_t) {
    EXPECT_EQ(cudaFree(block), cudaSuccess);
    ++returned;
  }

  bool exhausted = false;
  int taken = 0, returned = 0;
};

TEST_F(Streams, ThePolicysAllocatorIsUsed) {
  CountingAllocator allocator;
  thrust::sort(thrust::cuda::par(allocator).on(one), values.begin(), values.end());
  EXPECT_EQ(allocator.taken, 1);
  EXPECT_EQ(allocator.returned, 1);
  allocator.exhausted = true;
  EXPECT_THROW(thrust::sort(thrust::cuda::par(allocator).on(one), values.begin(), values.end()), std::bad_alloc);
  WARPSAN_EXPECT_CLEAN(EXPECT_EQ(sum_in_other(), 100));
}

__global__ void scan_rows(int* rows, int width, int step) {
  int* row = rows + threadIdx.x * step;
  thrust::inclusive_scan(thrust::device, row, row + width, row);
}

TEST(DeviceCode, RunsAnAlgorithmInTheCallingThread) {
  Ints rows(12, 1);
  WARPSAN_EXPECT_CLEAN(scan_rows<<<1, 3>>>(raw(rows), 4, 4); cudaDeviceSynchronize());
  EXPECT_EQ(on_host(rows), (std::vector<int>{1, 2, 3, 4, 1, 2, 3, 4, 1, 2, 3, 4}));
  WARPSAN_EXPECT_FINDING("race", scan_rows<<<1, 3>>>(raw(rows), 4, 3); cudaDeviceSynchronize());
}

TEST(DeviceCode, GetsAFreshFunctorForEachPosition) {
  Ints values(3);
  thrust::generate(values.begin(), values.end(), [next = 5] __device__() mutable { return next++; });
  EXPECT_EQ(on_host(values), (std::vector<int>{5, 5, 5}));
}

TEST(Transfers, ConvertAndUseAnyHostIterator) {
  const std::list<short> listed{3, -1, 4};
  thrust::device_vector<double> wide(listed.begin(), listed.end());
  wide[1] = wide[2];
  std::vector<int> narrow;
  thrust::copy(wide.rbegin(), wide.rend(), std::back_inserter(narrow));
  thrust::copy_n(wide.begin(), 1, std::back_inserter(narrow));
  EXPECT_EQ(narrow, (std::vector<int>{4, 4, 3, 3}));
}

TEST(Seeds, VaryWhatIsUnspecifiedAndOnlyThat) {
  constexpr int n = 100;
  const bool plain = __warpsan_seed() == 0;
  std::vector<int> ascending(n);
  std::iota(ascending.begin(), ascending.end(), 0);

  Ints ties(n), moved = on_device(ascending);
  thrust::stable_sort_by_key(ties.begin(), ties.end(), moved.begin());
  EXPECT_EQ(on_host(moved), ascending);
  thrust::sort_by_key(ties.begin(), ties.end(), moved.begin());
  EXPECT_EQ(on_host(moved) == ascending, plain);

  moved = ascending;
  thrust::partition(moved.begin(), moved.end(), [] __device__(int x) { return x < n / 2; });
  EXPECT_EQ(on_host(moved) == ascending, plain);

  Ints clock(1);
  thrust::generate(moved.begin(), moved.end(), [clock = raw(clock)] __device__() { return atomicAdd(clock, 1); });
  EXPECT_EQ(on_host(moved) == ascending, plain);

  // From left to right each 1 is lost in the large sum.
  thrust::device_vector<float> terms(20, 1.0F);
  terms[0] = 16777216.0F;
  EXPECT_EQ(thrust::reduce(terms.begin(), terms.end()) == 16777216.0F, plain);
}

#if THRUST_VERSION < 200000
TEST(Async, ChainsThroughEventsAndRacesWithoutThem) {
  Ints values = on_device<int>({3, 1, 2}), out(3);
  WARPSAN_EXPECT_CLEAN(auto sorted = thrust::async::sort(values.begin(), values.end());
                       auto scanned = thrust::async::inclusive_scan(thrust::device.after(sorted), values.begin(),
                                                                    values.end(), out.begin());
                       auto sum = thrust::async::reduce(thrust::device.after(scanned), out.begin(), out.end());
                       EXPECT_EQ(sum.get(), 10));
  const thrust::negate<int> negate;
  WARPSAN_EXPECT_FINDING("race",
                         auto written = thrust::async::transform(values.begin(), values.end(), out.begin(), negate);
                         thrust::reduce(out.begin(), out.end()));
  WARPSAN_EXPECT_FINDING("race", thrust::async::transform(out.begin(), out.end() - 1, out.begin() + 1, negate).wait());
}
#endif

}  // namespace
