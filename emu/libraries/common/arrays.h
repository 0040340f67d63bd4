// A call's operands as its parameters describe them: where the elements are, of what type, and what matrix they mean.
#pragma once

#include <library_types.h>
#include <vector_types.h>

#include <cstdint>
#include <memory>
#include <string>

#include "emu/core/device/library_call.h"

struct __half;
struct __nv_bfloat16;

namespace warpsan::libraries {

using Index = std::int64_t;

constexpr cudaDataType data_type(const float* /*element*/) { return CUDA_R_32F; }
constexpr cudaDataType data_type(const double* /*element*/) { return CUDA_R_64F; }
constexpr cudaDataType data_type(const float2* /*element*/) { return CUDA_C_32F; }
constexpr cudaDataType data_type(const double2* /*element*/) { return CUDA_C_64F; }
constexpr cudaDataType data_type(const __half* /*element*/) { return CUDA_R_16F; }
constexpr cudaDataType data_type(const __nv_bfloat16* /*element*/) { return CUDA_R_16BF; }
constexpr cudaDataType data_type(const int* /*element*/) { return CUDA_R_32I; }
constexpr cudaDataType data_type(const unsigned* /*element*/) { return CUDA_R_32U; }
constexpr cudaDataType data_type(const std::int64_t* /*element*/) { return CUDA_R_64I; }

// In bytes. 0 for a type that no routine here computes with.
std::size_t size_of(cudaDataType type);
bool is_complex(cudaDataType type);
// Of a complex type's parts, or else the type itself.
cudaDataType real_type(cudaDataType type);

// A pointer argument. Typed pointers convert to it, so one function serves a routine's S, D, C and Z forms.
struct Data {
  Data() = default;
  Data(const void* elements, cudaDataType element) : pointer(elements), type(element) {}
  template <class T>
  Data(const T* elements) : pointer(elements), type(data_type(elements)) {}

  // An array, in device memory, of a pointer for each matrix of a batch.
  Data(const void* const* pointers, cudaDataType element) : pointer(pointers), type(element), is_pointer_array(true) {}
  template <class T>
  Data(T* const* pointers) : pointer(pointers), type(data_type(static_cast<T*>(nullptr))), is_pointer_array(true) {}

  const void* pointer = nullptr;
  cudaDataType type = CUDA_R_32F;
  bool is_pointer_array = false;
};

struct Array {
  // What the triangle that is not stored holds.
  enum class Symmetry : std::uint8_t { none, symmetric, hermitian };

  std::string name;
  Data data;
  emu::Layout layout;
  Index batch_stride = 0;  // in elements

  // The matrix that the routine sees is the stored one, completed and then turned as these say.
  Symmetry symmetry = Symmetry::none;
  bool unit_diagonal = false;
  bool banded = false;  // so it may be far too large to hold as a dense matrix
  bool transposed = false;
  bool conjugated = false;

  bool may_be_output = false;  // the manual lets it be the very same matrix as an output
  // For a value that the host passes or receives: the call's own copy, which `data` points to and nothing checks.
  std::shared_ptr<void> host_copy;

  [[nodiscard]] Index rows() const { return transposed ? layout.columns : layout.rows; }
  [[nodiscard]] Index columns() const { return transposed ? layout.rows : layout.columns; }
};

// As in BLAS, a vector with a negative increment starts at its last element in memory. A negative count is 0.
Array vector_of(std::string name, Data data, Index count, Index increment = 1);
// Column-major.
Array matrix_of(std::string name, Data data, Index rows, Index columns, Index leading_dimension);
// A scalar that the routine itself supplies.
Array constant(double value);

Array transposed(Array array);
Array conjugated(Array array);
Array element_of(Array vector, Index index);

}  // namespace warpsan::libraries
