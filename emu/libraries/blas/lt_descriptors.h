// cuBLASLt's descriptors. A program may own a descriptor's storage, so all of its state is there: a word that says what
// kind of descriptor it is, and then a word for each attribute, by the attribute's number.
#pragma once

#include <cublasLt.h>

#include <cstdint>
#include <cstring>

namespace warpsan::libraries::blas {

// Fail unless the descriptor is live. They return its attributes.
const std::uint64_t* attributes_of(cublasLtMatrixLayout_t descriptor);
const std::uint64_t* attributes_of(cublasLtMatmulDesc_t descriptor);
const std::uint64_t* attributes_of(cublasLtMatrixTransformDesc_t descriptor);
const std::uint64_t* attributes_of(cublasLtMatmulPreference_t descriptor);

// The value of a type attribute that the program has not set.
constexpr int kNoDataType = -1;

template <class T, class Descriptor>
T attribute(Descriptor descriptor, unsigned number) {
  T value;
  std::memcpy(static_cast<void*>(&value), attributes_of(descriptor) + number, sizeof value);
  return value;
}

}  // namespace warpsan::libraries::blas
