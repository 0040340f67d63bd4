#include "emu/libraries/blas/lt_descriptors.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <span>

#include "emu/libraries/blas/handle.h"

namespace warpsan::libraries::blas {
namespace {

struct Attribute {
  unsigned number;
  std::size_t size;
  std::int64_t initial = 0;
};

constexpr Attribute kLayoutAttributes[] = {
    {CUBLASLT_MATRIX_LAYOUT_TYPE, 4},
    {CUBLASLT_MATRIX_LAYOUT_ORDER, 4},
    {CUBLASLT_MATRIX_LAYOUT_ROWS, 8},
    {CUBLASLT_MATRIX_LAYOUT_COLS, 8},
    {CUBLASLT_MATRIX_LAYOUT_LD, 8},
    {CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 4, 1},
    {CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 8},
    {CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET, 8},
    {CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, 4},
};

constexpr Attribute kMatmulAttributes[] = {
    {CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, 4},
    {CUBLASLT_MATMUL_DESC_SCALE_TYPE, 4},
    {CUBLASLT_MATMUL_DESC_POINTER_MODE, 4},
    {CUBLASLT_MATMUL_DESC_TRANSA, 4},
    {CUBLASLT_MATMUL_DESC_TRANSB, 4},
    {CUBLASLT_MATMUL_DESC_TRANSC, 4},
    {CUBLASLT_MATMUL_DESC_FILL_MODE, 4, CUBLAS_FILL_MODE_FULL},
    {CUBLASLT_MATMUL_DESC_EPILOGUE, 4, CUBLASLT_EPILOGUE_DEFAULT},
    {CUBLASLT_MATMUL_DESC_BIAS_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, 8},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, 8},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, 8},
    {CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE, 8},
    {CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, 4},
    {CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, 4, kNoDataType},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_FAST_ACCUM, 1},
    {CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, 4, kNoDataType},
    {CUBLASLT_MATMUL_DESC_A_SCALE_MODE, 4},
    {CUBLASLT_MATMUL_DESC_B_SCALE_MODE, 4},
    {CUBLASLT_MATMUL_DESC_C_SCALE_MODE, 4},
    {CUBLASLT_MATMUL_DESC_D_SCALE_MODE, 4},
    {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_MODE, 4},
    {CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER, 8},
    {CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE, 4},
};

constexpr Attribute kTransformAttributes[] = {
    {CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE, 4},
    {CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE, 4},
    {CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, 4},
    {CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB, 4},
};

constexpr Attribute kPreferenceAttributes[] = {
    {CUBLASLT_MATMUL_PREF_SEARCH_MODE, 4},
    {CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, 8},
    {CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, 4, CUBLASLT_REDUCTION_SCHEME_MASK},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, 4, 256},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, 4, 256},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, 4, 256},
    {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, 4, 256},
    {CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT, 4},
    {CUBLASLT_MATMUL_PREF_IMPL_MASK, 8, -1},
};

// The functions of one kind of descriptor. Its first word is the address of its table.
template <class Opaque, const auto& kAttributes>
struct Descriptor {
  static_assert(std::end(kAttributes)[-1].number + 2 <= std::extent_v<decltype(Opaque::data)>);

  static std::uint64_t tag() { return reinterpret_cast<std::uintptr_t>(&kAttributes); }

  static std::uint64_t* attributes(Opaque* descriptor) {
    api::require(descriptor != nullptr && descriptor->data[0] == tag(),
                 "a descriptor is null, was never initialised, or has been destroyed");
    return descriptor->data + 1;
  }

  // `given` are the attributes that the Create and Init functions take.
  static void initialise(Opaque& descriptor, std::initializer_list<std::pair<unsigned, std::uint64_t>> given) {
    descriptor = {{tag()}};
    for (const Attribute& each : kAttributes) attributes(&descriptor)[each.number] = each.initial;
    for (const auto& [number, value] : given) attributes(&descriptor)[number] = value;
  }

  template <class... Arguments>
  static cublasStatus_t create(const char* name, Opaque** result, cublasStatus_t (*init)(Opaque*, Arguments...),
                               Arguments... arguments) {
    if (result == nullptr) return call(name, [&] { api::required(result); });
    auto descriptor = std::make_unique<Opaque>();
    const cublasStatus_t status = init(descriptor.get(), arguments...);
    if (status == CUBLAS_STATUS_SUCCESS) *result = descriptor.release();
    return status;
  }

  static void destroy(Opaque* descriptor) {
    if (descriptor == nullptr) return;
    attributes(descriptor);
    // Volatile, so that the store outlives the optimiser.
    *static_cast<volatile std::uint64_t*>(descriptor->data) = 0;
    delete descriptor;
  }

  static std::size_t size_of_attribute(unsigned number) {
    const Attribute* found = std::ranges::find(kAttributes, number, &Attribute::number);
    api::require(found != std::end(kAttributes), "the attribute is not one of this descriptor's");
    return found->size;
  }

