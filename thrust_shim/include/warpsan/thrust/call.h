// One checked call of an algorithm: its contract, stream, scratch memory and launches.
//
// Every algorithm works the same way. Device code touches the user's memory only under a tag that names a role and a
// position, and the detector judges those accesses by the contract. All other work happens in scratch memory, so the
// back end's own launches can neither hide a conflict nor cause one.
#pragma once

#include <cuda_runtime_api.h>
#include <thrust/detail/config.h>
#include <thrust/system/cuda/detail/execution_policy.h>
#include <thrust/system/cuda/detail/util.h>
#include <warpsan/builtins.h>
#include <warpsan/thrust/range_ends.h>
#include <warpsan/thrust/runtime.h>

#include <new>
#include <type_traits>
#include <utility>

// NVIDIA's back end brings these with it, so programs use them without asking.
#include <atomic>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <ctime>
#include <optional>

THRUST_NAMESPACE_BEGIN
namespace checked {

namespace runtime = ::warpsan::thrust_shim;
using runtime::Index;
using runtime::Role;

__device__ inline void tag(Role role, Index position) {
#ifdef __CUDA__
  __warpsan_tag(static_cast<unsigned>(role), position);
#endif
}

// Memory of the back end's own. Its elements are constructed and never destroyed, as in the real back end.
template <class T>
struct Scratch {
  using Value = T;

  T* data;

  __device__ T* address(Index i) const {
#ifdef __CUDA__
    return static_cast<T*>(__warpsan_unchecked(data)) + i;
#else
    return data + i;
#endif
  }
  __device__ T& operator[](Index i) const { return *address(i); }
  __device__ T& read(Index i) const { return *address(i); }
  template <class From>
  __device__ void write(Index i, Index /*position*/, From&& value) const {
    ::new (const_cast<void*>(static_cast<const void*>(address(i)))) T(static_cast<From&&>(value));
  }
  Scratch from(Index offset) const { return {data + offset}; }
};

template <class T>
constexpr bool is_scratch = false;
template <class T>
constexpr bool is_scratch<Scratch<T>> = true;

// A permutation of the positions below `count`, chosen by the seed.
struct Visit {
  Index count, mask;

  __device__ Index operator[](Index k) const { return (k ^ mask) < count ? k ^ mask : k; }
};

// Consecutive stretches of a range, whose bounds are chosen by the seed.
struct Tiles {
  Tiles(Index length, Index plain_size) : length(length), tiling(runtime::choose_tiling(plain_size)) {
    count = length == 0 ? 0 : (length + tiling.skew + tiling.size - 1) / tiling.size;
  }

  __device__ Index begin(Index tile) const { return tile == 0 ? 0 : tile * tiling.size - tiling.skew; }
  __device__ Index end(Index tile) const { return tile + 1 == count ? length : begin(tile + 1); }

  Index length;
  runtime::Tiling tiling;
  Index count;
};

#ifdef __CUDA__
// A body may have a member that checks ahead what it will do for a share of the items; see ranges.h.
template <class Body>
__device__ auto prepare(Body& body, Index first, Index last, int /*preferred*/) -> decltype(body.prepare(first, last)) {
  body.prepare(first, last);
}
template <class Body>
__device__ void prepare(Body& /*body*/, Index /*first*/, Index /*last*/, long /*fallback*/) {}

// Each thread has a share of the items. The contract tells positions apart, so a few threads are enough.
template <class Body>
__global__ __attribute__((annotate("warpsan.threads_only"))) void run_items(Visit items, Index share, Body body) {
  const Index first = (Index{blockIdx.x} * blockDim.x + threadIdx.x) * share;
  const Index last = first + share < items.count ? first + share : items.count;
  if (items.mask == 0 && first < last) checked::prepare(body, first, last, 0);
  for (Index k = first; k < last; ++k) {
    // On a GPU each thread has its own copy of a functor, so state must not carry over from one position to the next.
    std::conditional_t<std::is_trivially_copyable<Body>::value, Body, Body&> own = body;
    own(items[k]);
  }
}
#endif

class Call {
 public:
  // `borrow` runs when the call first needs scratch memory.
  Call(const char* name, cudaStream_t stream, bool blocking, runtime::Callback<> borrow)
      : Call(runtime::algorithm_named(name), stream, blocking, borrow) {}
  Call(const runtime::Algorithm& algorithm, cudaStream_t stream, bool blocking, runtime::Callback<> borrow)
      : algorithm_(algorithm), stream_(stream), blocking_(blocking), borrow_(borrow) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    if (open_) __warpsan_call_end();
  }

  // The number of positions that a count or a distance stands for.
  template <class Size>
  static Index length(Size size) {
    const auto wide = static_cast<long long>(size);
    return wide > 0 ? static_cast<Index>(wide) : 0;
  }

