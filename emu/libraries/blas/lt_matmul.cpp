// cuBLASLt's two computations, and its choice of an algorithm, of which there is one here.
#include <fmt/core.h>

#include <algorithm>

#include "emu/libraries/blas/gemm_types.h"
#include "emu/libraries/blas/lt_descriptors.h"
#include "emu/libraries/blas/parameters.h"

namespace warpsan::libraries::blas {
namespace {

using Activation = algebra::FusedProduct::Activation;
using BiasUse = algebra::FusedProduct::BiasUse;

struct Epilogue {
  cublasLtEpilogue_t name;
  Activation activation;
  bool has_auxiliary;
  BiasUse bias_use;
};

constexpr Epilogue kEpilogues[] = {
    {CUBLASLT_EPILOGUE_DEFAULT, Activation::none, false, BiasUse::none},
    {CUBLASLT_EPILOGUE_BIAS, Activation::none, false, BiasUse::added},
    {CUBLASLT_EPILOGUE_RELU, Activation::relu, false, BiasUse::none},
    {CUBLASLT_EPILOGUE_RELU_BIAS, Activation::relu, false, BiasUse::added},
    {CUBLASLT_EPILOGUE_RELU_AUX, Activation::relu, true, BiasUse::none},
    {CUBLASLT_EPILOGUE_RELU_AUX_BIAS, Activation::relu, true, BiasUse::added},
    {CUBLASLT_EPILOGUE_GELU, Activation::gelu, false, BiasUse::none},
    {CUBLASLT_EPILOGUE_GELU_BIAS, Activation::gelu, false, BiasUse::added},
    {CUBLASLT_EPILOGUE_GELU_AUX, Activation::gelu, true, BiasUse::none},
    {CUBLASLT_EPILOGUE_GELU_AUX_BIAS, Activation::gelu, true, BiasUse::added},
    {CUBLASLT_EPILOGUE_DRELU, Activation::relu_gradient, true, BiasUse::none},
    {CUBLASLT_EPILOGUE_DRELU_BGRAD, Activation::relu_gradient, true, BiasUse::sum_of_out},
    {CUBLASLT_EPILOGUE_DGELU, Activation::gelu_gradient, true, BiasUse::none},
    {CUBLASLT_EPILOGUE_DGELU_BGRAD, Activation::gelu_gradient, true, BiasUse::sum_of_out},
    {CUBLASLT_EPILOGUE_BGRADA, Activation::none, false, BiasUse::sum_of_left},
    {CUBLASLT_EPILOGUE_BGRADB, Activation::none, false, BiasUse::sum_of_right},
};

// A matrix argument and its descriptor.
struct Described {
  const void* pointer;
  cublasLtMatrixLayout_t layout;
};

Index batch_count_of(const Described& matrix) {
  return attribute<std::int32_t>(matrix.layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
}

Array array_of(const char* name, const Described& matrix) {
  const auto number = [&](unsigned which) { return attribute<Index>(matrix.layout, which); };
  const auto order = attribute<cublasLtOrder_t>(matrix.layout, CUBLASLT_MATRIX_LAYOUT_ORDER);
  Data data(matrix.pointer, attribute<cudaDataType>(matrix.layout, CUBLASLT_MATRIX_LAYOUT_TYPE));
  if (order > CUBLASLT_ORDER_ROW) api::unsupported("cuBLASLt's tiled orders, such as CUBLASLT_ORDER_COL32");
  if (data.type >= CUDA_R_8F_E4M3) api::unsupported("cuBLASLt's matrices of FP8, FP6 and FP4");
  if (number(CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET) != 0) api::unsupported("cuBLASLt's planar complex matrices");
  require_supported(size_of(data.type) != 0, "a matrix's type is not one that cuBLASLt takes");
  data.is_pointer_array = attribute<cublasLtBatchMode_t>(matrix.layout, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE) ==
                          CUBLASLT_BATCH_MODE_POINTER_ARRAY;

  // A row-major matrix is the transpose of a column-major one.
  const Array array = operated_matrix(name, data, order == CUBLASLT_ORDER_ROW ? CUBLAS_OP_T : CUBLAS_OP_N,
                                      number(CUBLASLT_MATRIX_LAYOUT_ROWS), number(CUBLASLT_MATRIX_LAYOUT_COLS),
                                      number(CUBLASLT_MATRIX_LAYOUT_LD));
  return with_batch_stride(array, data.is_pointer_array ? 0 : number(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET));
}

void require_shape(const Array& matrix, Index rows, Index columns) {
  if (matrix.rows() == rows && matrix.columns() == columns) return;
  api::fail(cudaErrorInvalidValue, fmt::format("op({}) is {} x {}, but the other matrices need it to be {} x {}",
                                               matrix.name, matrix.rows(), matrix.columns(), rows, columns));
}

cudaDataType type_or(cublasLtMatmulDesc_t descriptor, unsigned which, cudaDataType otherwise) {
  const int type = attribute<int>(descriptor, which);
  if (type == kNoDataType) return otherwise;
  const auto given = static_cast<cudaDataType>(type);
  require_supported(size_of(given) != 0 && !is_complex(given), "the epilogue cannot take this type");
  return given;
}

Array bias_of(cublasLtMatmulDesc_t descriptor, Index length, cudaDataType default_type) {
  const Data data(attribute<const void*>(descriptor, CUBLASLT_MATMUL_DESC_BIAS_POINTER),
                  type_or(descriptor, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, default_type));
  return with_batch_stride(vector_of("bias", data, length),
                           attribute<Index>(descriptor, CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE));
}

Array auxiliary_of(cublasLtMatmulDesc_t descriptor, Activation activation, const Array& out) {
  const auto* pointer = attribute<const void*>(descriptor, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER);
  const auto step = attribute<Index>(descriptor, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD);
  const auto stride = attribute<Index>(descriptor, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE);
  if (activation == Activation::gelu || activation == Activation::gelu_gradient) {
    const Data data(pointer, type_or(descriptor, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, out.data.type));
    return with_batch_stride(matrix_of("aux", data, out.rows(), out.columns(), step), stride);
  }
  // For ReLU the attributes count bits.
  return with_batch_stride(matrix_of("aux", {pointer, CUDA_R_8U}, (out.rows() + 7) / 8, out.columns(), step / 8),
                           stride / 8);
}

void add_epilogue(algebra::FusedProduct& form, cublasLtMatmulDesc_t descriptor, cudaDataType scale) {
  const auto name = attribute<cublasLtEpilogue_t>(descriptor, CUBLASLT_MATMUL_DESC_EPILOGUE);
  const Epilogue* epilogue = std::ranges::find(kEpilogues, name, &Epilogue::name);
  api::require(epilogue != std::end(kEpilogues), "the epilogue is not a cublasLtEpilogue_t");
  require_supported(name == CUBLASLT_EPILOGUE_DEFAULT || !is_complex(scale), "a complex product has no epilogue");

  form.activation = epilogue->activation;
  if (epilogue->has_auxiliary) form.auxiliary = auxiliary_of(descriptor, form.activation, form.out);
  form.bias_use = epilogue->bias_use;
  form.bias = bias_of(descriptor, form.bias_use == BiasUse::sum_of_right ? form.out.columns() : form.out.rows(),
                      form.out.data.type == CUDA_R_8I ? scale : form.out.data.type);
}

void require_no_scaling(cublasLtMatmulDesc_t descriptor) {
  for (const unsigned which :
       {CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER,
        CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, CUBLASLT_MATMUL_DESC_AMAX_D_POINTER,
        CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER,
        CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER}) {
    if (attribute<const void*>(descriptor, which) != nullptr) api::unsupported("cuBLASLt's scale and amax pointers");
  }
}

cudaDataType checked_scale_type(cublasLtMatmulDesc_t descriptor, const algebra::FusedProduct& form) {
  const auto scale = attribute<cudaDataType>(descriptor, CUBLASLT_MATMUL_DESC_SCALE_TYPE);
  const auto compute = attribute<cublasComputeType_t>(descriptor, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE);
  require_supported(form.addend.data.type == form.out.data.type, "C and D have different types");
  // cuBLASLt alone can scale a product of integers by floats, and round it to 8 bits.
  const bool requantises = form.out.data.type == CUDA_R_8I;
  const cudaDataType usual =
      scale_type_of(compute, form.left.data.type, form.right.data.type, requantises ? CUDA_R_32I : form.out.data.type);
  require_supported(scale == (requantises ? CUDA_R_32F : usual), "the scale type does not suit the compute type");
  return scale;
}

// All of a product but its scalars. Fails if the descriptors do not fit together.
algebra::FusedProduct describe_product(cublasLtMatmulDesc_t descriptor, const Described& a, const Described& b,
                                       const Described& c, const Described& d) {
  const auto operation = [&](unsigned which) { return attribute<cublasOperation_t>(descriptor, which); };
  algebra::FusedProduct form{.left = operated(array_of("A", a), operation(CUBLASLT_MATMUL_DESC_TRANSA)),
                             .right = operated(array_of("B", b), operation(CUBLASLT_MATMUL_DESC_TRANSB)),
                             .addend = array_of("C", c),
                             .out = array_of("D", d)};
  form.addend.may_be_output = form.addend.transposed == form.out.transposed;
  require_shape(form.left, form.out.rows(), form.left.columns());
  require_shape(form.right, form.left.columns(), form.out.columns());
  require_shape(form.addend, form.out.rows(), form.out.columns());
  for (const Described& input : {a, b, c}) {
    api::require(batch_count_of(input) == batch_count_of(d), "the matrices have different batch counts");
  }
  require_supported(operation(CUBLASLT_MATMUL_DESC_TRANSC) == CUBLAS_OP_N, "C cannot be transposed");
  if (attribute<cublasFillMode_t>(descriptor, CUBLASLT_MATMUL_DESC_FILL_MODE) != CUBLAS_FILL_MODE_FULL) {
    api::unsupported("CUBLASLT_MATMUL_DESC_FILL_MODE");
  }
  require_no_scaling(descriptor);
  add_epilogue(form, descriptor, checked_scale_type(descriptor, form));
  return form;
}

Side side_of(cublasLtPointerMode_t mode) {
  if (mode > CUBLASLT_POINTER_MODE_DEVICE) api::unsupported("cuBLASLt's pointer modes with a vector of scalars");
  return mode == CUBLASLT_POINTER_MODE_HOST ? Side::host : Side::device;
}

// The heuristic may be asked before these attributes are set, so only the product itself needs them.
void add_epilogue_outputs(StreamCall& call, const algebra::FusedProduct& form) {
  api::require((form.bias_use != BiasUse::none) == (form.bias.data.pointer != nullptr),
               "the bias pointer must be set if the epilogue has a bias, and null if it has none");
  if (form.bias_use != BiasUse::none && form.bias_use != BiasUse::added) call.add_output(form.bias);
  if (!form.auxiliary) return;
  const emu::Layout& layout = form.auxiliary->layout;
  api::require(form.auxiliary->data.pointer != nullptr, "the epilogue has an aux matrix, and its pointer is not set");
  api::require(layout.columns == 1 || layout.column_step >= layout.rows,
               "the aux matrix's leading dimension is less than the rows of D");
  if (form.activation == Activation::relu || form.activation == Activation::gelu) call.add_output(*form.auxiliary);
}

StreamCall batched_call(cudaStream_t stream, cublasLtPointerMode_t mode, const Described& out) {
  StreamCall call(stream, side_of(mode));
  if (batch_count_of(out) != 1) call.set_batch_count(batch_count_of(out));
  return call;
}

// The one algorithm, which needs no workspace.
cublasLtMatmulHeuristicResult_t algorithm_for(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d) {
  handle_of(handle);
  describe_product(descriptor, {nullptr, a}, {nullptr, b}, {nullptr, c}, {nullptr, d});
  return {.state = CUBLAS_STATUS_SUCCESS, .wavesCount = 1};
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, const void* alpha,
                              const void* a, cublasLtMatrixLayout_t a_layout, const void* b,
                              cublasLtMatrixLayout_t b_layout, const void* beta, const void* c,
                              cublasLtMatrixLayout_t c_layout, void* d, cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* /*algorithm*/, void* workspace, size_t workspace_bytes,
                              cudaStream_t stream) {
  return call(__func__, [&] {
    handle_of(handle);
    const Described out{d, d_layout};
    // With a beta of 0, a program may leave out C and its layout.
    const Described addend{c, c == nullptr && c_layout == nullptr ? d_layout : c_layout};
    algebra::FusedProduct form = describe_product(descriptor, {a, a_layout}, {b, b_layout}, addend, out);
    StreamCall product =
        batched_call(stream, attribute<cublasLtPointerMode_t>(descriptor, CUBLASLT_MATMUL_DESC_POINTER_MODE), out);
    const auto scale = attribute<cudaDataType>(descriptor, CUBLASLT_MATMUL_DESC_SCALE_TYPE);
    form.alpha = product.scalar("alpha", {alpha, scale});
    form.beta = product.scalar("beta", {beta, scale});
    product.set_workspace(workspace, workspace_bytes);
    add_epilogue_outputs(product, form);
    submit(product, form);
  });
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int requested,
                                              cublasLtMatmulHeuristicResult_t results[], int* found) {
  return call(__func__, [&] {
    api::required(found) = 0;
    attributes_of(preference);
    api::require(requested > 0, "no algorithm is requested");
    api::required(results) = algorithm_for(handle, descriptor, a, b, c, d);
    *found = 1;
  });
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
                                       cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                                       cublasLtMatrixLayout_t d, const cublasLtMatmulAlgo_t* algorithm,
                                       cublasLtMatmulHeuristicResult_t* result) {
  return call(__func__, [&] {
    api::required(algorithm);
    api::required(result) = algorithm_for(handle, descriptor, a, b, c, d);
  });
}

cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t descriptor,
                                       const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                                       const void* beta, const void* b, cublasLtMatrixLayout_t b_layout, void* c,
                                       cublasLtMatrixLayout_t c_layout, cudaStream_t stream) {
  return call(__func__, [&] {
    handle_of(handle);
    const auto type = attribute<cudaDataType>(descriptor, CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE);
    const auto mode = attribute<cublasLtPointerMode_t>(descriptor, CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE);
    const StreamCall sum = batched_call(stream, mode, {c, c_layout});
    const Array out = array_of("C", {c, c_layout});
    require_supported(size_of(type) != 0 && is_complex(type) == is_complex(out.data.type),
                      "the scale type does not suit the matrices");

    // A term's factor and its matrix. One that has no layout is left out.
    const auto term = [&](const char* factor_name, const void* factor, const char* name, const Described& matrix,
                          unsigned transposition) {
      if (matrix.layout == nullptr) return std::pair(constant(0), out);
      Array input = operated(array_of(name, matrix), attribute<cublasOperation_t>(descriptor, transposition));
      require_shape(input, out.rows(), out.columns());
      require_supported(is_complex(input.data.type) == is_complex(type), "the scale type does not suit the matrices");
      input.may_be_output = input.transposed == out.transposed;
      return std::pair(sum.scalar(factor_name, {factor, type}), input);
    };
    const auto first = term("alpha", alpha, "A", {a, a_layout}, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA);
    const auto second = term("beta", beta, "B", {b, b_layout}, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB);
    submit(sum, algebra::Sum{first.first, first.second, second.first, second.second, out});
  });
}
}

}  // namespace warpsan::libraries::blas