  static void require_buffer(unsigned number, const void* buffer, std::size_t bytes) {
    api::require(buffer != nullptr, "the attribute's buffer is null");
    if (const std::size_t size = size_of_attribute(number); bytes != size) {
      api::fail(cudaErrorInvalidValue,
                fmt::format("the attribute has {} bytes, but the size given is {}", size, bytes));
    }
  }

  static void set(Opaque* descriptor, unsigned number, const void* value, std::size_t bytes) {
    require_buffer(number, value, bytes);
    std::memcpy(attributes(descriptor) + number, value, bytes);
  }

  // A size of 0 asks for the attribute's size.
  static void get(Opaque* descriptor, unsigned number, void* value, std::size_t bytes, std::size_t* written) {
    const std::uint64_t* all = attributes(descriptor);
    if (bytes == 0) {
      api::required(written) = size_of_attribute(number);
      return;
    }
    require_buffer(number, value, bytes);
    std::memcpy(value, all + number, bytes);
    api::set_if_wanted(written, bytes);
  }
};

using LayoutDescriptor = Descriptor<cublasLtMatrixLayoutOpaque_t, kLayoutAttributes>;
using MatmulDescriptor = Descriptor<cublasLtMatmulDescOpaque_t, kMatmulAttributes>;
using TransformDescriptor = Descriptor<cublasLtMatrixTransformDescOpaque_t, kTransformAttributes>;
using PreferenceDescriptor = Descriptor<cublasLtMatmulPreferenceOpaque_t, kPreferenceAttributes>;

}  // namespace

#define WARPSAN_DESCRIPTOR(name, Kind, Number)                                                                        \
  const std::uint64_t* attributes_of(name##_t descriptor) { return Kind::attributes(descriptor); }                    \
  extern "C" cublasStatus_t name##Destroy(name##_t descriptor) {                                                      \
    return call(__func__, [&] { Kind::destroy(descriptor); });                                                        \
  }                                                                                                                   \
  extern "C" cublasStatus_t name##SetAttribute(name##_t descriptor, Number number, const void* value, size_t bytes) { \
    return call(__func__, [&] { Kind::set(descriptor, number, value, bytes); });                                      \
  }                                                                                                                   \
  extern "C" cublasStatus_t name##GetAttribute(name##_t descriptor, Number number, void* value, size_t bytes,         \
                                               size_t* written) {                                                     \
    return call(__func__, [&] { Kind::get(descriptor, number, value, bytes, written); });                             \
  }
WARPSAN_DESCRIPTOR(cublasLtMatrixLayout, LayoutDescriptor, cublasLtMatrixLayoutAttribute_t)
WARPSAN_DESCRIPTOR(cublasLtMatmulDesc, MatmulDescriptor, cublasLtMatmulDescAttributes_t)
WARPSAN_DESCRIPTOR(cublasLtMatrixTransformDesc, TransformDescriptor, cublasLtMatrixTransformDescAttributes_t)
WARPSAN_DESCRIPTOR(cublasLtMatmulPreference, PreferenceDescriptor, cublasLtMatmulPreferenceAttributes_t)
#undef WARPSAN_DESCRIPTOR

extern "C" {

cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t layout, cudaDataType type, uint64_t rows, uint64_t cols,
                                        int64_t ld) {
  return call(__func__, [&] {
    LayoutDescriptor::initialise(api::required(layout), {{CUBLASLT_MATRIX_LAYOUT_TYPE, type},
                                                         {CUBLASLT_MATRIX_LAYOUT_ROWS, rows},
                                                         {CUBLASLT_MATRIX_LAYOUT_COLS, cols},
                                                         {CUBLASLT_MATRIX_LAYOUT_LD, ld}});
  });
}
cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t cols, int64_t ld) {
  return LayoutDescriptor::create(__func__, layout, cublasLtMatrixLayoutInit, type, rows, cols, ld);
}

cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDesc_t descriptor, cublasComputeType_t compute,
                                      cudaDataType scale) {
  return call(__func__, [&] {
    MatmulDescriptor::initialise(api::required(descriptor), {{CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, compute},
                                                             {CUBLASLT_MATMUL_DESC_SCALE_TYPE, scale}});
  });
}
cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* descriptor, cublasComputeType_t compute,
                                        cudaDataType scale) {
  return MatmulDescriptor::create(__func__, descriptor, cublasLtMatmulDescInit, compute, scale);
}

cublasStatus_t cublasLtMatrixTransformDescInit(cublasLtMatrixTransformDesc_t descriptor, cudaDataType scale) {
  return call(__func__, [&] {
    TransformDescriptor::initialise(api::required(descriptor), {{CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE, scale}});
  });
}
cublasStatus_t cublasLtMatrixTransformDescCreate(cublasLtMatrixTransformDesc_t* descriptor, cudaDataType scale) {
  return TransformDescriptor::create(__func__, descriptor, cublasLtMatrixTransformDescInit, scale);
}

cublasStatus_t cublasLtMatmulPreferenceInit(cublasLtMatmulPreference_t preference) {
  return call(__func__, [&] { PreferenceDescriptor::initialise(api::required(preference), {}); });
}
cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return PreferenceDescriptor::create(__func__, preference, cublasLtMatmulPreferenceInit);
}
}

}  // namespace warpsan::libraries::blas
