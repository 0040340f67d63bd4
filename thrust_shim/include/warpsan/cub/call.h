// From a cub::Device* function to a checked call.
//
// Each header in cub/device compiles CUB's own class under another name, and puts a class derived from it in its place.
// A member of that one runs the algorithm on the back end that Thrust's calls use, so the detector judges it by its
// contract. CUB's own function still says how much temporary storage it needs. It also does the work where the host
// cannot take part: in device code, and in a stream that is being captured.
//
// The members' leading template parameters are in CUB's order, since programs may give them.
#pragma once

#include <thrust/system/system_error.h>
#include <warpsan/cub/runtime.h>
#include <warpsan/thrust/folding.h>

#include <cub/thread/thread_operators.cuh>
#include <cub/util_type.cuh>

#if CUB_VERSION >= 300000
#include <cuda/functional>
#include <cuda/std/limits>
#include <cuda/stream_ref>
#endif

CUB_NAMESPACE_BEGIN
// Lookup finds a name here only if CUB's own class has been renamed, so a header that the program has already reached
// by a relative path causes no clash.
namespace warpsan_names {}
using namespace warpsan_names;

namespace warpsan_checked {

namespace checked = THRUST_NS_QUALIFIER::checked;
namespace runtime = ::warpsan::thrust_shim;
using checked::Call;
using checked::Scratch;
using checked::ValueOf;
using runtime::Form;
using runtime::Index;
using runtime::Role;

// CUB's default operators.
#if CUB_VERSION >= 300000
using Plus = ::cuda::std::plus<>;
using Minus = ::cuda::std::minus<>;
using Equal = ::cuda::std::equal_to<>;
using Least = ::cuda::minimum<>;
using Greatest = ::cuda::maximum<>;
#else
using Plus = Sum;
using Minus = Difference;
using Equal = Equality;
using Least = Min;
using Greatest = Max;
#endif

// An output iterator need not have a value type.
template <class Out, class Fallback>
using ValueOr = std::conditional_t<std::is_void<ValueOf<Out>>::value, Fallback, ValueOf<Out>>;

// These two tell overloads apart whose parameters differ only in meaning.
template <class T>
using IfCount = std::enable_if_t<std::is_convertible<T, long long>::value, int>;
template <class T>
using IfIterator = std::enable_if_t<!std::is_arithmetic<T>::value && !std::is_enum<T>::value, int>;

// Later versions take an environment, which may hold a stream, where earlier ones take the stream.
template <class Environment>
constexpr bool is_null_stream = std::is_integral<Environment>::value || std::is_null_pointer<Environment>::value;

template <class Environment>
__host__ __device__ auto as_environment(const Environment& environment) {
  if constexpr (is_null_stream<Environment>) {
    return cudaStream_t{};
  } else {
    return environment;
  }
}

template <class Environment>
cudaStream_t stream_of(const Environment& environment) {
  if constexpr (is_null_stream<Environment>) return nullptr;
  if constexpr (std::is_convertible<Environment, cudaStream_t>::value) return environment;
#if CUB_VERSION >= 300100
  if constexpr (std::is_invocable<::cuda::get_stream_t, const Environment&>::value)
    return ::cuda::get_stream(environment).get();
#endif
  return nullptr;
}

template <class Out>
void write_total(Call& call, Out out, Index total) {
  const checked::Constant<long long> value{static_cast<long long>(total)};
  checked::transfer(call, 1, value, checked::range(Role::total, out));
}

template <class Word>
void overwrite(Call& call, std::uintptr_t begin, std::uintptr_t end) {
  if (begin == end) return;
  const checked::Constant<Word> rubbish{static_cast<Word>(0xcdcdcdcdcdcdcdcd)};
  checked::transfer(call, (end - begin) / sizeof(Word), rubbish,
                    checked::range(Role::storage, reinterpret_cast<Word*>(begin)));
}

// Scratch memory does the real work. This shows storage that is invalid, too short, an operand or another call's.
template <class Word = std::uint64_t, class Byte = unsigned char>
void overwrite_storage(Call& call, void* storage, std::size_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(storage);
  const std::uintptr_t end = begin + bytes;
  const std::uintptr_t aligned = (begin + sizeof(Word) - 1) / sizeof(Word) * sizeof(Word);
  const std::uintptr_t first_word = aligned < end ? aligned : end;
  const std::uintptr_t words_end = end - (end - first_word) % sizeof(Word);
  overwrite<Byte>(call, begin, first_word);
  overwrite<Word>(call, first_word, words_end);
  overwrite<Byte>(call, words_end, end);
}

inline bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &status) != cudaSuccess || status != cudaStreamCaptureStatusNone;
}

struct Request {
  const char* name;
  Form form;
  cudaStream_t stream;
  bool waits = false;  // CUB 1's debug_synchronous
};

// Runs work(call), which opens the call, and then uses the storage. With `has_items`, it launches nothing, and sets
// that.
template <class Work>
cudaError_t run_checked(const Request& request, void* storage, std::size_t bytes, const Work& work,
                        bool* has_items = nullptr) {
  auto borrow_nothing = [] {};
  try {
    Call call(runtime::cub_algorithm_named(request.name, request.form), request.stream, false,
              runtime::Callback<>(&borrow_nothing));
    call.reserve_positions(bytes / sizeof(std::uint64_t));
    if (has_items != nullptr) call.launch_nothing();
    work(call);
    if (has_items != nullptr) *has_items = !call.is_empty();
    if (!call.is_empty()) overwrite_storage(call, storage, bytes);
    if (request.waits && call.launches()) call.wait();
  } catch (const THRUST_NS_QUALIFIER::system_error& error) {
    return static_cast<cudaError_t>(error.code().value());
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  }
  return cudaSuccess;
}

