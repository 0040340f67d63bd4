// From Thrust's front end to a checked call: honours the policy, on the host and in device code.
#pragma once

#include <thrust/detail/raw_pointer_cast.h>
#include <thrust/detail/seq.h>
#include <warpsan/thrust/call.h>
#include <warpsan/thrust/elements.h>
#include <warpsan/thrust/valued_output.h>

THRUST_NAMESPACE_BEGIN
namespace checked {

// Argument-dependent lookup prefers any overload that a policy brings with it, as par(allocator) does.
struct NoBuffer {};
template <class T, class Derived>
NoBuffer get_temporary_buffer(thrust::execution_policy<Derived>&, std::ptrdiff_t);

// A block from the policy's own allocator. Scratch memory does the real work, but the block is taken, written in the
// call's stream and given back, so that an allocator that fails, or hands out memory that is invalid or in use, shows.
template <class Derived, class Buffer = decltype(get_temporary_buffer<char>(std::declval<Derived&>(), 0))>
class Loan {
 public:
  Loan(Derived& policy, cudaStream_t stream) : policy_(policy), stream_(stream) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    if (taken_) return_temporary_buffer(policy_, buffer_.first, kBytes);
  }

  void operator()() {
    buffer_ = get_temporary_buffer<char>(policy_, kBytes);
    taken_ = true;
    if (buffer_.second < kBytes) throw std::bad_alloc();
    cuda_cub::throw_on_error(cudaMemsetAsync(thrust::raw_pointer_cast(buffer_.first), 0, kBytes, stream_),
                             "temporary storage");
  }

 private:
  static constexpr std::ptrdiff_t kBytes = 256;

  Derived& policy_;
  cudaStream_t stream_;
  Buffer buffer_{};
  bool taken_ = false;
};

template <class Derived>
class Loan<Derived, NoBuffer> {
 public:
  Loan(Derived&, cudaStream_t) {}
  void operator()() {}
};

// Returns work(call), for a call of the named algorithm in `stream`.
template <class Derived, class Work>
auto run_in(cudaStream_t stream, bool blocking, Derived& policy, const char* name, const Work& work) {
  Loan<Derived> loan(policy, stream);
  Call call(name, stream, blocking, runtime::Callback<>(&loan));
  if constexpr (std::is_void<decltype(work(call))>::value) {
    work(call);
    call.finish();
  } else {
    auto result = work(call);
    call.finish();
    return result;
  }
}

template <class Derived, class Work>
auto run(cuda_cub::execution_policy<Derived>& policy, const char* name, const Work& work) {
  return checked::run_in(cuda_cub::stream(policy), cuda_cub::must_perform_optional_synchronization(policy),
                         thrust::detail::derived_cast(policy), name, work);
}

// Only the host can call an algorithm without a policy, which is where the bare tag comes from. Leaving out the
// sequential twin of those calls saves much of a program's compile time.
template <class Derived>
constexpr bool may_run_on_device = !std::is_same<Derived, cuda_cub::tag>::value;

// Thrust's sequential code cannot assign to what libcu++'s zip_iterator yields over device_vectors. That must not keep
// a call from the host from compiling.
template <class Argument, class = void>
constexpr bool zips_wrapped_references = false;
template <class Iterator>
constexpr bool zips_wrapped_references<Iterator, std::enable_if_t<is_tuple_of_wrapped<typename Iterator::reference>>> =
    true;

}  // namespace checked
THRUST_NAMESPACE_END

#ifdef __CUDA_ARCH__
#define WARPSAN_THRUST_DISPATCH(name)                                                                     \
  if constexpr ((checked::zips_wrapped_references<std::decay_t<Arguments>> || ...)) {                     \
    __warpsan_unsupported("thrust::" #name " in device code with a cuda::zip_iterator over device_ptrs"); \
  } else if constexpr (checked::may_run_on_device<Derived>) {                                             \
    return name(thrust::detail::seq_t(), checked::with_value_type(arguments)...);                         \
  } else {                                                                                                \
    __warpsan_unsupported("thrust::" #name " in device code with a system tag in place of a policy");     \
  }
#define WARPSAN_THRUST_HOST_ONLY(what) __warpsan_unsupported(what " in device code");
#else
#define WARPSAN_THRUST_DISPATCH(name) return checked::run(policy, #name, on_host);
#define WARPSAN_THRUST_HOST_ONLY(what) return on_host();
#endif

// Makes each overload of checked::name the CUDA system's. An overload that it lacks goes to Thrust's generic layer,
// which adds a default argument and comes back. `on_host` exists on both sides so that both have its kernels.
#define WARPSAN_THRUST_ALGORITHM(name)                                                                     \
  namespace cuda_cub {                                                                                     \
  template <class Derived, class... Arguments>                                                             \
  __host__ __device__ auto name(execution_policy<Derived>& policy, Arguments&&... arguments)               \
      -> decltype(checked::name(std::declval<checked::Call&>(), arguments...)) {                           \
    const auto on_host = [&] __host__(checked::Call & call) { return checked::name(call, arguments...); }; \
    WARPSAN_THRUST_DISPATCH(name)                                                                          \
  }                                                                                                        \
  }
