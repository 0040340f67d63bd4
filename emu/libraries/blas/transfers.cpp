// cublasSetVector and its kin, which are copies of the runtime API with another way to give the strides.
#include "emu/api/copies.h"
#include "emu/libraries/blas/handle.h"

namespace warpsan::libraries::blas {
namespace {

struct Transfer {
  Index rows, columns, element_size;
  const void* from;
  Index from_step;  // between columns, in elements
  void* to;
  Index to_step;
};

// A vector is one row, and its increment is the step between columns.
Transfer vector_transfer(Index n, Index element_size, const void* x, Index incx, void* y, Index incy) {
  return {1, n, element_size, x, incx, y, incy};
}

cublasStatus_t transfer(const char* name, const Transfer& shape, cudaMemcpyKind kind, api::Form form,
                        cudaStream_t stream) {
  return call(name, [&] {
    const auto& [rows, columns, element_size, from, from_step, to, to_step] = shape;
    api::require(rows >= 0 && columns >= 0, "a size is negative");
    api::require(element_size > 0 && from_step > 0 && to_step > 0,
                 "elemSize, an increment or a leading dimension is not positive");
    const auto bytes = [&](Index elements) { return static_cast<std::size_t>(elements) * element_size; };
    const bool contiguous = from_step == rows && to_step == rows;
    const emu::Extent extent =
        contiguous ? emu::Extent{bytes(rows) * columns} : emu::Extent{bytes(rows), static_cast<std::size_t>(columns)};
    try {
      const emu::Copy copy =
          api::make_copy(api::region_of(to, bytes(to_step)), api::region_of(from, bytes(from_step)), extent, kind);
      api::run_copy(copy, form, stream);
    } catch (api::Failure& failure) {
      refuse(CUBLAS_STATUS_MAPPING_ERROR, std::move(failure.explanation));
    }
  });
}

}  // namespace

#define WARPSAN_TRANSFER(name, W, kind, shape, ...)                                                                \
  cublasStatus_t name##W(__VA_ARGS__) { return transfer(__func__, shape, kind, api::Form::synchronous, nullptr); } \
  cublasStatus_t name##Async##W(__VA_ARGS__, cudaStream_t stream) {                                                \
    return transfer(__func__, shape, kind, api::Form::asynchronous, stream);                                       \
  }
#define WARPSAN_TRANSFERS(direction, W, I, kind)                                                                       \
  WARPSAN_TRANSFER(direction##Vector, W, kind, vector_transfer(n, size, x, incx, y, incy), I n, I size, const void* x, \
                   I incx, void* y, I incy)                                                                            \
  WARPSAN_TRANSFER(direction##Matrix, W, kind, (Transfer{rows, columns, size, a, lda, b, ldb}), I rows, I columns,     \
                   I size, const void* a, I lda, void* b, I ldb)

extern "C" {
WARPSAN_TRANSFERS(cublasSet, , int, cudaMemcpyHostToDevice)
WARPSAN_TRANSFERS(cublasGet, , int, cudaMemcpyDeviceToHost)
WARPSAN_TRANSFERS(cublasSet, _64, int64_t, cudaMemcpyHostToDevice)
WARPSAN_TRANSFERS(cublasGet, _64, int64_t, cudaMemcpyDeviceToHost)
}

}  // namespace warpsan::libraries::blas