// A graph gets CUB's own kernels, which show an overlap only between tiles. This finds ranges that start together.
template <class Work>
void check_captured(const Request& request, void* storage, std::size_t bytes, const Work& work) {
  auto steps = [&](bool& has_items) { run_checked(request, storage, bytes, work, &has_items); };
  runtime::check_starts(runtime::cub_algorithm_named(request.name, request.form), runtime::Callback<bool&>(&steps));
}

// `plain` calls CUB's own function with the storage that it is given.
template <class Plain, class Work>
cudaError_t run(const Request& request, void* storage, std::size_t& bytes, const Plain& plain, const Work& work) {
  if (storage == nullptr) return plain(storage, bytes);
  if (is_capturing(request.stream)) {
    check_captured(request, storage, bytes == 0 ? 0 : 1, work);
    return plain(storage, bytes);
  }
  std::size_t needed = 0;
  if (const cudaError_t status = plain(nullptr, needed); status != cudaSuccess) return status;
  // CUB asks for one byte where it needs none, and then accepts any size.
  if (bytes >= needed || needed == 1) return run_checked(request, storage, bytes < needed ? bytes : needed, work);
  const cudaError_t status = plain(storage, bytes);
  if (status != cudaSuccess)
    runtime::note_short_storage(runtime::cub_algorithm_named(request.name, request.form), bytes, needed);
  return status;
}

}  // namespace warpsan_checked
CUB_NAMESPACE_END

THRUST_NAMESPACE_BEGIN
namespace checked {
template <class Total>
constexpr bool is_lawful_for<CUB_NS_QUALIFIER::warpsan_checked::Plus, Total> =
    scalar_of<Total>().kind != runtime::Scalar::Kind::none;
template <class Total>
constexpr bool is_lawful_for<CUB_NS_QUALIFIER::warpsan_checked::Least, Total> = true;
template <class Total>
constexpr bool is_lawful_for<CUB_NS_QUALIFIER::warpsan_checked::Greatest, Total> = true;
template <class Total>
constexpr bool is_lawful_for<CUB_NS_QUALIFIER::ArgMin, Total> = true;
template <class Total>
constexpr bool is_lawful_for<CUB_NS_QUALIFIER::ArgMax, Total> = true;
}  // namespace checked
THRUST_NAMESPACE_END

// Puts warpsan_checked::CheckedName in the place of the class that has been compiled as PlainName.
#define WARPSAN_CUB_CLASS(Name)                             \
  CUB_NAMESPACE_BEGIN                                       \
  struct Plain##Name;                                       \
  namespace warpsan_names {                                 \
  using Name = warpsan_checked::Checked##Name<Plain##Name>; \
  }                                                         \
  CUB_NAMESPACE_END

// Takes the parentheses off a macro's argument that holds commas.
#define WARPSAN_CUB_LIST(...) __VA_ARGS__

// The parts that the members' declarations share.
#define WARPSAN_CUB_FUNCTION CUB_RUNTIME_FUNCTION static cudaError_t
#define WARPSAN_CUB_STORAGE void *storage, std::size_t &bytes
#define WARPSAN_CUB_STREAM cudaStream_t stream = nullptr, bool debug_synchronous = false

// `on_host` exists on both sides so that both have its kernels.
#ifdef __CUDA_ARCH__
#define WARPSAN_CUB_DISPATCH(...) return __VA_ARGS__
#else
#define WARPSAN_CUB_DISPATCH(...) return on_host()
#endif

// The body of a member that has those parameters. `work` is an expression that uses `call`, and the rest are the
// arguments of CUB's own `Function`, between its storage and its stream. The first macro has that in parentheses.
#define WARPSAN_CUB_CALL_AS(name, Function, form, work, ...)                                       \
  const auto on_host = [&] __host__() {                                                            \
    return warpsan_checked::run(                                                                   \
        {name, Form::form, warpsan_checked::stream_of(stream), debug_synchronous}, storage, bytes, \
        [&] __host__(void* any_storage, std::size_t& its_bytes) {                                  \
          return Plain::WARPSAN_CUB_LIST Function(any_storage, its_bytes, __VA_ARGS__, stream);    \
        },                                                                                         \
        [&] __host__(Call & call) { warpsan_checked::work; });                                     \
  };                                                                                               \
  WARPSAN_CUB_DISPATCH(Plain::WARPSAN_CUB_LIST Function(storage, bytes, __VA_ARGS__, stream))
#define WARPSAN_CUB_CALL(Class, Function, form, work, ...) \
  WARPSAN_CUB_CALL_AS(#Class "::" #Function, (Function), form, work, __VA_ARGS__)

// The same for a member that takes no storage, and ends with `environment`.
#define WARPSAN_CUB_CALL_IN_ENVIRONMENT(Class, Function, work, ...)                                     \
  const auto on_host = [&] __host__() {                                                                 \
    const Request request{#Class "::" #Function, Form::plain, warpsan_checked::stream_of(environment)}; \
    const auto steps = [&] __host__(Call & call) { warpsan_checked::work; };                            \
    if (!is_capturing(request.stream)) return warpsan_checked::run_checked(request, nullptr, 0, steps); \
    warpsan_checked::check_captured(request, nullptr, 0, steps);                                        \
    return Plain::Function(__VA_ARGS__, warpsan_checked::as_environment(environment));                  \
  };                                                                                                    \
  WARPSAN_CUB_DISPATCH(Plain::Function(__VA_ARGS__, warpsan_checked::as_environment(environment)))