  // The length of a range. One whose end cannot be reached from its start is reported, and counts as empty.
  template <class Iterator>
  Index length(const Iterator& first, const Iterator& last) const {
    return checked::length_of_range(algorithm_, first, last);
  }

  // Makes the call that is about to open have at least this many positions.
  void reserve_positions(Index count) { least_positions_ = count > least_positions_ ? count : least_positions_; }

  // Starts the call, for positions below length(size), and returns that length.
  template <class Size>
  Index open(Size size) {
    is_empty_ = length(size) == 0;
    reserve_positions(length(size));
    __warpsan_call_begin(&algorithm_.contract, least_positions_ + 1);
    open_ = true;
    return length(size);
  }
  template <class Iterator>
  Index open(const Iterator& first, const Iterator& last) {
    return open(length(first, last));
  }
  // Makes the call go through its steps and launch nothing, which shows where its ranges start.
  void launch_nothing() { launches_ = false; }
  bool launches() const { return launches_; }
  bool is_empty() const { return is_empty_; }

  const runtime::Algorithm& algorithm() const { return algorithm_; }
  bool has(runtime::Term term) const { return (algorithm_.terms & term) != 0; }

  // Zero-filled.
  template <class T>
  Scratch<T> scratch(Index count) {
    return {static_cast<T*>(scratch_bytes(count, sizeof(T)))};
  }

  // Runs body(i) on the device for each i below `count`, in no set order. An item takes about `weight` steps.
  template <class Body>
  void each(Index count, const Body& body, Index weight = 1) {
#ifdef __CUDA__
    launch(reinterpret_cast<const void*>(&run_items<Body>), &body, count, weight);
#else
    static_assert(sizeof(Body) == 0, "this Thrust call runs on the device, so its file must be compiled as CUDA");
#endif
  }

  // Runs `launches` so that the program cannot tell, and lets the host read what they left in scratch memory.
  template <class Launches>
  void probe(const Launches& launches) {
    struct Probing {
      Probing() { __warpsan_call_probing(true); }
      ~Probing() { __warpsan_call_probing(false); }
    } const probing;
    launches();
    settle();
  }

  void copy_bytes(void* destination, const void* source, std::size_t bytes, cudaMemcpyKind kind) {
    if (bytes > 0) succeed(cudaMemcpyAsync(destination, source, bytes, kind, stream_));
  }

  // Lets the host use scratch memory. It orders nothing for the program.
  static void settle() { __warpsan_call_settle(); }

  // As settle(), for a result that goes back to the caller. That makes even a par_nosync call block.
  void await_result() {
    blocking_ = true;
    settle();
  }

  void wait() { succeed(cudaStreamSynchronize(stream_)); }

  void finish() {
    if (blocking_) wait();
  }

  void succeed(cudaError_t status) const { cuda_cub::throw_on_error(status, algorithm_.contract.algorithm); }

 private:
  // These are no templates, so a program compiles them once.

  // Whether the call is being recorded into a graph. A blocking call fails there when it waits, as on a GPU.
  bool is_captured() const {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    if (!blocking_) succeed(cudaStreamIsCapturing(stream_, &status));
    return status != cudaStreamCaptureStatusNone;
  }

  void launch(const void* kernel, const void* body, Index count, Index weight) {
    constexpr Index kMostBlocks = 64;
    constexpr Index kLeastSteps = 2048;
    constexpr unsigned kCapturedBlock = 256;
    if (count == 0 || !launches_) return;
    const Index spread = (count + kMostBlocks - 1) / kMostBlocks;
    const Index least = (kLeastSteps + weight - 1) / weight;
    Index share = spread > least ? spread : least;
    unsigned threads = 1;
    // A graph runs after the call has ended, as plain kernels, in which only threads can race.
    if (is_captured()) {
      share = 1;
      threads = kCapturedBlock;
    }
    Visit items{count, runtime::visiting_mask(count)};
    void* arguments[] = {&items, &share, const_cast<void*>(body)};
    const auto blocks = static_cast<unsigned>((count - 1) / (share * threads) + 1);
    succeed(cudaLaunchKernel(kernel, dim3(blocks), dim3(threads), arguments, 0, stream_));
    succeed(cudaPeekAtLastError());
  }

  void* scratch_bytes(Index count, std::size_t size) {
    if (!borrowed_ && launches_) {
      if (is_captured()) runtime::refuse_capture(algorithm_);
      borrowed_ = true;
      borrow_();
    }
    void* memory = count < ~Index{0} / size ? __warpsan_call_scratch((count + 1) * size) : nullptr;
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
  }

  const runtime::Algorithm& algorithm_;
  cudaStream_t stream_;
  bool blocking_;
  runtime::Callback<> borrow_;
  Index least_positions_ = 0;
  bool is_empty_ = true;
  bool launches_ = true;
  bool open_ = false;
  bool borrowed_ = false;
};

}  // namespace checked
THRUST_NAMESPACE_END
